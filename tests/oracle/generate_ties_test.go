package oracle

import "slices"

// tiedRows has a stream's columns, and gives its rows in the order that breaks ties. They are those of
// s, or come from streams like it through filters, unions and joins, each of which may be a job.
func (g *generator) tiedRows(s *stream, depth int) table {
	if s.lag == nil || depth == 0 || g.chance(65) {
		return table{bySplit{g.scan(s)}, streamFields}
	}
	alike := keep(g.streams, func(other *stream) bool { return other.lag != nil && (!g.live || isLocal(other) == isLocal(s)) })
	part := func() table { return g.tiedRows(pick(g, alike...), depth-1) }
	asStream := func(in input) *selection {
		rows := g.filtered(in)
		rows.items, rows.names = slices.Clone(in.scope[:len(streamFields)]), names(streamFields)
		return rows
	}
	var q query
	switch {
	case g.sometimes(40, "ties after UNION ALL"):
		q = g.union(func() query { return asStream(g.alias(part())) })
	case g.sometimes(60, "ties after a join"):
		g.looseLate = true
		left, partners := g.alias(part()), table{inOrder{part().source, true}, streamFields}
		in := g.join(left, innerJoin, partners)
		pairs := asStream(in)
		pairs.items[streamValue] = in.scope[len(streamFields)+streamValue] // so that a row's pairs differ
		q = pairs
	default:
		q = asStream(g.alias(part()))
	}
	// The output of a job over files is never known to end, which changes what count windows give.
	if g.live && isLocal(s) && g.sometimes(60, "ties after a job") {
		return g.nestAs(q, materialized)
	}
	return g.nestAs(q, pick(g, subquery, commonTable, view))
}

// timedRows is tiedRows in the order of an operator that waits for the watermark, if there is one.
func (g *generator) timedRows(s *stream) table {
	return table{inOrder{g.tiedRows(s, 2).source, s.lag != nil}, streamFields}
}
