package group

import (
	"container/heap"
	"slices"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/operator"
)

// CountSpec describes count windows. The input starts with the keys, and has each key's rows in turn.
// The output has the Carried columns of a window's last row, its start, end and time, and the results.
type CountSpec struct {
	Input     []column.Type
	Keys      int
	Carried   []int
	Functions []aggregate.Function
	// Args are columns, or -1 for COUNT(*). Turn is the column of the rows' times, or -1 if none is needed.
	Args []int
	Turn int
	// A window ends at every Slide-th row of a key, and has its last Length rows.
	Slide, Length int64
	// Timeout closes a window that long after its first row. TTL closes it, and forgets the key, once
	// more than that has passed since the key's last row. At least one is 0.
	Timeout, TTL int64
}

// overlaps reports whether a row can be in several windows. A key then has one group, from which rows are
// taken back. Otherwise each window has a new group, and only its last row is kept.
func (s CountSpec) overlaps() bool { return s.Length > s.Slide }

func (s CountSpec) hasTimers() bool { return s.Timeout > 0 || s.TTL > 0 }

// counter lists changes to groups and the windows that close, and then works on all at once.
// An accumulator has only a group's latest result, so that is done before a closed window's group changes.
type counter struct {
	operator.Emitter
	CountSpec
	shape Spec
	counts

	// changes are still to be made, and leaving ones after the closed windows have been emitted.
	changes, leaving changeList
	// closed has the groups of the closed windows, and lastRows their last rows. Their bounds are in out.
	closed, lastRows []int32
	// wave counts the times that closed windows have been emitted, from 1.
	wave int64
	out  *column.Batch
	args []*column.Vector
}

type changeList struct {
	rows, groups []int32
	weights      []int64
}

func (l *changeList) add(row, group int32, weight int64) {
	l.rows, l.groups, l.weights = append(l.rows, row), append(l.groups, group), append(l.weights, weight)
}

// NewCountWindows returns the operator that aggregates so many rows of a key at a time. It is also an operator.Holder.
func NewCountWindows(out operator.Emitter, spec CountSpec) operator.Stateful {
	c := &counter{Emitter: out, CountSpec: spec, shape: Spec{Functions: spec.Functions, Retracts: spec.overlaps()}, wave: 1}
	carried := column.Pick(nil, spec.Input, spec.Carried)
	c.out = column.NewBatch(slices.Concat(carried, []column.Type{column.Timestamp, column.Timestamp, column.Timestamp}, c.shape.ResultTypes()))
	c.args = column.NewBatch(spec.Input).Columns
	c.clear()
	return c
}

func (c *counter) turn(row int32) int64 {
	if c.Turn < 0 {
		return 0
	}
	return c.held.Columns[c.Turn].Ints[row]
}

// deadline returns the time at which a key's tally expires.
func (c *counter) deadline(t *tally) int64 {
	switch {
	case c.Timeout > 0:
		return t.start + c.Timeout
	case c.TTL > 0:
		return c.turn(t.last) + c.TTL + 1
	}
	return operator.End
}

func (c *counter) Push(b *column.Batch) error {
	keys, start := c.hold(b)
	for i, key := range keys {
		row, t := start+int32(i), &c.tallies[key]
		if t.wave == c.wave && c.overlaps() || len(c.closed) >= c.BatchRows-1 {
			if err := c.flush(); err != nil {
				return err
			}
		}
		if t.isOpen() && c.deadline(t) <= c.turn(row) {
			if c.expire(t); len(c.closed) == c.BatchRows {
				if err := c.flush(); err != nil {
					return err
				}
			}
		}
		c.link(key, row)
		if t.counted++; t.counted > c.Slide-c.Length {
			c.include(t, row)
		}
		if t.counted == c.Slide {
			c.close(t, c.turn(row)+1)
			c.slide(t)
		}
		c.setTimer(key)
	}
	return c.settle()
}

// include adds a key's last row to its window.
func (c *counter) include(t *tally, row int32) {
	if t.rows++; t.rows == 1 {
		t.start = c.turn(row)
	}
	c.changes.add(row, t.group, 1)
}

// close lists a key's window to be emitted.
func (c *counter) close(t *tally, end int64) {
	c.closed, c.lastRows, t.wave = append(c.closed, t.group), append(c.lastRows, t.last), c.wave
	bounds := c.out.Columns[len(c.Carried):]
	bounds[0].Ints, bounds[1].Ints, bounds[2].Ints = append(bounds[0].Ints, t.start), append(bounds[1].Ints, end), append(bounds[2].Ints, end-1)
}

// slide leaves a key with the rows that are also in its next window.
func (c *counter) slide(t *tally) {
	if !c.overlaps() {
		c.forget(t)
		return
	}
	for ; t.rows > c.Length-c.Slide; t.rows-- {
		c.leaving.add(t.first, t.group, -1)
		t.first = c.next[t.first]
		c.live--
	}
	t.counted, t.start = 0, c.turn(t.first)
}

// expire closes a part-filled window, if it has rows that have not been shown, and forgets the key.
func (c *counter) expire(t *tally) {
	if t.counted > 0 && t.rows > 0 {
		end := c.turn(t.last) + 1
		if c.hasTimers() {
			end = c.deadline(t)
		}
		c.close(t, end)
	}
	c.forget(t)
}

func (c *counter) applyChanges() {
	changes := &c.changes
	if len(changes.rows) == 0 {
		return
	}
	c.accumulators.grow(int(c.groups))
	for i, a := range c.accumulators {
		var arg *column.Vector
		if from := c.Args[i]; from >= 0 {
			arg = c.args[from]
			arg.Reset()
			arg.AppendRows(c.held.Columns[from], changes.rows)
		}
		a.Update(changes.groups, arg, changes.weights)
	}
	changes.rows, changes.groups, changes.weights = changes.rows[:0], changes.groups[:0], changes.weights[:0]
}

// flush emits the closed windows.
func (c *counter) flush() error {
	c.applyChanges()
	c.changes, c.leaving = c.leaving, c.changes
	if c.wave++; len(c.closed) == 0 {
		return nil
	}
	defer c.out.Reset()
	for i, from := range c.Carried {
		c.out.Columns[i].AppendRows(c.held.Columns[from], c.lastRows)
	}
	faults := c.accumulators.finish(c.closed, c.out.Columns[len(c.out.Columns)-len(c.Functions):])
	c.out.Rows, c.closed, c.lastRows = len(c.closed), c.closed[:0], c.lastRows[:0]
	return c.Emit(c.out, faults)
}

// settle does all that has been listed.
func (c *counter) settle() error {
	if err := c.flush(); err != nil {
		return err
	}
	c.applyChanges()
	// A copy is paid for by growth since the last one, or by the rows that have gone.
	if size := c.Size(); c.held.Rows > c.live && (size.Bytes >= 2*c.compacted.Bytes || 4*size.Rows <= c.compacted.Rows) {
		c.compact()
	}
	return nil
}

func (c *counter) Advance(watermark int64) error {
	for key := int32(0); watermark == operator.End && int(key) < len(c.tallies); key++ {
		if err := c.expireBy(key, watermark); err != nil {
			return err
		}
	}
	for len(c.timers) > 0 && c.timers[0].Last <= watermark {
		key := c.timers[0].ID
		if err := c.expireBy(key, watermark); err != nil {
			return err
		}
		if t := &c.tallies[key]; t.isOpen() {
			c.timers[0].Last = c.deadline(t)
			heap.Fix(&c.timers, 0)
		} else {
			t.hasTimer = false
			c.timers.RemoveTop()
		}
	}
	if err := c.settle(); err != nil {
		return err
	}
	return c.Next.Advance(watermark)
}

func (c *counter) expireBy(key int32, watermark int64) error {
	if t := &c.tallies[key]; t.isOpen() && c.deadline(t) <= watermark {
		if c.expire(t); len(c.closed) == c.BatchRows {
			return c.flush()
		}
	}
	return nil
}

func (c *counter) Due() int64 {
	if len(c.timers) == 0 {
		return operator.End
	}
	return c.timers[0].Last
}
