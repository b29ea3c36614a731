package oracle

import (
	"cmp"
	"slices"
	"strings"
)

// grouping makes rows of the keys, then the window's columns if there is one, then the aggregates.
type grouping struct {
	keys       []expr
	window     *window
	aggregates []aggregate
	// perWindow says that one of the keys is a bound of an earlier window.
	perWindow bool
	expiry    *expiry
}

// expiry is state_ttl for a grouping of one scan's rows.
type expiry struct {
	scan scan
	ttl  int64
}

// remembered returns the rows of a group since it was last forgotten. A behind row comes at its arrival watermark.
func (e *expiry) remembered(rows []row) []row {
	turn := func(r row) int64 { return max(r[streamTime].(stamp).at, r[streamTime].(stamp).watermark) }
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(turn(b), turn(a)) })
	_, next := e.scan.read()
	for i, r := range rows {
		if turn(r)+e.ttl < next {
			return rows[:i]
		}
		next = turn(r)
	}
	return rows
}

// columns returns the three parts of the grouping's rows.
func (g *grouping) columns() (keys, bounds, aggregates []expr) {
	for i, key := range g.keys {
		keys = append(keys, cell(key.sql, key.kind, i))
	}
	if g.window != nil {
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
	}
	if len(terms) == 0 {
		return ""
	}
	return "\nGROUP BY " + strings.Join(terms, ", ")
}

func (g *grouping) eval(rows []row, t *tally) []row {
	var heads []row
	if len(g.keys) == 0 && g.window == nil {
		heads = []row{{}} // this group exists even if it is empty
	}
	members := map[string][]row{}
	for i, groups := range g.groupsOf(rows, t) {
		for _, head := range groups {
			key := head.key()
			if members[key] == nil && len(head) > 0 {
				heads = append(heads, head)
			}
			members[key] = append(members[key], rows[i])
		}
	}
	if g.expiry != nil {
		for key, group := range members {
			members[key] = g.expiry.remembered(group)
		}
		heads = keep(heads, func(head row) bool { return len(members[head.key()]) > 0 })
	}
	return each(heads, func(head row) row {
		group := members[head.key()]
		return append(head, each(g.aggregates, func(a aggregate) any { return a.eval(group) })...)
	})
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
