package planner

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// joinBuilder turns a join's clauses into keys, a time bound and further conditions.
type joinBuilder struct {
	*binder
	node  *Join
	scope scope
	sides [2]joinSide
	// asOfTime, if set, is the time whose version of the right side a left row gets.
	asOfTime expr.Expr
}

type joinSide struct {
	*relation
	input *JoinInput
	// computed has the keys and the time that are not plain columns; columns has those of the relation.
	computed extension
	columns  []*expr.Column
}

func (b *binder) join(join *ast.Join, where *whereClause) (*relation, error) {
	// WHERE may move only into joins whose rows no outer join pads with NULLs.
	whereUnless := func(padded bool) *whereClause {
		if padded {
			return nil
		}
		return where
	}
	inner := *b
	inner.inJoin = true
	left, err := inner.from(join.Left, whereUnless(join.Kind.KeepsRight()))
	if err != nil {
		return nil, err
	}
	asOfTime, err := b.versionTime(join, left)
	if err != nil {
		return nil, err
	}
	// Nor may it take part in the choice of the latest partners.
	picks := join.Last != nil || asOfTime != nil
	var right *relation
	if asOfTime != nil {
		right, err = inner.versions(join.Right.(*ast.Table))
	} else {
		right, err = inner.from(join.Right, whereUnless(join.Kind.KeepsLeft() || picks))
	}
	if err != nil {
		return nil, err
	}
	for _, n := range right.scope {
		if _, err := left.of(n.relation, join.Pos); n.relation != "" && err == nil {
			return nil, diag.At(join.Right.Position(), "FROM has %s twice", n.relation).Hintf("give each an alias, as in %[1]s a JOIN %[1]s b", n.relation)
		}
	}
	node := &Join{Kind: join.Kind}
	j := &joinBuilder{binder: b, node: node, scope: slices.Concat(left.scope, right.scope), asOfTime: asOfTime}
	j.setSides(left, right)
	if err := j.conditions(join, whereUnless(join.Kind != ast.Inner || picks)); err != nil {
		return nil, err
	}
	var result extension
	if err := j.using(join.Using, &result); err != nil {
		return nil, err
	}
	if err := j.checkAsOf(join, right); err != nil {
		return nil, err
	}
	j.findWindowBound()
	j.timeContinuous()
	for _, side := range j.sides {
		side.input.Node = side.computed.over(side.node)
		node.Output = append(node.Output, side.input.Columns()...)
	}
	joined, err := j.orFetch()
	if err != nil {
		return nil, diag.Locate(err, join.Right.Position())
	}
	times, err := j.resultTimes(&result)
	left, right = j.sides[0].relation, j.sides[1].relation // a lookup may have swapped them
	if node.Right.Time != nil {
		right.order = right.rowOrder() // a row's partners go by their own time first
	}
	flow := unordered
	if comesInTurn(node) {
		flow = grouped // a lookup scatters each key's rows, which must be put back in order
	}
	return &relation{
		node: result.over(joined), scope: j.scope, times: times,
		order: slices.Concat(left.order, right.order), flow: flow, key: joinedKey(node, left.key, right.key),
	}, err
}

func (j *joinBuilder) setSides(left, right *relation) {
	j.sides[0] = joinSide{relation: left, input: &j.node.Left, columns: left.node.Columns()}
	j.sides[1] = joinSide{relation: right, input: &j.node.Right, columns: right.node.Columns()}
}

func (j *joinBuilder) conditions(join *ast.Join, where *whereClause) error {
	on := conjuncts(join.On)
	if where == nil {
		where = &whereClause{taken: map[ast.Expr]bool{}}
	}
	offered := slices.DeleteFunc(slices.Clone(where.conditions), func(e ast.Expr) bool { return where.taken[e] })
	var err error
	switch {
	case j.asOfTime != nil:
		err = j.asOf(join.AsOf.Position())
	case join.Last != nil:
		err = j.last(join, on, where.taken)
	case join.Within != nil:
		err = j.within(join.Within)
	default:
		j.chooseKind(slices.Concat(on, offered), where.taken)
	}
	if err != nil {
		return err
	}
	x := j.in("ON", j.scope)
	for _, condition := range on {
		bound, err := x.condition(condition)
		if err != nil {
			return err
		}
		if !where.taken[condition] {
			j.node.Conditions = append(j.node.Conditions, slices.DeleteFunc(expr.Conjuncts(bound), j.addKey)...)
		}
	}
	// A key is computed for every row, so one that can fail would add errors of rows that ON leaves out.
	hasKeys := len(j.node.Left.Keys)+len(join.Using) > 0
	for _, condition := range offered {
		// A condition that does not bind here is about another part of FROM.
		if bound, err := x.bind(condition); err == nil && (!hasKeys || !expr.CanFail(bound)) && j.addKey(bound) {
			where.taken[condition] = true
		}
	}
	return nil
}

// sideOf returns the side that has all the columns of e, or -1.
func (j *joinBuilder) sideOf(e expr.Expr) int {
	for i, side := range j.sides {
		if len(expr.Columns(e)) > 0 && readsOnly(e, side.columns) {
			return i
		}
	}
	return -1
}

// addKey takes a condition that equates the two sides, and reports whether it was one.
func (j *joinBuilder) addKey(condition expr.Expr) bool {
	call, ok := condition.(*expr.Call)
	if !ok || call.Name != "=" {
		return false
	}
	first, second := j.sideOf(call.Args[0]), j.sideOf(call.Args[1])
	if first < 0 || second < 0 || first == second {
		return false
	}
	if j.asOfTime != nil && !j.picksVersion(call.Args[second]) { // second is also the place of the right side's value
		return false
	}
	// Keys are hashed, so they need one type even where a comparison does not.
	keys, err := expr.Unify(j.Expr, "compare", call.Args...)
	if err != nil {
		return false
	}
	for arg, i := range []int{first, second} {
		side := &j.sides[i]
		side.input.Keys = append(side.input.Keys, side.computed.column("", keys[arg]))
	}
	return true
}

// using makes each named column a key, and one column of the result.
func (j *joinBuilder) using(names []ast.Name, result *extension) error {
	for i, name := range names {
		var pair []expr.Expr
		for _, side := range j.sides {
			c, err := side.resolve(&ast.Column{Pos: name.Pos, Name: name.Text})
			if err != nil {
				return err
			}
			pair = append(pair, c)
		}
		equal, err := expr.Compare(j.Expr, "=", pair[0], pair[1])
		merged := pair[0]
		if err == nil && j.node.Kind.KeepsRight() {
			merged, err = expr.Coalesce(j.Expr, pair...)
		}
		if err != nil {
			return diag.Locate(err, name.Pos)
		}
		if !j.addKey(equal) {
			j.node.Conditions = append(j.node.Conditions, equal)
		}
		for n := range j.scope {
			j.scope[n].shadowed = j.scope[n].shadowed || strings.EqualFold(j.scope[n].name, name.Text)
		}
		j.scope = slices.Insert(j.scope, i, binding{name: name.Text, column: result.column(name.Text, merged)})
	}
	return nil
}

func (j *joinBuilder) within(within *ast.Within) error {
	before, fixedBefore := within.Before.Value.Fixed()
	after, fixedAfter := within.After.Value.Fixed()
	if !fixedBefore || !fixedAfter {
		return diag.At(within.Pos, "WITHIN cannot be in months or years, whose length varies").Hintf("write it in days")
	}
	if before+after < 0 {
		return diag.At(within.Pos, "no two rows can be WITHIN these bounds").Hintf("WITHIN (before, after) counts before backwards and after forwards")
	}
	j.node.Left.Reach, j.node.Right.Reach = after, before
	return j.timeSides("WITHIN", within.Pos)
}

// timeSides gives each side the event time that a clause goes by.
func (j *joinBuilder) timeSides(clause string, pos diag.Pos) error {
	for i := range j.sides {
		side := &j.sides[i]
		named, err := side.timeFor(clause, []string{"left", "right"}[i])
		if err == nil {
			side.input.EventTime, err = j.eventTime(side.relation, named, &side.computed)
		}
		if err == nil {
			err = j.requireWatermark(clause, side.relation, side.input.EventTime)
		}
		if err != nil {
			return diag.Locate(err, pos)
		}
	}
	return nil
}

// timeFor returns a relation's event time or, if it has none, its only TIMESTAMP column.
func (r *relation) timeFor(clause, side string) (*expr.Column, error) {
	if len(r.times) > 0 {
		return r.times[0].Named, nil
	}
	candidates := r.timestamps()
	if len(candidates) == 1 {
		return candidates[0].column, nil
	}
	has := "no TIMESTAMP column"
	if len(candidates) > 1 {
		has = "several: " + diag.List(column.Names(candidates.fields()))
	}
	return nil, diag.Errorf("%s needs the event time of its %s side, which has %s", clause, side, has).
		Hintf("name it with WATERMARK FOR ts LAG 5 SECONDS, or write the bound as b.ts BETWEEN a.ts AND a.ts + 1 MINUTE")
}

// resultTimes returns the event times of the join's result. Its watermark speaks of the left time.
func (j *joinBuilder) resultTimes(result *extension) ([]EventTime, error) {
	left, right := j.node.Left, j.node.Right
	if j.node.Lookup {
		return j.sides[0].times, nil
	}
	if left.Time == nil || left.ByClock && j.node.ByTTL && j.node.Last == nil {
		return nil, nil
	}
	times := rebase(j.sides[0].times, left.EventTime, 0, 0)
	if last := j.node.Last; last != nil && (last.Unbounded || j.node.ByTTL) {
		return times, nil // the right time may be any earlier
	}
	switch j.node.Kind {
	case ast.Inner:
		return append(times, rebase(j.sides[1].times, right.EventTime, -right.Reach, left.Reach)...), nil
	case ast.Left:
		return times, nil
	}
	// A row with no left side takes the right side's time, and was not behind.
	time, err := expr.Coalesce(j.Expr, left.Time, right.Time)
	if err != nil {
		return nil, err
	}
	arrival, err := expr.Coalesce(j.Expr, left.arrival(), neverBehind)
	if err != nil {
		return nil, err
	}
	t := left.EventTime
	t.Time, t.Low, t.High, t.borrowed, t.ByClock, t.punctual, t.startOf = result.column("$time", time), 0, 0, true, false, false, nil
	t.mayBeNull = left.mayBeNull || right.mayBeNull
	t.spelledOut, _ = expr.Coalesce(j.Expr, left.Named, right.Named) // stays nil if their types differ
	if t.Arrival != nil {
		t.Arrival = result.column("_watermark", arrival)
	}
	times = []EventTime{t}
	if j.node.Kind == ast.Right {
		times = append(times, rebase(j.sides[1].times, right.EventTime, min(-right.Reach, 0), max(left.Reach, 0))...)
	}
	return times, nil
}
