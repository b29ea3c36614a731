package oracle

import (
	"cmp"
	"fmt"
	"slices"
)

// lastJoin gives each left row its latest partners. Its right side is in order.
type lastJoin struct {
	*join
	count int
}

func (j lastJoin) from(p *printer) string { return j.spelled(p, fmt.Sprintf(" LAST %d", j.count)) }

func (j lastJoin) eval(t *tally) []row {
	right, on := j.right.onTime(t), and(j.on...)
	return j.withPartners(t, func(a row, at int64) []row {
		found := keep(right, func(b row) bool {
			apart := j.right.time.eval(b).(stamp).at - at
			inReach := j.boundless && apart <= 0 || !j.boundless && -j.before <= apart && apart <= j.after
			return inReach && on.holds(slices.Concat(a, b))
		})
		return found[max(len(found)-j.count, 0):]
	})
}

func (s side) onTime(t *tally) []row { return onTimeRows(s.source.eval(t), s.time, t) }

// withPartners joins each left row that is on time to the right rows that are picked for it.
func (j *join) withPartners(t *tally, partners func(left row, at int64) []row) (rows []row) {
	for _, a := range j.left.onTime(t) {
		found := partners(a, j.left.time.eval(a).(stamp).at)
		if len(found) == 0 && j.kind.keepsLeft() {
			found = []row{make(row, j.right.width)}
		}
		for _, b := range found {
			rows = append(rows, slices.Concat(a, b))
		}
	}
	return rows
}

// asOfJoin gives each left row the version at its time. The first of its conditions equates the table's key.
type asOfJoin struct {
	*join
	table scan
}

func (j asOfJoin) from(p *printer) string {
	return fmt.Sprintf("%s\n%s %s FOR SYSTEM_TIME AS OF %s AS %s ON %s",
		j.left.source.from(p), j.kind, j.table.from(p), j.left.time.sql, j.right.source.(aliased).alias, listSQL(j.on, " AND "))
}

func (j asOfJoin) eval(t *tally) []row {
	history, on := j.history(t), and(j.on...)
	return j.withPartners(t, func(a row, at int64) []row {
		var current *tableVersion
		for _, v := range history {
			switch {
			case v.since > at || !j.on[0].holds(slices.Concat(a, v.values)):
			case !v.deletes:
				current = &v
			case current != nil && current.written < v.written:
				current = nil
			}
		}
		if current == nil || !on.holds(slices.Concat(a, current.values)) {
			return nil
		}
		return []row{current.values}
	})
}

type tableVersion struct {
	values  row
	since   int64
	written int
	deletes bool
}

// history returns the changes that are not late, in the order in which they take effect.
func (j asOfJoin) history(t *tally) (versions []tableVersion) {
	records, hasRow := j.table.stream.rowRecords(), map[any]bool{}
	for i, r := range j.table.eval(t) {
		time, deletes := r[streamTime].(stamp), records[i].deletes
		switch {
		case deletes && hasRow[r[0]]:
			versions = append(versions, tableVersion{r, time.watermark + *j.table.lag + 1, i, true})
		case deletes:
		case time.behind():
			t.lateInJoins++
		default:
			versions = append(versions, tableVersion{r, time.at, i, false})
		}
		hasRow[r[0]] = !deletes
	}
	slices.SortStableFunc(versions, func(a, b tableVersion) int { return cmp.Compare(a.since, b.since) })
	return versions
}
