package over

import "stsql/internal/column"

// frames follows which rows are in one call's frame, for each run.
// What is in it can be worked out again from those rows, so there is nothing else to save.
type frames struct {
	*history
	Frame
	spans []span
	// left has the rows that the last slide has dropped, oldest first.
	left []int32
}

type span struct{ first, rows int32 }

func (f *frames) grow() { f.spans = column.Extend(f.spans, len(f.runs)) }

// slide moves the frame of a row's run on to that row, and returns the run.
func (f *frames) slide(row int32) (run int32) {
	run, f.left = f.links[row].run, f.left[:0]
	if f.Start == FirstRow {
		return run
	}
	s := &f.spans[run]
	if s.rows++; s.first == 0 {
		s.first = row
	}
	for s.first != row && f.startsTooEarly(s, row) {
		f.left = append(f.left, s.first)
		s.first, s.rows = f.links[s.first].next, s.rows-1
	}
	return run
}

func (f *frames) startsTooEarly(s *span, row int32) bool {
	switch f.Start {
	case RowsBefore:
		return int64(s.rows)-1 > f.Rows
	case FirstPeer:
		return !f.links[row].isPeer
	}
	return f.isBeforeEdge(f.rows, int(s.first), f.rows, int(row))
}

// isComplete reports whether the frame that has reached a row has all that belongs in it.
func (f *frames) isComplete(row int32) bool { return !f.WithPeers || f.endsPeers(row) }

func (f *frames) oldest(run int32) int32 {
	if int(run) >= len(f.spans) {
		return 0
	}
	return f.spans[run].first
}

func (f *frames) stateTypes() []column.Type      { return nil }
func (f *frames) save([]int32, []*column.Vector) {}
func (f *frames) reset()                         { f.spans = f.spans[:0] }
func (f *frames) bytes() int                     { return 8 * len(f.spans) }

// lag gives the value at the start of a frame of so many rows.
type lag struct {
	frames
	values *column.Vector
	picked []int32
}

func (l *lag) compute(rows []int32, out *column.Vector) []column.Fault {
	l.restore(rows, nil)
	out.AppendRows(l.values, l.picked)
	return nil
}

func (l *lag) restore(rows []int32, _ []*column.Vector) {
	l.grow()
	l.picked = column.Extend(l.picked[:0], len(rows))
	for i, row := range rows {
		if s := l.spans[l.slide(row)]; int64(s.rows) > l.Rows {
			l.picked[i] = s.first
		}
	}
}
