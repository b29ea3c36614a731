package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// inTurn is a query whose rows wait for the watermark. Its last column is its event time.
type inTurn struct {
	text   func(*printer) string
	rows   func(*tally) []row
	result []field
}

func (q inTurn) sql(p *printer) string { return q.text(p) }
func (q inTurn) eval(t *tally) []row   { return q.rows(t) }
func (q inTurn) fields() []field       { return q.result }

// waitingTable puts DEDUP, OVER or a join with LAST under the other operators.
func (g *generator) waitingTable() table {
	streams := keep(g.streams, func(s *stream) bool { return s.lag != nil })
	if len(streams) < len(g.streams) {
		return g.streamTable()
	}
	build := pick(g, g.deduplicated, g.overInTime, g.withLast)
	return g.nestAs(build(g.scan(pick(g, streams...))), pick(g, subquery, commonTable, view))
}

func timeOf(r row) stamp { return r[len(r)-1].(stamp) }

func isOnTime(r row) bool { return !timeOf(r).behind() }

func (g *generator) deduplicated(read scan) inTurn {
	g.note("DEDUP")
	key, within := g.number(0, 2), g.ticks(1, 12)
	turn := func(r row) int64 { return max(timeOf(r).at, timeOf(r).watermark) }
	return inTurn{
		result: streamFields,
		text: func(p *printer) string {
			return fmt.Sprintf("SELECT %s FROM DEDUP(%s, key => %s, within => %s)", strings.Join(names(streamFields), ", "), read.from(p), streamFields[key].name, durationSQL(within))
		},
		rows: func(t *tally) []row {
			rows, since := inOrder{read}.bySplit(t), map[any]int64{}
			slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(turn(a), turn(b)) })
			return keep(rows, func(r row) bool {
				if first, seen := since[r[key]]; seen && turn(r)-first <= within {
					return false
				}
				since[r[key]] = turn(r)
				return true
			})
		},
	}
}

// overInTime puts the greatest of a key's last few values in the place of v.
func (g *generator) overInTime(read scan) inTurn {
	g.note("OVER in time")
	const value = 3
	key, preceding := g.number(0, 2), g.number(0, 3)
	g.looseLate = true
	return inTurn{
		result: streamFields,
		text: func(p *printer) string {
			return fmt.Sprintf("SELECT k, big, name, MAX(o.v) OVER (PARTITION BY %s ORDER BY ts ROWS %d PRECEDING) AS v, price, x, ts FROM %s o", streamFields[key].name, preceding, read.from(p))
		},
		rows: func(t *tally) []row {
			seen := map[any][]any{}
			return each(keep(inOrder{read}.eval(t), isOnTime), func(r row) row {
				all := append(seen[r[key]], r[value])
				seen[r[key]], r[value] = all, nil
				if frame := keep(all[max(len(all)-1-preceding, 0):], func(v any) bool { return v != nil }); len(frame) > 0 {
					r[value] = slices.MaxFunc(frame, compare)
				}
				return r
			})
		},
	}
}

// withLast takes the price from the latest rows of another stream that have the same key.
func (g *generator) withLast(left scan) inTurn {
	g.note("LAST")
	const price = 4
	right, key, count, kind := g.scan(pick(g, g.streams...)), g.number(0, 2), g.number(1, 2), pick(g, innerJoin, leftJoin)
	g.looseLate = true
	return inTurn{
		result: streamFields,
		text: func(p *printer) string {
			return fmt.Sprintf("SELECT a.k, a.big, a.name, a.v, b.price, a.x, a.ts FROM %s a %s %s b LAST %d ON a.%s = b.%[5]s", left.from(p), kind, right.from(p), count, streamFields[key].name)
		},
		rows: func(t *tally) (rows []row) {
			candidates := keep(inOrder{right}.eval(t), isOnTime)
			for _, a := range keep(left.eval(t), isOnTime) {
				found := keep(candidates, func(b row) bool { return a[key] != nil && a[key] == b[key] && timeOf(b).at <= timeOf(a).at })
				if len(found) == 0 && kind == leftJoin {
					found = []row{make(row, len(streamFields))}
				}
				for _, b := range found[max(len(found)-count, 0):] {
					rows = append(rows, slices.Concat(a[:price], b[price:price+1], a[price+1:]))
				}
			}
			return rows
		},
	}
}
