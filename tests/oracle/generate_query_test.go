package oracle

import (
	"fmt"
	"slices"
)

func (g *generator) topQuery() query {
	if g.onlyQuery != nil {
		return g.onlyQuery(g)
	}
	if !g.ordered && g.allHaveWatermarks() && g.sometimes(4, "ORDER BY event time") {
		return g.inTimeOrder()
	}
	if !g.sometimes(8, "WATERMARK LAG") {
		return g.anyQuery(2)
	}
	// The stream is read only here, so there is no doubt about how far the new lag reaches.
	read := g.scan(pick(g, g.streams...))
	read.lag = new(g.ticks(0, 12))
	s := g.windowed(g.alias(table{read, streamFields}), false)
	s.lag = read.lag
	return s
}

func (g *generator) anyQuery(depth int) query {
	switch {
	case g.live && g.chance(25):
		return pick(g, g.grouped, g.projection)(g.changingInput(depth))
	case g.chance(15):
		return g.overQuery(depth)
	case g.sometimes(8, "GROUP BY a bound of a window"):
		return g.perWindow()
	case g.sometimes(10, "table function"):
		return g.overWindowRows()
	case g.sometimes(7, "join inside a window"):
		return pick(g, g.projection, func(in input) query { return g.windowed(in, false) })(g.windowJoin())
	case g.chance(48):
		return g.windowed(g.timedInput(), false)
	case g.chance(30):
		return g.grouped(g.anyInput(depth))
	case g.chance(15):
		kinds := []kind{pick(g, valueKinds...), pick(g, valueKinds...)}
		return g.union(func() query { return g.selectionOf(g.anyInput(depth), kinds) })
	}
	return g.projection(g.anyInput(depth))
}

func (g *generator) union(branch func() query) query {
	g.note("UNION ALL")
	var u unionAll
	for range pick(g, 2, 2, 3) {
		u = append(u, branch())
	}
	return u
}

// filtered starts a SELECT that has no items yet.
func (g *generator) filtered(in input) *selection {
	s := &selection{source: in.source}
	if g.sometimes(30, "WHERE") {
		s.where = new(g.condition(in.scope, 2))
		g.looseLate = g.looseLate || in.hasJoin
	}
	return s
}

func (g *generator) output(s *selection, items ...expr) {
	for _, item := range items {
		s.items, s.names = append(s.items, item), append(s.names, g.name("c"))
	}
}

func (g *generator) selectionOf(in input, kinds []kind) *selection {
	s := g.filtered(in)
	for _, k := range kinds {
		g.output(s, g.scalar(in.scope, k, 2))
	}
	return s
}

// timedSelection always has the same kinds of column, so any two can be branches of a union.
func (g *generator) timedSelection(in input) query {
	s := g.selectionOf(in, valueKinds)
	g.output(s, in.times[0])
	return s
}

func (g *generator) projection(in input) query {
	s := g.filtered(in)
	s.distinct = g.sometimes(20, "SELECT DISTINCT")
	// Quotients that are equal but for their last bits would be told apart, or ordered, by chance.
	allowQuotient := !s.distinct && !g.ordered
	for range g.number(1, 3) {
		g.output(s, g.item(in.scope, allowQuotient))
	}
	if !s.distinct {
		g.output(s, keep(in.scope, func(e expr) bool { return g.chance(30) || e.kind == timestamp && g.chance(70) })...)
	}
	return s
}

func (g *generator) grouped(in input) query {
	s := g.aggregation(in, nil)
	g.noteIf(in.hasJoin, "aggregate after a join")
	g.noteIf(len(s.grouping.keys) == 0, "no GROUP BY")
	g.noteIf(len(s.grouping.keys) > 0, "GROUP BY without a window")
	return s
}

// windowed with passTime ends with window_time, as the event time for another window.
func (g *generator) windowed(in input, passTime bool) *selection {
	s := g.aggregation(in, g.window(in))
	g.note(fmt.Sprintf("window with %d keys", len(s.grouping.keys)))
	_, bounds, _ := s.grouping.columns()
	if passTime {
		g.output(s, bounds[2])
	} else if w := s.grouping.window; w.session || w.cumulate {
		g.output(s, pick(g, bounds[:2], bounds)...) // the last must be both a key and an event time
	} else {
		g.output(s, pick(g, bounds[:1], bounds[:2], bounds[1:2], bounds)...)
	}
	return s
}

// perWindow aggregates the groups of each window.
func (g *generator) perWindow() query {
	windows := g.windowed(g.timedInput(), false)
	// A stream would not tell that its times are the bounds of windows.
	in := g.alias(g.nestAs(windows, pick(g, g.nestings()...)))
	s := g.aggregation(in, nil, in.scope[len(in.scope)-1])
	s.grouping.perWindow = true
	return s
}

func (g *generator) window(in input) *window {
	side := g.random.IntN(len(in.times))
	g.noteIf(side > 0, "window on another side's time")
	if w := g.otherWindow(in, in.times[side]); w != nil {
		return w
	}
	w := &window{time: in.times[side], hop: g.sometimes(55, "HOP"), size: g.ticks(1, 15)}
	switch {
	case g.noteIf(!w.hop, "TUMBLE"):
		w.slide = w.size
	case g.sometimes(15, "HOP with gaps"):
		w.slide = w.size + g.ticks(1, 6)
	case g.sometimes(20, "HOP with many windows"):
		w.slide = g.ticks(1, 2)
		w.size = w.slide*int64(g.number(12, 30)) + g.ticks(0, 1)
	default:
		w.slide = g.ticks(1, int(w.size/g.timeline.tick))
	}
	g.noteIf(w.size > w.slide && w.size%w.slide != 0, "HOP of uneven size")
	if g.chance(40) {
		w.offset = g.ticks(-3, 9) % min(w.slide, w.size)
	}
	g.noteIf(w.offset != 0, "window offset")
	if g.sometimes(20, "ALLOWED LATENESS") {
		w.lateness = g.ticks(1, 10)
	}
	return w
}

func (g *generator) aggregation(in input, w *window, keys ...expr) *selection {
	s := g.filtered(in)
	s.grouping = &grouping{keys: append(keys, g.groupKeys(in.scope)...), window: w}
	for range g.number(1, 4) {
		s.grouping.aggregates = append(s.grouping.aggregates, g.aggregate(in.scope))
	}
	keys, _, aggregates := s.grouping.columns()
	if g.sometimes(20, "HAVING") {
		s.having = new(g.condition(aggregates, 1))
	}
	g.output(s, slices.Concat(keys, aggregates)...)
	if g.chance(15) {
		g.output(s, g.item(aggregates, !g.ordered))
	}
	return s
}

func (g *generator) groupKeys(s scope) []expr {
	columns := s.of(integer, varchar, boolean)
	if g.chance(15) {
		columns = s.of(valueKinds...)
	}
	var keys []expr
	for _, i := range g.random.Perm(len(columns))[:min(g.number(0, 2), len(columns))] {
		key := columns[i]
		if key.kind == integer && g.chance(15) {
			key = modulo(key, 3)
		}
		keys = append(keys, key)
	}
	return keys
}

func (g *generator) aggregate(s scope) aggregate {
	a := aggregate{function: pick(g, "COUNT", "COUNT", "SUM", "SUM", "AVG", "MIN", "MAX")}
	if a.function == "AVG" && g.ordered {
		a.function = "SUM"
	}
	g.note(a.function)
	if g.sometimes(20, "FILTER") {
		a.filter = new(g.condition(s, 1))
	}
	switch {
	case a.function == "COUNT" && g.sometimes(50, "COUNT(*)"):
		a.argument = star
		return a
	case a.function == "SUM" || a.function == "AVG":
		a.argument = g.scalar(s, pick(g, numberKinds...), 1)
	case g.chance(15):
		a.argument = g.leaf(s, timestamp)
	default:
		a.argument = g.scalar(s, pick(g, valueKinds...), 1)
	}
	a.distinct = g.sometimes(20, "DISTINCT aggregate")
	return a
}

func (g *generator) orderBy(q query) query {
	fields := q.fields()
	columns := g.random.Perm(len(fields))
	// ORDER BY that starts with the event time is another operator, which leaves out behind rows.
	first := slices.IndexFunc(columns, func(i int) bool { return fields[i].kind != timestamp })
	if first < 0 {
		g.ordered = false
		return q
	}
	columns[0], columns[first] = columns[first], columns[0]
	g.note("ORDER BY")
	s := sorted{query: q, keys: each(columns, func(i int) sortKey { return sortKey{i, g.chance(40)} })}
	if g.noteIf(g.live || g.chance(60), "ORDER BY with LIMIT") { // a job cannot sort with no LIMIT
		s.limit, s.offset = g.number(1, 30), g.number(1, 4)*rank(g.sometimes(25, "OFFSET"))
	}
	return s
}

// inTimeOrder is a whole query, whose rows come as the watermark passes them.
func (g *generator) inTimeOrder() query {
	g.keepsWatermark = true
	q := g.timedSelection(g.alias(g.timedTable(2)))
	s, time := sorted{query: q, inTime: true}, len(q.fields())-1
	s.keys = append([]sortKey{{column: time}}, each(g.random.Perm(time), func(i int) sortKey { return sortKey{i, g.chance(40)} })...)
	g.inKeyOrder = true
	return s
}
