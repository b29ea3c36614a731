package join

import (
	"slices"

	"stsql/internal/column"
)

// picking is the buffers with which left rows pick their partners.
type picking struct {
	searches []search
	// owners has the search of each of the join's candidates.
	owners []int32
	alone  []int32
}

// search is one left row's way back through the history of its key.
type search struct {
	earliest int64
	row      int32
	next     int32 // the entry to try, or 0
	found    int
}

// pick emits the results of left rows whose partners are all in the history.
func (l *lastJoin) pick(rows []int32) error {
	left := l.sides[0]
	l.searches, l.alone = l.searches[:0], l.alone[:0]
	for _, row := range rows {
		t := left.time(int(row))
		l.searches = append(l.searches, search{earliest: l.earliest(t), row: row, next: l.history.latest(l.keyOf[0][row], t+left.Reach)})
	}
	// Conditions are tested for many pairs at once, so a row that they turn down tries twice as many in the next round.
	for stride := l.Count; len(l.searches) > 0; stride = min(2*stride, max(l.BatchRows, l.Count)) {
		if err := l.tryNext(stride); err != nil {
			return err
		}
		l.endSearches()
	}
	if left.tally.missed += int64(len(l.alone)); !left.KeepsUnmatched {
		return nil
	}
	return left.emitAlone(l.alone, +1)
}

// tryNext takes each search so many entries further.
func (l *lastJoin) tryNext(stride int) error {
	for i := range l.searches {
		s := &l.searches[i]
		for tried := 0; tried < stride && s.next != 0 && s.found < l.Count; tried++ {
			e := &l.history.entries[s.next]
			if e.time < s.earliest || l.isDeletion(e.row) {
				s.next = 0
				break
			}
			l.pairs[0], l.pairs[1], l.owners = append(l.pairs[0], s.row), append(l.pairs[1], e.row), append(l.owners, int32(i))
			if s.next = e.older; l.Versions != nil {
				s.next = 0
			}
			if len(l.owners) == l.BatchRows {
				if err := l.emitCandidates(); err != nil {
					return err
				}
			}
		}
	}
	return l.emitCandidates()
}

// endSearches drops the searches that are over, and notes the rows that have found nothing.
func (l *lastJoin) endSearches() {
	going := l.searches[:0]
	for _, s := range l.searches {
		if s.next != 0 && s.found < l.Count {
			going = append(going, s)
		} else if s.found == 0 {
			l.alone = append(l.alone, s.row)
		}
	}
	l.searches = going
}

// emitCandidates emits those that meet the conditions, as long as their left row wants more.
func (l *lastJoin) emitCandidates() error {
	if len(l.owners) == 0 {
		return nil
	}
	defer func() { l.pairs[0], l.pairs[1], l.owners = l.pairs[0][:0], l.pairs[1][:0], l.owners[:0] }()
	if l.predicate == nil {
		for _, owner := range l.owners {
			l.searches[owner].found++
		}
		return l.emit(l.pairs, +1)
	}
	tested := l.tested.fill(l.sides, l.pairs)
	passed, faults := l.predicate.Select(tested)
	l.kept = l.kept[:0]
	for _, pair := range passed {
		if s := &l.searches[l.owners[pair]]; s.found < l.Count {
			s.found, l.kept = s.found+1, append(l.kept, pair)
		}
	}
	if _, err := l.Reject(tested, slices.DeleteFunc(faults, l.isBeyondLast)); err != nil {
		return err
	}
	l.keepPairs(l.kept)
	return l.emit(l.pairs, +1)
}

// isBeyondLast reports whether a candidate that failed was tried only for the sake of speed:
// its left row had all its partners before it.
func (l *lastJoin) isBeyondLast(fault column.Fault) bool {
	owner := l.owners[fault.Row]
	next, _ := slices.BinarySearch(l.kept, int32(fault.Row))
	return l.searches[owner].found == l.Count && (next == len(l.kept) || l.owners[l.kept[next]] != owner)
}
