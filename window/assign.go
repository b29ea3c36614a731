// Package window aggregates rows into tumbling, hopping and cumulating windows of event time.
// It is not part of stsql's public API.
//
// Windows are numbered. A row counts in a range of them, from the first that ends after both its
// time and its arrival watermark less the allowed lateness, to the last that starts at or before
// its time. The rows of one range form a pane, so a row updates one partial result however many
// windows it is in.
package window

import (
	"math/bits"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Series is numbered windows whose starts and ends never go back: a calendar.Grid or a calendar.Cumulation.
type Series interface {
	Start(k int64) int64
	End(k int64) int64
	// First is the first window that ends after an instant, and Last the last that starts at or before it.
	First(instant int64) int64
	Last(instant int64) int64
	Overlaps() bool
	// Beyond returns a number after k. An instant whose first window lies between the two is in all from there up to that number.
	Beyond(k int64) int64
}

// stretch is the times from start up to end, which are all in the windows of a span.
type stretch struct {
	start, end int64
	span
}

type assign struct {
	operator.Emitter
	grid          Series
	lateness      int64
	time, arrival int
	late          *stats.Late

	// recent has the stretches that rows were last in, by some bits of their times. Rows that are
	// out of order go back and forth between a few, and working one out takes many divisions.
	recent [256]stretch
	shift  int

	first, last *column.Vector
	view        column.Batch
	rows        []int32
}

// NewAssign returns the operator that adds two columns to each row: its first and its last window.
// It drops rows that are in none. Time and arrival are columns of its input; arrival is -1 if
// the input has no watermark. A window takes rows until lateness after its end.
func NewAssign(out operator.Emitter, grid Series, lateness int64, time, arrival int, late *stats.Late) operator.Operator {
	return &assign{
		Emitter: out, grid: grid, lateness: lateness, time: time, arrival: arrival, late: late,
		shift: max(bits.Len64(uint64(grid.End(1)-grid.End(0)))-5, 0), // about 24 places for each slide
		first: column.NewVector(column.BigInt), last: column.NewVector(column.BigInt),
	}
}

func (a *assign) Push(b *column.Batch) error {
	times := b.Columns[a.time].Ints
	arrivals := times
	if a.arrival >= 0 {
		arrivals = b.Columns[a.arrival].Ints
	}
	a.first.Resize(b.Rows)
	a.last.Resize(b.Rows)
	dropped := 0
	for row := 0; row < b.Rows; row++ {
		if row += a.assignKnown(times[row:], arrivals[row:], a.first.Ints[row:], a.last.Ints[row:]); row == b.Rows {
			break
		}
		t := times[row]
		s := a.stretchOf(t)
		first := s.first
		if t+a.lateness < arrivals[row] && first <= s.last {
			closed := arrivals[row] - a.lateness
			if first = a.grid.First(closed); first > s.first && b.Weight(row) > 0 {
				a.late.Add(b, row, closed-t)
			}
		}
		if a.first.Ints[row], a.last.Ints[row] = first, s.last; first > s.last {
			dropped++
		}
	}
	a.view.View(b, nil)
	a.view.Columns = append(append(a.view.Columns, b.Columns...), a.first, a.last)
	if dropped == 0 {
		return a.Emit(&a.view, nil)
	}
	a.rows = slices.DeleteFunc(column.Sequence(a.rows, 0, b.Rows), func(row int32) bool { return a.first.Ints[row] > a.last.Ints[row] })
	return a.EmitRows(&a.view, a.rows, nil)
}

// assignKnown takes the first rows, as long as they are on time and in a recent stretch that has windows, and returns their number.
func (a *assign) assignKnown(times, arrivals, firsts, lasts []int64) int {
	arrivals, firsts, lasts = arrivals[:len(times)], firsts[:len(times)], lasts[:len(times)]
	shift, lateness := a.shift&63, a.lateness
	for row, t := range times {
		s := &a.recent[uint8(t>>shift)]
		if t < s.start || t >= s.end || t+lateness < arrivals[row] || s.first > s.last {
			return row
		}
		firsts[row], lasts[row] = s.first, s.last
	}
	return len(times)
}

func (a *assign) stretchOf(t int64) *stretch {
	s := &a.recent[uint8(t>>a.shift)]
	if t < s.start || t >= s.end {
		s.span = span{a.grid.First(t), a.grid.Last(t)}
		s.start = max(a.grid.End(s.first-1), a.grid.Start(s.last))
		s.end = min(a.grid.End(s.first), a.grid.Start(s.last+1))
	}
	return s
}
