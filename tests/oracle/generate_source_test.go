package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// table is a source that has no alias yet. If it has an event time, that is its last column.
type table struct {
	source source
	fields []field
}

// input is a whole FROM clause.
type input struct {
	source source
	scope  scope
	// times are what a window may use, with the rows' own event time first.
	times []expr
	// timeIsColumn says that times[0] is never NULL as a column, so a subquery can pass it on.
	timeIsColumn bool
	hasJoin      bool
}

// columns takes no alias for the arguments of a table function.
func (t table) columns(alias string, offset int) scope {
	columns := make(scope, len(t.fields))
	for i, f := range t.fields {
		columns[i] = cell(strings.TrimPrefix(alias+"."+f.name, "."), f.kind, offset+i)
	}
	return columns
}

func (g *generator) alias(t table) input {
	alias := g.name("t")
	columns := t.columns(alias, 0)
	return input{source: aliased{t.source, alias}, scope: columns, times: columns[len(columns)-1:], timeIsColumn: true}
}

// inputOf makes an input of a table, and finds out whether there is a join inside it.
func (g *generator) inputOf(build func() table) input {
	joins := g.joins
	in := g.alias(build())
	in.hasJoin = g.joins > joins
	return in
}

func (g *generator) scan(s *stream) scan {
	g.note("stored as " + string(s.storage))
	g.noteIf(s.lag == nil, "no watermark")
	g.noteIf(s.splits > 1, "several splits")
	g.noteIf(len(s.records) == 0, "empty stream")
	g.noteIf(len(s.records) > 1000, "large stream")
	return scan{s, s.lag}
}

func (g *generator) streamTable() table {
	return table{g.scan(pick(g, g.streams...)), streamFields}
}

func (g *generator) behindTable() table {
	streams := keep(g.streams, func(s *stream) bool { return s.lag != nil })
	if len(streams) == 0 {
		return g.streamTable()
	}
	g.note("BEHIND")
	return table{behind{g.scan(pick(g, streams...))}, append(slices.Clone(streamFields), field{"_watermark", timestamp})}
}

// nestings lists the ways to nest any query.
func (g *generator) nestings() []nesting {
	if g.live {
		return []nesting{subquery, commonTable, view, materialized, materialized}
	}
	return []nesting{subquery, subquery, commonTable, view}
}

// nest takes a query whose last column is an event time.
func (g *generator) nest(q query) table {
	if g.live && !traitsOf(q, prompt).updates && g.sometimes(20, string(throughStream)) {
		fields := q.fields()
		clause := ", WATERMARK FOR " + fields[len(fields)-1].name + " LAG 0 SECONDS"
		return table{nested{query: q, how: throughStream, name: g.name("q"), mode: prompt, clause: clause}, fields}
	}
	return g.nestAs(q, pick(g, g.nestings()...))
}

func (g *generator) nestAs(q query, how nesting) table {
	g.note(string(how))
	n := nested{query: q, how: how, name: g.name("q")}
	if how == materialized {
		n.mode = pick(g, prompt, early)
	}
	return table{n, q.fields()}
}

// timedTable has an event time as its only time, and no operator that leaves rows out as late unless it sets looseLate.
func (g *generator) timedTable(depth int) table {
	if depth > 0 && !g.prompt && g.allHaveWatermarks() && g.chance(20) {
		return g.waitingTable()
	}
	if depth == 0 || g.chance(70) {
		return g.streamTable()
	}
	branch := func() query { return g.timedSelection(g.alias(g.timedTable(depth - 1))) }
	switch {
	case g.chance(45):
		return g.nest(g.union(branch))
	case g.sometimes(30, "UNNEST"):
		return g.nest(g.timedSelection(g.unnest(g.alias(g.timedTable(depth - 1)))))
	}
	return g.nest(branch())
}

func (g *generator) unnest(in input) input {
	k := pick(g, integer, varchar)
	u := unnested{source: in.source, alias: g.name("u")}
	for range g.number(1, 3) {
		u.elements = append(u.elements, g.leaf(in.scope, k))
	}
	in.source, in.scope = u, slices.Concat(in.scope, scope{cell(u.alias+".element", k, len(in.scope))})
	return in
}

func (g *generator) allHaveWatermarks() bool {
	return !slices.ContainsFunc(g.streams, func(s *stream) bool { return s.lag == nil })
}

// waitingTable has an operator that takes rows in their order, which makes them wait for the watermark.
func (g *generator) waitingTable() table {
	s := pick(g, g.streams...)
	if g.chance(50) {
		return g.turnTable(s)
	}
	g.looseLate = true
	if g.chance(60) {
		return g.nest(g.timedSelection(g.pickingJoin()))
	}
	calls := g.overTime(g.alias(g.timedRows(s)))
	return g.nest(g.timedSelection(g.alias(g.nestAs(calls, pick(g, g.nestings()...)))))
}

// timedInput is what a window can read.
func (g *generator) timedInput() input {
	switch {
	case g.sometimes(15, "window over UNION ALL"):
		return g.alias(g.nest(g.union(func() query { return g.timedSelection(g.alias(g.timedTable(1))) })))
	case g.sometimes(15, "window over a window"):
		return g.inputOf(func() table { return g.nest(g.windowed(g.timedInput(), true)) })
	case g.live && g.sometimes(12, "window after a lookup"):
		return g.lookup()
	case g.chance(55):
		return g.timedJoin()
	}
	return g.alias(g.timedTable(2))
}

func (g *generator) timedJoin() input {
	g.note("window after a join")
	in := g.joinChain()
	if in.timeIsColumn && g.sometimes(30, "window over a join in a subquery") {
		return g.inputOf(func() table {
			g.joins++
			return g.nest(g.timedSelection(in))
		})
	}
	g.noteIf(!in.timeIsColumn, "window after a RIGHT or FULL join")
	return in
}

// anyInput is for queries that need no event time.
func (g *generator) anyInput(depth int) input {
	switch {
	case g.live && g.chance(25):
		return g.changingInput(depth)
	case g.allHaveWatermarks() && g.chance(12):
		return g.pickingJoin()
	case g.chance(45):
		return g.joinChain()
	case g.chance(20):
		return g.alias(g.behindTable())
	case depth > 0 && g.chance(40):
		in := g.inputOf(func() table { return g.nestAs(g.anyQuery(depth-1), pick(g, g.nestings()...)) })
		if g.sometimes(15, "UNNEST") {
			return g.unnest(in)
		}
		return in
	}
	return g.alias(g.timedTable(2))
}

// joinedTable is a side of a join with a time bound.
func (g *generator) joinedTable() table {
	if !g.live || !g.sometimes(12, "WITHIN over windows") {
		return g.timedTable(1)
	}
	g.looseLate = true // a self-join has the window twice, and a row that is corrected may be late twice
	return g.nest(g.timedSelection(g.alias(g.nest(g.windowed(g.alias(g.timedTable(1)), true)))))
}

func (g *generator) joinChain() input {
	first := g.joinedTable()
	in := g.alias(first)
	length, allInner := pick(g, 2, 2, 2, 2, 3, 3, 4), true
	g.note(fmt.Sprintf("join of %d", length))
	// Only a chain of inner joins lets a window use any side's time, and chance alone makes few.
	kinds := []joinKind{innerJoin, innerJoin, leftJoin, leftJoin, rightJoin, fullJoin}
	if g.chance(25) {
		kinds = kinds[:1]
	}
	for range length - 1 {
		next := first
		if !g.sometimes(10, "self-join") {
			next = g.joinedTable()
		}
		kind := pick(g, kinds...)
		in = g.join(in, kind, next)
		if allInner = allInner && kind == innerJoin; !allInner {
			in.times = in.times[:1]
		}
	}
	return in
}

func (g *generator) join(left input, kind joinKind, right table) input {
	g.joins++
	g.note(string(kind))
	alias := g.name("t")
	alone, joined := right.columns(alias, 0), right.columns(alias, len(left.scope))
	j := &join{
		kind:   kind,
		left:   side{left.source, len(left.scope), left.times[0]},
		right:  side{aliased{right.source, alias}, len(alone), alone[len(alone)-1]},
		before: g.ticks(0, pick(g, 2, 6, 20)),
		on:     g.joinCondition(left.scope, joined),
		// BETWEEN names the first stream's column, which is NULL where that stream is missing.
		asBetween: left.timeIsColumn && g.sometimes(25, "join by BETWEEN"),
	}
	if j.after = j.before; g.chance(50) {
		j.after = g.ticks(0, pick(g, 2, 6, 20))
	}
	g.noteIf(j.before == j.after, "symmetric join")
	g.noteIf(j.before != j.after, "asymmetric join")

	rightTime := joined[len(joined)-1]
	time := coalesce(left.times[0], rightTime)
	time.sql = left.times[0].sql
	return input{
		source:       j,
		scope:        slices.Concat(left.scope, joined),
		times:        slices.Concat([]expr{time}, left.times[1:], []expr{rightTime}),
		timeIsColumn: left.timeIsColumn && !kind.keepsRight(),
		hasJoin:      true,
	}
}

// joinCondition relies on every timed table having columns of all the valueKinds.
func (g *generator) joinCondition(left, right scope) []expr {
	var on []expr
	keys := pick(g, 0, 1, 1, 1, 1, 2)
	g.note(fmt.Sprintf("join on %d keys", keys))
	for range keys {
		k := pick(g, integer, integer, varchar)
		a, b := g.leaf(left, k), g.leaf(right, k)
		on = append(on, pick(g, comparison(a, "=", b), comparison(b, "=", a)))
	}
	if g.sometimes(20, "ON condition on both sides") {
		k := pick(g, valueKinds...)
		on = append(on, comparison(g.leaf(left, k), pick(g, "<>", "<", ">="), g.leaf(right, k)))
	}
	if g.sometimes(15, "ON condition on one side") {
		g.looseLate = true
		on = append(on, g.condition(pick(g, left, right).of(valueKinds...), 1))
	}
	return on
}
