package oracle

import (
	"slices"
	"strings"
)

// grouping makes rows of the keys, then the window's columns if there is one, then the aggregates.
type grouping struct {
	keys       []expr
	window     *window
	count      *countWindow // in its place
	aggregates []aggregate
	// perWindow says that one of the keys is a bound of an earlier window.
	perWindow bool
	expiry    *expiry
}

// expiry is state_ttl for an operator over one scan's rows.
type expiry struct {
	scan scan
	ttl  int64
}

// remembered returns the rows of a key since it was last forgotten.
func (e *expiry) remembered(rows []row) []row {
	turn := func(r row) int64 { return r[streamTime].(stamp).orWatermark() }
	_, since := e.scan.read()
	for _, at := range slices.Backward(slices.Sorted(slices.Values(each(rows, turn)))) {
		if at+e.ttl < since {
			return keep(rows, func(r row) bool { return turn(r) > at })
		}
		since = at
	}
	return rows
}

// ranked returns the rows of a key that a top-N has. Those that the watermark has yet to pass end no others.
func (e *expiry) ranked(rows []row) []row {
	_, watermark := e.scan.read()
	isYoung := func(r row) bool { return r[streamTime].(stamp).orWatermark() >= watermark }
	return append(e.remembered(keep(rows, func(r row) bool { return !isYoung(r) })), keep(rows, isYoung)...)
}

// columns returns the three parts of the grouping's rows.
func (g *grouping) columns() (keys, bounds, aggregates []expr) {
	for i, key := range g.keys {
		keys = append(keys, cell(key.sql, key.kind, i))
	}
	if g.window != nil || g.count != nil {
		for i, name := range []string{"window_start", "window_end", "window_time"} {
			bounds = append(bounds, cell(name, timestamp, len(keys)+i))
		}
	}
	for i, a := range g.aggregates {
		aggregates = append(aggregates, cell(a.sql(), a.kind(), len(keys)+len(bounds)+i))
	}
	return keys, bounds, aggregates
}

func (g *grouping) sql() string {
	terms := each(g.keys, func(key expr) string { return key.sql })
	if g.window != nil {
		terms = append(terms, g.window.sql())
	} else if g.count != nil {
		terms = append(terms, g.count.sql())
	}
	if len(terms) == 0 {
		return ""
	}
	return "\nGROUP BY " + strings.Join(terms, ", ")
}

// group is the first columns of a result, and the rows that are aggregated for it.
type group struct {
	head    row
	members []row
}

func (g *grouping) eval(rows []row, t *tally) []row {
	return each(g.groups(rows, t), func(one group) row {
		return append(one.head, each(g.aggregates, func(a aggregate) any { return a.eval(one.members) })...)
	})
}

func (g *grouping) groups(rows []row, t *tally) (groups []group) {
	if g.count != nil {
		for _, members := range byKey(rows, g.keys) {
			groups = append(groups, g.count.groups(evalAll(g.keys, members[0]), members)...)
		}
		return groups
	}
	if len(g.keys) == 0 && g.window == nil {
		return []group{{members: rows}} // this group exists even if it is empty
	}
	places := map[string]int{}
	for i, heads := range g.groupsOf(rows, t) {
		for _, head := range heads {
			place, exists := places[head.key()]
			if !exists {
				place, places[head.key()], groups = len(groups), len(groups), append(groups, group{head: head})
			}
			groups[place].members = append(groups[place].members, rows[i])
		}
	}
	if g.expiry != nil {
		groups = each(groups, func(one group) group { return group{one.head, g.expiry.remembered(one.members)} })
	}
	return keep(groups, func(one group) bool { return len(one.members) > 0 })
}

// groupsOf returns the first columns of each group that each row is in.
func (g *grouping) groupsOf(rows []row, t *tally) [][]row {
	groups := each(rows, func(r row) []row { return []row{evalAll(g.keys, r)} })
	if g.window != nil {
		for i, spans := range g.window.spans(rows, g.keys, t) {
			groups[i] = each(spans, func(s span) row { return slices.Concat(groups[i][0], s.bounds()) })
		}
	}
	return groups
}

type aggregate struct {
	function string
	argument expr
	distinct bool
	filter   *expr

	// These are set for all but COUNT, SUM, AVG, MIN and MAX.
	rest   string // of the SQL after the argument
	result kind
	order  expr
	reduce func(ordered []row) any
}

// star is the argument of COUNT(*), which is never NULL.
var star = expr{"*", boolean, func(row) any { return true }}

func (a aggregate) kind() kind {
	if a.reduce != nil {
		return a.result
	}
	switch a.function {
	case "COUNT":
		return integer
	case "AVG":
		return quotient
	}
	return a.argument.kind
}

func (a aggregate) sql() string {
	sql := a.function + "("
	if a.distinct {
		sql += "DISTINCT "
	}
	sql += a.argument.sql + a.rest + ")"
	if a.filter != nil {
		sql += " FILTER (WHERE " + a.filter.sql + ")"
	}
	return sql
}

func (a aggregate) eval(rows []row) any {
	if rows = filter(rows, a.filter); a.reduce != nil {
		return a.reduce(sortedBy(rows, a.order, false))
	}
	values := a.values(rows)
	switch {
	case a.function == "COUNT":
		return int64(len(values))
	case len(values) == 0:
		return nil
	case a.function == "MIN":
		return slices.MinFunc(values, compare)
	case a.function == "MAX":
		return slices.MaxFunc(values, compare)
	}
	sum := values[0]
	for _, v := range values[1:] {
		sum = add(sum, v)
	}
	if a.function == "AVG" {
		return toFloat(sum) / float64(len(values))
	}
	return sum
}
