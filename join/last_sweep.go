package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// sweep drops the left rows that are done, the right rows that no left row from horizon on can get, and their keys.
func (l *lastJoin) sweep(horizon int64) {
	left, right := l.sides[0], l.sides[1]
	entries := l.usefulEntries(horizon)
	isKept := column.Extend(slices.Clone(right.unmatched.rows), right.rows.Rows)
	for _, e := range entries {
		isKept[e.row] = true
	}
	l.keys.Reset()
	l.keepRows(left, left.unmatched.rows)
	l.keepRows(right, isKept)
	renumbered := make([]int32, len(isKept))
	for now, before := range right.selection {
		renumbered[before] = int32(now)
	}
	l.history.entries, l.history.newest = l.history.entries[:1], l.history.newest[:0]
	for _, e := range slices.Backward(entries) {
		row := renumbered[e.row]
		l.history.add(l.keyOf[1][row], row, e.time)
	}
	l.planSweep(horizon)
}

// usefulEntries returns those that a left row from horizon on could get, the newest first.
func (l *lastJoin) usefulEntries(horizon int64) (useful []entry) {
	if horizon == operator.End {
		return nil
	}
	// Every such row can reach the entries before this time, so it wants only the last of them.
	earliest, reached := l.earliest(horizon), operator.Shift(horizon, l.sides[0].Reach)
	counts := make([]int32, l.keys.Len())
	for _, e := range slices.Backward(l.history.entries[1:]) {
		if l.trims && e.time < reached {
			if counts[e.key]++; int(counts[e.key]) > l.Count || l.isDeletion(e.row) {
				continue
			}
		}
		if e.time >= earliest {
			useful = append(useful, e)
		}
	}
	return useful
}

// keepRows drops a side's other rows and numbers the keys of these. It leaves their old numbers in the side's selection.
func (l *lastJoin) keepRows(s *side, isKept []bool) {
	s.selection = s.selection[:0]
	for row, kept := range isKept {
		if kept {
			s.selection = append(s.selection, int32(row))
		}
	}
	s.rows.Keep(s.selection)
	s.unmatched.keep(s.selection, s.time)
	l.keyOf[s.number] = append(l.keyOf[s.number][:0], l.keys.Insert(s.keys, s.rows.Rows)...)
}

// planSweep sets the next sweep for when it is paid for: by new rows, by many rows that the watermark
// has yet to pass, which happens to each only once, or by the expiry of all.
func (l *lastJoin) planSweep(horizon int64) {
	left, right := l.sides[0], l.sides[1]
	ahead, latest := left.rows.Rows, operator.Start
	for _, t := range left.times.Ints {
		latest = max(latest, t)
	}
	for _, t := range right.times.Ints {
		if latest = max(latest, t-left.Reach); t-left.Reach >= horizon {
			ahead++
		}
	}
	rows := left.rows.Rows + right.rows.Rows
	switch l.sweepRows = rows + rows/2 + 1; {
	case 3*ahead >= rows:
		l.sweepTime = latest
	case l.Unbounded:
		l.sweepTime = operator.End
	default:
		l.sweepTime = latest + left.Reach + right.Reach
	}
}
