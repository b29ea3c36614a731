package oracle

import "cmp"

// pickingJoin is a join with LAST or AS OF. All streams have watermarks.
func (g *generator) pickingJoin() input {
	left, kind := g.alias(g.timedTable(1)), pick(g, innerJoin, leftJoin)
	in := pick(g, g.lastJoin, g.asOfJoin)(left, kind)
	in.times = in.times[:1]
	return in
}

func (g *generator) lastJoin(left input, kind joinKind) input {
	g.note("LAST")
	in := g.join(left, kind, g.timedRows(pick(g, g.streams...)))
	j := in.source.(*join)
	if j.boundless = g.chance(50); g.noteIf(!j.boundless, "LAST within a bound") && g.chance(25) {
		j.after = -min(j.before, g.ticks(1, 2))
	}
	in.source = lastJoin{j, g.number(1, 3)}
	return in
}

func (g *generator) asOfJoin(left input, kind joinKind) input {
	g.note("AS OF")
	versions := g.versionedTable()
	read := scan{versions, versions.lag}
	in := g.join(left, kind, table{read, streamFields})
	j := in.source.(*join)
	others := j.on[:min(len(j.on), g.number(0, 1))]
	j.on = append([]expr{comparison(pick(g, left.scope[0], left.scope[0], g.leaf(left.scope, integer)), "=", in.scope[len(left.scope)])}, others...)
	in.source = asOfJoin{j, read}
	return in
}

func (g *generator) versionedTable() *stream {
	s := g.makeStream(g.few(g.number(10, 60)), true, true)
	s.storage, s.splits, s.isTable = local, 1, true
	for i, r := range s.records {
		// Nothing here is random, so that a case stays the same when rows are dropped from it.
		seq := r.values[streamSeq].(int64)
		s.records[i].split, s.records[i].deletes = 0, r.values[0] == nil || seq%6 == 5
		if r.values[0] == nil {
			r.values[0] = seq % 3
		}
	}
	return s
}

// pickingQuery has such a join at its top.
func (g *generator) pickingQuery() query {
	for _, s := range g.streams {
		s.lag = cmp.Or(s.lag, new(g.ticks(0, 3)))
	}
	return g.projection(g.pickingJoin())
}
