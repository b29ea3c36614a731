package planner

import (
	"cmp"
	"slices"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// Target is what an INSERT writes to.
type Target struct {
	Name ast.Name
	// Fields are the columns that get values.
	Fields []column.Field
	// Key is a table's primary key, and Time the event time of a local stream or table. Either may be empty.
	Key  []string
	Time string
	// BreaksTies is set for a local stream. A job then gives a further column, as sink.Request describes.
	BreaksTies bool
}

// Insert plans a query whose columns are converted to the target's.
func Insert(env Environment, query *ast.Query, target Target) (*Plan, error) {
	b := newBinder(env, query)
	var r *relation
	var err error
	if values, ok := query.Body.(*ast.Values); ok {
		// Each value converts straight to its column's type, whatever the others are.
		if r, err = b.values(values, target.Fields); err == nil {
			r, err = b.orderAndLimit(r, query)
		}
	} else {
		r, err = b.query(query)
	}
	if err == nil {
		err = checkWidth(query.Pos, len(r.visible()), target.Fields)
	}
	if err == nil && env.IsJob && target.Time != "" {
		r, err = b.completeForJobs(r)
	} else if err == nil && env.IsJob {
		r, err = b.complete(r)
	} else if err == nil {
		// The order of the rows decides which of them are behind later on, so it must not vary.
		r, err = b.settle(r)
	}
	if err != nil {
		return nil, err
	}
	exprs := asExprs(r.visible())
	for i, field := range target.Fields {
		if exprs[i], err = expr.Cast(b.Expr, exprs[i], field.Type); err != nil {
			return nil, inColumn(err, field.Name, query.Pos)
		}
		// In a result that has its own key, the group of NULL is one like any other.
		if env.IsJob && slices.Contains(target.Key, field.Name) && r.key == nil && !Updates(r.node) {
			if exprs[i], err = expr.Required(exprs[i], diag.Errorf("column %s: the primary key is NULL", field.Name)); err != nil {
				return nil, err
			}
		}
	}
	if Updates(r.node) && target.Key != nil && target.Time != "" {
		return nil, diag.At(target.Name.Pos, "an updating result cannot go into %s, which keeps each row as a version", target.Name.Text).
			Hintf("insert rows that are final, such as those of windows, or use a table with no WATERMARK")
	}
	if Updates(r.node) {
		if err := r.checkKey(target); err != nil {
			if r.key = r.spareKey; r.checkKey(target) != nil {
				return nil, err
			}
		}
		// A key's retraction must come before its new row, and a session may keep its end while its start moves.
		r.key = r.key.narrowed(r.keyColumns(target))
	}
	carried := handoff{order: env.IsJob && target.BreaksTies}
	if i := slices.Index(column.Names(target.Fields), target.Time); i >= 0 && env.IsJob {
		carried.time = r.relayable(exprs[i])
	}
	return b.finish(r, target.Fields, exprs, carried)
}

// completeForJobs is complete for a result that later jobs read. They show its rows as they are
// stored, so the order of the keys should not vary either, wherever that can be had with no further delay.
func (b *binder) completeForJobs(r *relation) (*relation, error) {
	if r.flow == unordered && r.hasWatermark() && r.resequenced() == nil && !Updates(r.node) && hasWaited(r.node) {
		return b.settle(r)
	}
	return b.complete(r)
}

// hasWaited reports whether a node gives each row only once the watermark is past it.
func hasWaited(node Node) bool {
	source, _ := beforeLookups(node)
	switch n := source.(type) {
	case *Windows:
		return n.Window.Gap > 0
	case *Over:
		return !n.ByArrival
	}
	return comesInTurn(source)
}

func checkWidth(pos diag.Pos, width int, target []column.Field) error {
	if width == len(target) {
		return nil
	}
	return diag.At(pos, "INSERT has %s for %s", diag.Count(width, "value"), diag.Count(len(target), "column")).
		Hintf("the columns are %s", diag.List(column.Names(target)))
}

func inColumn(err error, name string, pos diag.Pos) error {
	e := diag.From(err)
	e.Message = "column " + name + ": " + e.Message
	return diag.Locate(e, pos)
}

// relayable returns the event time that e is in every row, if a watermark speaks of it.
func (r *relation) relayable(e expr.Expr) *EventTime {
	if t, ok := r.followed(e); ok && t.Watermarked && !t.mayBeNull && (!t.borrowed || e == t.Time) {
		return &t
	}
	return nil
}

// Materialize plans the job of a materialized view, and describes its result in the view.
// Rows that are final have tie-breakers, as for Target.BreaksTies.
func Materialize(env Environment, view *catalog.MaterializedView) (*Plan, error) {
	b := newBinder(env, view.Query)
	r, err := b.namedQuery(view.Query, view.Columns)
	if err == nil {
		r, err = b.completeForJobs(r)
	}
	if err != nil {
		return nil, err
	}
	fields, exprs := r.fields(), asExprs(r.visible())
	for i, field := range fields {
		if column.FindField(fields[:i], field.Name) >= 0 {
			return nil, diag.At(view.Query.Pos, "there are two columns named %s", field.Name).Hintf("give one another name with AS")
		}
	}
	view.Result = catalog.NewStream(view.Name, view.Origin)
	view.Result.Store(fields)
	carried := handoff{order: !Updates(r.node), time: r.describeTimes(view)}
	r.describeOrder(view, carried)
	plan, err := b.finish(r, fields, exprs, carried)
	if err != nil {
		return nil, err
	}
	view.Uses, view.Updates, view.Key = plan.Uses, plan.Updates, r.key.names(r.visible(), column.Names(fields))
	return plan, nil
}

// describeTimes gives a view the event times among r's columns, and returns the one to relay, or nil.
// That is the one of the least delay, so that its watermark holds for the others too.
func (r *relation) describeTimes(view *catalog.MaterializedView) *EventTime {
	type named struct {
		*EventTime
		name string
	}
	var times []named
	for _, t := range r.times {
		for _, n := range r.visibleBindings() {
			relayable := r.relayable(n.column)
			if relayable != nil && relayable.Named == t.Named && (len(times) == 0 || t.punctual && times[0].punctual) {
				times = append(times, named{relayable, n.name})
			}
		}
	}
	if len(times) == 0 {
		return nil
	}
	first := slices.MaxFunc(times, func(a, b named) int { return cmp.Compare(a.Low, b.Low) })
	for _, t := range times {
		view.Times = append(view.Times, catalog.Time{Column: t.name, Low: t.Low - first.Low, High: t.High - first.Low, StartOf: t.startOf})
	}
	view.Result.Watermark, view.IsPunctual = &catalog.Watermark{Column: first.name}, first.punctual
	return first.EventTime
}
