package oracle

import "slices"

// otherWindow at times returns a SESSION or a CUMULATE, and else nil.
func (g *generator) otherWindow(in input, time expr) *window {
	switch {
	case !traitsOf(in.source, early).updates && g.sometimes(20, "SESSION"):
		return &window{time: time, session: true, size: g.ticks(1, 6)}
	case g.sometimes(12, "CUMULATE"):
		w := &window{time: time, cumulate: true, slide: g.ticks(1, 4), offset: g.ticks(0, 1), lateness: g.ticks(0, 1) * 3}
		w.size = w.slide * int64(g.number(1, 6))
		return w
	}
	return nil
}

// windowTable is a table function over t. Its window is like the given one, unless that is nil.
func (g *generator) windowTable(t table, like *window) table {
	columns := t.columns("", 0)
	time := columns[len(columns)-1]
	if like == nil {
		like = g.window(input{source: t.source, times: []expr{time}})
	}
	w := *like
	w.time, w.lateness = time, 0
	rows := windowRows{source: t.source, window: &w, asFlink: g.chance(50)}
	if g.noteIf(w.session, "SESSION in FROM") {
		rows.partition = columns[:g.number(0, 2)]
	}
	return table{rows, append(slices.Clone(t.fields), field{"window_start", timestamp}, field{"window_end", timestamp}, field{"window_time", timestamp})}
}

// overWindowRows is a query of a table function.
func (g *generator) overWindowRows() query {
	g.looseLate = true // a filter may move below the window
	t := g.windowTable(g.timedTable(1), nil)
	in := g.alias(t)
	bounds := in.scope[len(in.scope)-3:]
	switch {
	case g.sometimes(55, "GROUP BY over a table function"):
		keys := slices.Concat(in.scope[:len(t.source.(windowRows).partition)], pick(g, bounds[:2], bounds[1:2], bounds))
		s := g.aggregation(in, nil, keys...)
		s.grouping.perWindow = true
		return s
	case g.chance(30):
		return g.windowed(in, false)
	}
	return g.projection(in)
}

// windowJoin joins two inputs inside each window.
func (g *generator) windowJoin() input {
	g.looseLate = true
	first := g.windowTable(g.streamTable(), nil)
	like := first.source.(windowRows).window
	side := func(rows table) table {
		if g.chance(50) {
			return rows
		}
		in := g.alias(rows.source.(windowRows).input(rows))
		w := *like
		w.time = in.times[0]
		s := g.aggregation(in, &w)
		_, bounds, _ := s.grouping.columns()
		g.output(s, bounds[2])
		return g.nestAs(g.timedSelection(g.alias(g.nestAs(s, subquery))), subquery)
	}
	left, kind := g.alias(side(first)), g.joinKind()
	if kind.keepsRight() && !g.allHaveWatermarks() {
		kind = leftJoin // with no watermark a bound is an ordinary column, and NULL where its side is missing
	}
	in := g.join(left, kind, side(g.windowTable(g.streamTable(), like)))
	j := in.source.(*join)
	j.inWindow, j.before, j.after = true, 0, 0
	j.on = append(j.on, comparison(left.times[0], "=", in.scope[len(in.scope)-1]))
	if kind != innerJoin {
		in.times = in.times[:1]
	}
	return in
}

// input returns the table that the function reads, given the one that it makes.
func (w windowRows) input(made table) table { return table{w.source, made.fields[:len(made.fields)-3]} }
