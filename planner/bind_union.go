package planner

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

func (b *binder) union(union *ast.Union) (*relation, error) {
	var parts []*relation
	for _, body := range union.Branches {
		part, err := b.body(body)
		if err != nil {
			return nil, err
		}
		if parts = append(parts, part); len(part.visible()) != len(parts[0].visible()) {
			return nil, diag.At(body.Position(), "this branch of the UNION has %s, but the first has %d",
				diag.Count(len(part.visible()), "column"), len(parts[0].visible()))
		}
	}
	u := newUnionBuilder(parts)
	r := &relation{node: u.node}
	for i, first := range parts[0].visibleBindings() {
		exprs := u.each(func(part *relation) expr.Expr { return part.visible()[i] })
		exprs, err := expr.Unify(b.Expr, "combine", exprs...)
		if err != nil {
			return nil, inColumn(err, first.name, union.Pos)
		}
		c := u.add(first.name, exprs)
		r.scope = append(r.scope, binding{name: first.name, column: c})
		if len(r.times) == 0 && !union.Distinct {
			if r.times, err = u.eventTime(b, c, i, exprs); err != nil {
				return nil, diag.Locate(err, union.Pos)
			}
		}
	}
	if union.Distinct {
		return b.distinct(r), nil
	}
	u.keepWindows(r)
	r.order, r.flow = u.order(), u.flow()
	return r, nil
}

// unionBuilder adds columns to all branches of a union at once.
type unionBuilder struct {
	parts []*relation
	node  *Union
}

func newUnionBuilder(parts []*relation) unionBuilder {
	u := unionBuilder{parts, &Union{}}
	for _, part := range parts {
		u.node.Branches = append(u.node.Branches, Branch{Project: &Project{Input: part.node}, Clock: Clock{Stopped: true}})
	}
	return u
}

func (u unionBuilder) each(of func(part *relation) expr.Expr) []expr.Expr {
	exprs := make([]expr.Expr, len(u.parts))
	for i, part := range u.parts {
		exprs[i] = of(part)
	}
	return exprs
}

func (u unionBuilder) add(name string, exprs []expr.Expr) *expr.Column {
	c := expr.NewColumn(name, exprs[0].Type())
	for i, branch := range u.node.Branches {
		branch.Exprs, branch.Output = append(branch.Exprs, exprs[i]), append(branch.Output, c)
	}
	return c
}

// eventTime makes column i, named, the union's event time if it has a watermark in some branch.
// Values has the column in each branch.
func (u unionBuilder) eventTime(b *binder, named *expr.Column, i int, values []expr.Expr) ([]EventTime, error) {
	hasWatermark := func(part *relation) bool {
		return slices.ContainsFunc(part.times, func(t EventTime) bool { return t.Watermarked && t.Named == part.visible()[i] })
	}
	// An endless branch with no watermark would hold that of the union back for ever.
	stalls := func(part *relation) bool { return !hasWatermark(part) && b.isEndless(part.node) }
	if !slices.ContainsFunc(u.parts, hasWatermark) || slices.ContainsFunc(u.parts, stalls) {
		return nil, nil
	}
	result := EventTime{Named: named, Watermarked: true}
	var times, arrivals, records []expr.Expr
	var streams []string
	for p, part := range u.parts {
		t, isFollowed := part.followed(part.visible()[i])
		var time expr.Expr = t.Time
		if !isFollowed {
			var err error
			if time, err = b.asInstant(values[p]); err != nil {
				return nil, err
			}
		}
		result.mayBeNull = result.mayBeNull || t.mayBeNull || !isFollowed
		u.node.Branches[p].Clock = t.clock()
		times, arrivals, records = append(times, time), append(arrivals, t.arrival()), append(records, t.record())
		result.Lag, result.borrowed = max(result.Lag, t.Lag), result.borrowed || t.borrowed
		if t.Stream != "" && !slices.Contains(streams, t.Stream) {
			streams = append(streams, t.Stream)
		}
	}
	result.Time, result.Arrival, result.Stream = u.add("$time", times), u.add("_watermark", arrivals), strings.Join(streams, " or ")
	if b.IsJob {
		result.Record = u.add("$record", records)
	}
	return []EventTime{result}, nil
}

// keepWindows gives r all the columns that are bounds of a window in every branch, if its event time is one of them.
// Groups and ranks by those bounds are then final, and freed, as they would be in a branch.
func (u unionBuilder) keepWindows(r *relation) {
	var named []*expr.Column
	var bounds [][]EventTime // for each of those, in each branch
	for i, c := range r.visible() {
		var times []EventTime
		for _, part := range u.parts {
			if t, _ := part.followed(part.visible()[i]); t.punctual && t.Time == part.visible()[i] && !t.borrowed && !t.mayBeNull {
				times = append(times, t)
			}
		}
		if len(times) == len(u.parts) {
			named, bounds = append(named, c), append(bounds, times)
		}
	}
	if len(named) == 0 || len(r.times) == 0 || r.times[0].Named != named[0] {
		return
	}
	// The watermark speaks of the latest bound, which tells best when a window closes.
	base := slices.MaxFunc(bounds, func(a, b []EventTime) int { return cmp.Compare(a[0].Low, b[0].Low) })
	for p, t := range base {
		u.node.Branches[p].Clock = t.clock()
	}
	r.times = nil
	for i, c := range named {
		united := EventTime{Named: c, Time: c, Watermarked: true, punctual: true, startOf: bounds[i][0].startOf, Low: math.MaxInt64, High: math.MinInt64}
		for p, t := range bounds[i] {
			t = rebase([]EventTime{t}, base[p], 0, 0)[0]
			united.Low, united.High = min(united.Low, t.Low), max(united.High, t.High)
			if united.startOf != nil && (t.startOf == nil || *t.startOf != *united.startOf) {
				united.startOf = nil
			}
		}
		r.times = append(r.times, united)
	}
	slices.SortStableFunc(r.times, func(a, b EventTime) int { return cmp.Compare(b.Low, a.Low) })
}

// order is by branch and then by each branch's own order. Branches share a column where their
// keys are alike.
func (u unionBuilder) order() []SortKey {
	type slot struct {
		rank int
		typ  column.Type
		key  SortKey
		name string
	}
	slotOf := func(rank int, key SortKey) slot {
		s := slot{rank, key.Column.Type(), SortKey{nil, key.Descending, key.NullsFirst}, "$order"}
		if key.Column.Name == tieName {
			s.name = tieName
		}
		return s
	}
	var slots []slot
	var numbers []expr.Expr
	for p, part := range u.parts {
		numbers = append(numbers, expr.Integer(column.Int, int64(p+1)))
		for rank, key := range part.order {
			if s := slotOf(rank, key); !slices.Contains(slots, s) {
				slots = append(slots, s)
			}
		}
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(a.rank, b.rank) })
	keys := []SortKey{{Column: u.add("$branch", numbers)}}
	for _, s := range slots {
		key := s.key
		key.Column = u.add(s.name, u.each(func(part *relation) expr.Expr {
			if s.rank < len(part.order) && slotOf(s.rank, part.order[s.rank]) == s {
				return part.order[s.rank].Column
			}
			return expr.Null(s.typ)
		}))
		keys = append(keys, key)
	}
	return keys
}

func (u unionBuilder) flow() flow {
	has := func(f flow) bool {
		return slices.ContainsFunc(u.parts, func(part *relation) bool { return part.flow == f })
	}
	switch {
	case !has(sorted) && !has(grouped) && !has(unordered):
		return asRead
	case has(asRead) || has(unordered):
		return unordered
	}
	return grouped
}
