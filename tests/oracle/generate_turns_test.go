package oracle

import "slices"

// turnChain is an input whose rows are in turn: a stream's, through any calls of DEDUP and RESEQUENCE.
type turnChain struct {
	table
	turnRules
	// keys are those of the last call.
	keys []expr
}

// turnsOf starts a chain.
func (g *generator) turnsOf(s *stream) turnChain {
	rules := turnRules{timed: s.lag != nil, ends: !g.live || !isLocal(s), ttl: g.ttl}
	return turnChain{table: table{inTurn{g.tiedRows(s, 2).source, rules.timed}, streamFields}, turnRules: rules}
}

// then adds a call.
func (g *generator) then(c turnChain, needsTimeout bool) turnChain {
	columns := c.columns("", 0)
	if c.keys = g.groupKeys(columns); len(c.keys) == 0 || g.chance(65) {
		c.keys = columns[:1]
	}
	call := turnCall{c.turnRules, c.source, c.keys}
	if hasGap := len(c.fields) > len(streamFields); hasGap || g.chance(50) {
		g.note("DEDUP")
		c.source = dedup{call, g.patience(c, false)}
		return c
	}
	g.note("RESEQUENCE")
	c.source = resequence{call, int64(g.number(0, 2)), g.patience(c, needsTimeout)}
	c.fields = append(slices.Clone(c.fields), field{"gap", integer})
	return c
}

// patience is a within or a timeout, or 0 for none.
func (g *generator) patience(c turnChain, required bool) int64 {
	switch {
	case !required && g.chance(33):
		return 0
	case !c.timed:
		return 1000 * minute
	}
	return g.ticks(1, 12)
}

func (g *generator) chain(s *stream, calls int, isFollowed bool) turnChain {
	c := g.turnsOf(s)
	for i := range calls {
		// With no timeout, a missing number holds the watermark back until the end, and a second call then drops the event time.
		isLast := i == calls-1
		c = g.then(c, !c.ends && (isFollowed || !isLast) || isFollowed && !isLast)
		if c.timed && !c.ends && (isFollowed || !isLast) && g.sometimes(25, "turns cut into jobs") {
			rows := &selection{source: c.source, items: c.columns("", 0), names: names(c.fields)}
			c.table = g.nestAs(rows, materialized)
		}
	}
	g.noteIf(calls > 1, "chain of calls")
	return c
}

func (g *generator) chainInput(c turnChain) input {
	in := g.alias(c.table)
	in.times = in.scope[streamTime : streamTime+1]
	return in
}

// counted ends with the window's bounds, unless they are the clock's.
func (g *generator) counted(c turnChain, needsTimeout bool) *selection {
	w := &countWindow{turnRules: c.turnRules, hop: !needsTimeout && g.sometimes(40, "HOP of rows"), size: g.number(1, 6), slide: g.number(1, 4)}
	if g.noteIf(!w.hop, "TUMBLE of rows") {
		w.slide, w.timeout = w.size, g.patience(c, needsTimeout)
	}
	in := g.chainInput(c)
	s := g.filtered(in)
	if s.grouping = (&grouping{keys: in.scope[:1], count: w}); g.chance(40) {
		s.grouping.keys = g.groupKeys(in.scope)
	}
	for range g.number(1, 4) {
		s.grouping.aggregates = append(s.grouping.aggregates, g.aggregate(in.scope))
	}
	keys, bounds, aggregates := s.grouping.columns()
	if g.output(s, slices.Concat(keys, aggregates)...); c.timed {
		g.output(s, bounds...)
	}
	return s
}

// turnTable puts a chain, or count windows over one, under the other operators.
func (g *generator) turnTable(s *stream) table {
	if g.chance(35) {
		// A job over files would otherwise give its windows no watermark, which a later job needs.
		windows := g.nestAs(g.counted(g.chain(s, g.number(0, 1), true), g.keepsWatermark || g.live && !isLocal(s)), pick(g, g.nestings()...))
		return g.nest(g.timedSelection(g.alias(windows)))
	}
	return g.nest(g.timedSelection(g.chainInput(g.chain(s, pick(g, 1, 1, 2), true))))
}

// turnQuery is a whole query, whose rows come in a promised order for each key.
func (g *generator) turnQuery() query {
	s := pick(g, g.streams...)
	if g.live && g.ttl == 0 && g.sometimes(25, "turns with no watermark") {
		s.lag, s.splits = nil, 1 // so that the rows arrive in one order
		for i := range s.records {
			s.records[i].split = 0
		}
	}
	var q *selection
	if calls := g.number(0, 2); calls == 0 || g.chance(33) {
		q = g.counted(g.chain(s, calls, true), false)
		g.orderedKeys = len(q.grouping.keys)
	} else {
		c := g.chain(s, calls, false)
		q, g.orderedKeys = &selection{source: c.source}, len(c.keys)
		g.output(q, slices.Concat(c.keys, c.columns("", 0))...)
	}
	g.inKeyOrder, g.countsDuplicates = true, q.where == nil
	by := slices.IndexFunc(q.items[g.orderedKeys:], func(e expr) bool { return e.kind == integer })
	if g.sometimes(30*rank(by >= 0), "lookup after turns") {
		return scattered{q, g.name("d"), q.names[g.orderedKeys+by]}
	}
	return q
}
