package oracle

import "slices"

// overQuery has calls with OVER, or keeps the first ranks.
func (g *generator) overQuery(depth int) query {
	switch {
	case g.chance(20):
		return g.overWindows()
	case depth > 0 && g.chance(40):
		return g.overValues(g.anyInput(depth), &over{kind: byValue})
	}
	in, order, timed := g.orderedInput()
	if timed && order.kind == timestamp && g.chance(50) {
		return g.overTime(in)
	}
	return g.overValues(in, &over{kind: byValue, ties: []expr{order}})
}

func (g *generator) overWindows() query {
	windows := g.windowed(g.timedInput(), false)
	g.looseLate = true // a window's rows are late there, and may be again under its ranks
	in := g.alias(g.nestAs(windows, pick(g, g.nestings()...)))
	return g.overValues(in, &over{kind: inWindow, partition: in.times, ties: append([]expr{star}, in.scope[:len(windows.grouping.keys)]...)})
}

func (g *generator) overValues(in input, o *over) query {
	columns := in.scope.of(valueKinds...)
	if len(columns) == 0 {
		return g.projection(in)
	}
	o.order, o.descending, o.nullsFirst = pick(g, columns...), g.chance(50), g.chance(50)
	o.partition = slices.Concat(o.partition, g.groupKeys(in.scope))
	if o.expiry != nil || g.chance(45) {
		return g.topN(in, o, g.ranking(o))
	}
	return g.withCalls(in, o)
}

// overTime takes an input in order, with a watermark. Its last column is its event time.
func (g *generator) overTime(in input) query {
	o := &over{kind: inTime, partition: g.groupKeys(in.scope), order: in.times[0], ties: in.times[:1]}
	if g.chance(70) {
		s := g.withCalls(in, o)
		g.output(s, o.order)
		return s
	}
	if o.kind = keepFirst; !g.live {
		o.kind = byValue
	}
	s := g.topN(in, o, o.ranking("ROW_NUMBER"))
	g.output(s, o.order)
	return s
}

func (g *generator) withCalls(in input, o *over) *selection {
	for range g.number(1, 3) {
		o.calls = append(o.calls, g.overCall(in.scope, o))
	}
	if g.chance(25) {
		o.calls = append(o.calls, g.ranking(o))
	}
	s := g.selectionOver(in, o)
	g.output(s, o.columns(len(in.scope))...)
	return s
}

func (g *generator) topN(in input, o *over, ranking overCall) *selection {
	g.note("top-N")
	o.calls = []overCall{ranking}
	s, place := g.selectionOver(in, o), o.columns(len(in.scope))[0]
	op := pick(g, "<=", "<=", "<", "=")
	if s.qualify = new(comparison(place, op, constant(integer, int64(g.number(1, 3)+rank(op == "<"))))); g.chance(50) {
		g.output(s, place)
	}
	return s
}

func (g *generator) selectionOver(in input, o *over) *selection {
	g.note(string(o.kind))
	s := g.selectionOf(in, []kind{integer, pick(g, valueKinds...), pick(g, valueKinds...)})
	s.over = o
	return s
}

func (g *generator) ranking(o *over) overCall {
	functions := []string{"RANK", "DENSE_RANK", "ROW_NUMBER"}
	return o.ranking(pick(g, functions[:2+rank(o.ties != nil)]...))
}

func (g *generator) overCall(s scope, o *over) overCall {
	reach := int64(g.number(0, 3))
	if o.order.kind == timestamp {
		reach = g.ticks(0, 6)
	}
	frames, a := o.rangeFrames(reach), g.aggregate(s)
	if o.ties == nil {
		return pick(g, frames...).of(a)
	}
	if x := g.leaf(s, pick(g, valueKinds...)); g.sometimes(25, "LAG or LEAD") {
		return offset(x, g.number(-3, 2*rank(o.kind != inTime)), constant(x.kind, g.value(x.kind)))
	}
	// An array passes for a text only where it is shown.
	if ordered := g.orderedAggregate(s); ordered.function != "ARRAY_AGG" && g.sometimes(25, "ordered aggregate over a frame") {
		a = ordered
		a.order = star
	}
	return pick(g, append(frames, rowFrames(g.number(0, 3))...)...).of(a)
}
