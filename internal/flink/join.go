package flink

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/parser/ast"
	"stsql/planner"
)

// isInterval reports whether both sides of a join have watermarks that bound it.
func isInterval(n *planner.Join) bool {
	return n.Last == nil && n.Left.Watermarked && n.Right.Watermarked
}

func checkJoin(n *planner.Join) error {
	switch {
	case n.ByTTL:
		return refuseTTL()
	case n.Last != nil && !n.IsAsOf():
		return dialect.Refuse("JOIN … LAST n", "for LAST 1, make the right side a Kafka table with a WATERMARK, and join it FOR SYSTEM_TIME AS OF", "LAST")
	case isInterval(n) && n.Early:
		return dialect.Refuse("EMIT CHANGES of an outer join with a time bound", "leave it out, so that an unmatched row comes once its bound has passed", "EMIT")
	case len(n.Left.Keys) == 0 && (isInterval(n) || n.Lookup || n.Kind != ast.Inner):
		return dialect.Refuse("this join with no equality", "equate a column of each side in ON", "JOIN")
	}
	return nil
}

func (t *translator) join(n *planner.Join, wanted []ref) (block, error) {
	if err := checkJoin(n); err != nil {
		return block{}, err
	}
	wanted = slices.Concat(wanted, t.cutRefs(n))
	needed := slices.Concat(wanted, valuesIn(n.Conditions...), values(slices.Concat(n.Left.Keys, n.Right.Keys)...))
	if n.Lookup || n.IsAsOf() {
		return t.joinTable(n, wanted, needed)
	}
	if n.Left.Time != nil && !n.InWindow && !n.Left.ByClock {
		needed = append(needed, values(n.Left.Time, n.Right.Time)...)
	}
	if isInterval(n) {
		needed = append(needed, rowtime(n.Left.Time), rowtime(n.Right.Time))
	} else if err := withoutRowtimes(wanted); err != nil {
		return block{}, err
	}
	left, err := t.viewOf(n.Left.Node, among(needed, n.Left.Columns()))
	if err != nil {
		return left, err
	}
	right, err := t.viewOf(n.Right.Node, among(needed, n.Right.Columns()))
	if err != nil {
		return right, err
	}
	b := joined(left, right)
	if b.updates && isInterval(n) {
		return b, dialect.Refuse("a time bound between rows that may be taken back", "join streams, or windows that are final", "WITHIN", "BETWEEN")
	}
	b.updates = b.updates || n.Kind != ast.Inner && !isInterval(n)
	bounds, err := t.timeBounds(n, b)
	if err != nil {
		return b, err
	}
	return t.joinOn(n, b, right.from, bounds, wanted)
}

// joined returns a block with the columns of two, and the FROM of the first.
func joined(left, right block) block {
	b := block{from: left.from, sql: maps.Clone(left.sql), updates: left.updates || right.updates}
	maps.Copy(b.sql, right.sql)
	return b
}

func (t *translator) joinOn(n *planner.Join, b block, right string, more []string, wanted []ref) (block, error) {
	var on []string
	for i, key := range n.Left.Keys {
		on = append(on, b.sql[ref{column: key}]+" = "+b.sql[ref{column: n.Right.Keys[i]}])
	}
	conditions, err := t.conditions(b, n.Conditions)
	if err != nil {
		return b, err
	}
	b.from += "\n" + n.Kind.String() + " JOIN " + right + "\n  ON " + cmp.Or(strings.Join(slices.Concat(on, more, conditions), "\n  AND "), "TRUE")
	return t.afterCut(n, t.view(b, wanted))
}

// timeBounds returns the conditions of a join's time bound: on the rowtimes, which let Flink free its state, and on the exact values.
func (t *translator) timeBounds(n *planner.Join, b block) (bounds []string, err error) {
	add := func(isRowtime bool, op string, reach int64) {
		bound, failure := dialect.Shifted(b.sql[ref{n.Left.Time, isRowtime}], reach)
		bounds, err = append(bounds, b.sql[ref{n.Right.Time, isRowtime}]+op+bound), cmp.Or(err, failure)
	}
	if n.Left.Time == nil {
		return nil, nil
	}
	// A strict bound reaches a microsecond less than it says.
	low, high, lowOp, highOp := -n.Right.Reach, n.Left.Reach, " >= ", " <= "
	if (low-1)%calendar.Millisecond == 0 {
		low, lowOp = low-1, " > "
	}
	if (high+1)%calendar.Millisecond == 0 {
		high, highOp = high+1, " < "
	}
	if shift := t.shifts[n.Right.Time] - t.shifts[n.Left.Time]; isInterval(n) {
		add(true, " >= ", low+shift)
		add(true, " <= ", high+shift)
	}
	if !n.InWindow && !n.Left.ByClock {
		add(false, lowOp, low)
		add(false, highOp, high)
	}
	return bounds, err
}

// joinTable writes a lookup or a join with versions, whose right side Flink wants to be a table itself.
func (t *translator) joinTable(n *planner.Join, wanted, needed []ref) (block, error) {
	if err := withoutRowtimes(among(wanted, n.Right.Columns())); err != nil {
		return block{}, err
	}
	scan := firstScan(n.Right.Node)
	if n.Lookup && !isDatabase(scan.Definition) {
		return block{}, dialect.Refuse("a lookup in "+cmp.Or(scan.Stream, "VALUES"),
			"Flink looks rows up only in PostgreSQL and MySQL; or give a Kafka table a WATERMARK, and join it FOR SYSTEM_TIME AS OF", "JOIN")
	}
	at := n.Left.Time
	if n.Lookup {
		at = nil
	}
	left, asOf, err := t.withTime(n.Left.Node, among(needed, n.Left.Columns()), at)
	if err != nil {
		return left, err
	}
	right, err := t.build(n.Right.Node, among(needed, n.Right.Columns()))
	if err != nil {
		return right, err
	}
	b := joined(left, right)
	b.updates = left.updates
	return t.joinOn(n, b, right.from+" FOR SYSTEM_TIME AS OF "+asOf, right.where, wanted)
}

// withTime returns a view with a time to join a table at: the rowtime of a column or, if that is nil, the clock's.
func (t *translator) withTime(node planner.Node, refs []ref, at *expr.Column) (view block, asOf string, err error) {
	time := rowtime(cmp.Or(at, expr.NewColumn("clock", column.Timestamp)))
	if at != nil {
		view, err = t.build(node, append(refs, time))
	} else if view, err = t.build(node, refs); err == nil {
		view.sql[time] = "PROCTIME()"
	}
	if err != nil {
		return view, "", err
	}
	if t.shifts[at] != 0 {
		return view, "", refuseRowtime(at)
	}
	view = t.view(view, append(refs, time))
	return view, view.from + "." + t.alias(time), nil
}

func firstScan(node planner.Node) *planner.Scan {
	if scan, ok := node.(*planner.Scan); ok {
		return scan
	}
	return firstScan(planner.Inputs(node)[0])
}

func (t *translator) fetch(n *planner.Fetch, wanted []ref) (block, error) {
	left, asOf, err := t.withTime(n.Input, slices.Concat(among(wanted, n.Input.Columns()), values(n.Keys...)), nil)
	if err != nil {
		return left, err
	}
	scan := &planner.Scan{Definition: t.session.Definition(n.Table.Name)}
	scan.Fields = n.Fields
	right, err := t.scan(scan, values(n.Fields...))
	if err != nil {
		return right, err
	}
	lookup := &planner.Join{Kind: ast.Left, Lookup: true, Left: planner.JoinInput{Keys: n.Keys}, Right: planner.JoinInput{Keys: n.Key}}
	return t.joinOn(lookup, joined(left, right), right.from+" FOR SYSTEM_TIME AS OF "+asOf, nil, wanted)
}
