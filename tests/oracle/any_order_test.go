package oracle

import (
	"fmt"
	"strings"
)

// anyOrder is a top-N or an OVER by value, which may stand on any other operator. Ties do not affect it.
type anyOrder struct {
	input      input
	key, order expr
	items      []expr
	names      []string // of the items, and then of the result
	// limit makes it a RANK up to that. With 0 it counts the rows up to each.
	limit int
}

func (g *generator) inAnyOrder(depth int) query {
	in := g.anyInput(depth)
	columns := in.scope.of(valueKinds...)
	if len(columns) == 0 {
		return g.projection(in)
	}
	q := anyOrder{input: in, key: pick(g, columns...), order: pick(g, columns...), limit: pick(g, 0, 0, 1, 3)}
	q.items, q.names = []expr{q.key, q.order, pick(g, columns...)}, []string{g.name("c"), g.name("c"), g.name("c"), g.name("c")}
	g.noteIf(q.limit > 0, "top-N")
	g.noteIf(q.limit == 0, "OVER by value")
	return q
}

func (q anyOrder) fields() (fields []field) {
	for i, item := range q.items {
		fields = append(fields, field{q.names[i], item.kind})
	}
	return append(fields, field{q.names[len(q.items)], integer})
}

func (q anyOrder) sql(p *printer) string {
	var items []string
	for i, item := range q.items {
		items = append(items, item.sql+" AS "+q.names[i])
	}
	function, result, qualify := "COUNT(*)", q.names[len(q.items)], ""
	if q.limit > 0 {
		function, qualify = "RANK()", fmt.Sprintf("\nQUALIFY %s <= %d", result, q.limit)
	}
	return fmt.Sprintf("SELECT %s, %s OVER (PARTITION BY %s ORDER BY %s) AS %s\nFROM %s%s", strings.Join(items, ", "), function, q.key.sql, q.order.sql, result, q.input.source.from(p), qualify)
}

func (q anyOrder) eval(t *tally) (rows []row) {
	all := each(q.input.source.eval(t), func(r row) row { return evalAll(q.items, r) })
	if len(all) > maxLiveRows {
		t.tooLarge = true
		return nil
	}
	for _, r := range all {
		var before, upTo int64
		for _, other := range all {
			if order := compare(other[1], r[1]); compare(other[0], r[0]) == 0 && order <= 0 {
				before, upTo = before+int64(rank(order < 0)), upTo+1
			}
		}
		if q.limit == 0 {
			rows = append(rows, append(r, upTo))
		} else if before < int64(q.limit) {
			rows = append(rows, append(r, before+1))
		}
	}
	return rows
}
