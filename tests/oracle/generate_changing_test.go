package oracle

import (
	"slices"
	"strings"
)

// changingInput is a FROM clause that only continuous queries get.
func (g *generator) changingInput(depth int) input {
	switch {
	case g.sometimes(12, "table"):
		return g.alias(table{g.keyedTable(), streamFields})
	case g.sometimes(15, "lookup"):
		return g.lookup()
	case depth > 0 && g.ordered && g.sometimes(70, "LIMIT in a subquery"):
		return g.inputOf(func() table { return g.nestAs(g.orderBy(g.anyQuery(depth-1)), pick(g, g.nestings()...)) })
	case depth > 0 && g.sometimes(30, "query over an aggregate"):
		return g.inputOf(func() table { return g.stored(g.grouped(g.anyInput(depth-1)), pick(g, prompt, early)) })
	}
	// A side that only appends would look its rows up in a table, so the two kinds are not mixed.
	side := g.appendingSide
	if g.sometimes(55, "join of updating inputs") {
		side = g.updatingSide
	}
	return g.boundlessJoin(g.alias(side()), g.joinKind(), side())
}

func (g *generator) joinKind() joinKind { return pick(g, innerJoin, leftJoin, rightJoin, fullJoin) }

func (g *generator) keyedTable() *keyedTable {
	if len(g.tables) == 0 || g.chance(50) {
		g.tables = append(g.tables, &keyedTable{name: g.name("d")})
	}
	return pick(g, g.tables...)
}

func (g *generator) updatingSide() table {
	if g.chance(60) {
		return table{g.keyedTable(), streamFields}
	}
	in := g.alias(pick(g, g.streamTable, func() table { return table{g.keyedTable(), streamFields} })())
	return g.nestAs(g.grouped(in), pick(g, g.nestings()...))
}

func (g *generator) appendingSide() table {
	if g.chance(50) {
		return g.timedTable(1)
	}
	return g.nestAs(g.windowed(g.alias(g.timedTable(1)), false), subquery)
}

func (g *generator) boundlessJoin(left input, kind joinKind, right table) input {
	g.note("join with no time bound")
	in := g.join(left, kind, right)
	j, always := in.source.(*join), constant(timestamp, onTime(0))
	j.boundless, j.left.time, j.right.time = true, always, always
	return in
}

func (g *generator) lookup() input {
	g.prompt = true // what a row finds depends on when it is looked up
	left, dimension := g.alias(g.timedTable(1)), g.keyedTable()
	g.prompt = false
	in := g.boundlessJoin(left, pick(g, innerJoin, leftJoin), table{dimension, streamFields})
	in.source, in.times = lookup{in.source.(*join), dimension, left.times[0], g.chance(30)}, left.times
	return in
}

// stored makes a job of a query. It writes to a table if the query has a key, half of the time.
func (g *generator) stored(q query, m mode) table {
	n := nested{query: q, how: materialized, name: g.name("q"), mode: m}
	if s, ok := q.(*selection); ok && s.grouping != nil && s.grouping.count == nil && g.chance(50) {
		key := slices.Clone(s.names[:len(s.grouping.keys)])
		if s.grouping.window != nil {
			key = append(key, s.names[len(s.names)-1])
		}
		if len(key) > 0 {
			n.how, n.clause = throughTable, ", PRIMARY KEY ("+strings.Join(key, ", ")+")"
		}
	}
	g.note(string(n.how))
	return table{n, q.fields()}
}

// expiringQuery has only operators whose state_ttl the oracle knows.
func (g *generator) expiringQuery() query {
	if g.sometimes(30, "state_ttl in turns") {
		return g.turnQuery()
	}
	if g.sometimes(40, "state_ttl in a join") {
		in := g.join(g.alias(g.streamTable()), g.joinKind(), g.streamTable())
		j := in.source.(*join)
		j.boundless, j.before, j.after = true, g.ttl, g.ttl
		return g.selectionOf(in, valueKinds)
	}
	read := g.scan(pick(g, g.streams...))
	in := g.alias(table{read.inOrder(), streamFields})
	if g.sometimes(35, "state_ttl in a top-N") {
		return g.overValues(in, &over{kind: byValue, partition: in.scope[:1], ties: in.times, expiry: &expiry{read, g.ttl}})
	}
	g.note("state_ttl in an aggregate")
	s := g.aggregation(in, nil, plus(in.scope[0], constant(integer, int64(1))))
	s.grouping.expiry = &expiry{read, g.ttl}
	return s
}
