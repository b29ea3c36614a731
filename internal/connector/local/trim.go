package local

import (
	"cmp"
	"math"
	"slices"

	"stsql/internal/clock"
)

// always is a time before which no row was stored.
const always = math.MinInt64

// limits says which rows a stream may drop. A limit of 0 is none.
type limits struct {
	age  int64 // in microseconds
	rows int64
}

// since returns the time before which rows have expired.
func (l limits) since(head streamHead, c clock.Clock) int64 {
	if l.age == 0 {
		return head.Expired
	}
	return max(head.Expired, c.Now().UnixMicro()-l.age)
}

// isFull ends a segment while it is a small share of what the limits keep, since it can only go whole.
func (l limits) isFull(s segment, now int64) bool {
	const shares = 4
	return s.Bytes >= segmentBytes || l.age > 0 && now-s.Oldest > l.age/shares || l.rows > 0 && s.End-s.Start > l.rows/shares
}

// trim drafts the removal of the segments that are past the limits, and of ended splits with none left.
func (t *streamTurn) trim() {
	if t.limits == (limits{}) && t.head.Expired == always {
		return
	}
	s := t.stream
	since, commit := t.limits.since(t.head, s.clock), t.firstCommitKept()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, l := range s.logs {
		gone := 0
		for gone < len(l.segments) && (l.segments[gone].Newest < since || l.segments[gone].LastCommit < commit) {
			gone++
		}
		if gone > 0 {
			needed := s.firstNeeded(l)
			for gone > 0 && l.segments[gone-1].End > needed {
				gone--
			}
			t.dropSegments(l, gone)
		}
		if l.state.Ended && gone == len(l.segments) {
			t.draft(l).gone = true
		}
	}
}

func (t *streamTurn) dropSegments(l *log, count int) {
	if count == 0 {
		return
	}
	d := t.draft(l)
	for i := range count {
		l.segments[i].leaving = true
	}
	_, later := markAt(l.marks, l.segments[count-1].End)
	d.goneSegments, d.goneMarks = count, max(len(l.marks)-len(later)-1, 0) // the last one still holds
}

// firstCommitKept returns a commit from which on the stream has got at least as many rows as it is to keep.
func (t *streamTurn) firstCommitKept() int64 {
	if t.limits.rows == 0 {
		return 0
	}
	var all []segment
	for _, l := range t.logs {
		all = append(all, l.segments...)
		if d := t.draftOf[l]; d != nil && d.continues() {
			all = append(all[:len(all)-1], d.grown...)
		} else if d != nil {
			all = append(all, d.grown...)
		}
	}
	slices.SortFunc(all, func(a, b segment) int { return cmp.Compare(b.FirstCommit, a.FirstCommit) })
	var rows int64
	for _, s := range all {
		if rows += s.End - s.Start; rows >= t.limits.rows {
			return s.FirstCommit
		}
	}
	return 0
}

// firstNeeded returns the first row of a split that a scan, a tracked reader or its appender has a use for.
func (s *Stream) firstNeeded(l *log) int64 {
	needed := l.state.End
	if l.claimed > needed {
		needed--
	}
	for c := range l.cursors {
		needed = min(needed, c.next)
	}
	for listing := range s.listings {
		needed = min(needed, listing.firstNeeded(l))
	}
	for _, saved := range s.tracked {
		if place, wanted := saved.placeIn(l); wanted {
			needed = min(needed, place.Row)
		}
	}
	return needed
}

// Track implements connector.Tracker. The rows that a reader has yet to read outlast the stream's limits.
func (s *Stream) Track(reader string, saved []byte) {
	var place savedStream
	if saved != nil && parseSaved(s.name, saved, &place) != nil {
		place = savedStream{} // it needs every row, and List reports the error
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.tracked[reader] = place; saved == nil {
		delete(s.tracked, reader)
	}
}
