package group

import (
	"slices"
	"unsafe"

	"stsql/internal/column"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// counts is what count windows remember. It only grows, until what is live is copied.
type counts struct {
	keys    *state.KeyTable
	tallies []tally // for each key
	timers  state.Deadlines

	// held has live rows among others, and next each one's successor in its key.
	held *column.Batch
	next []int32
	live int

	accumulators accumulators
	groups       int32
	// compacted is the size after the last copy.
	compacted stats.Size
}

// tally is how far a key has come since it was last forgotten.
type tally struct {
	// counted is the rows since its last window, and rows those in its next, of which the first had its turn at start.
	counted, rows, start int64
	// wave is the one in which its last window closed.
	wave int64
	// first and last are the ends of the chain of its live rows.
	first, last, group int32
	hasTimer           bool
}

func (t *tally) isOpen() bool { return t.counted > 0 || t.rows > 0 }

func (c *counter) clear() {
	c.counts = counts{keys: state.NewKeyTable(c.Input[:c.Keys]), held: column.NewBatch(c.Input), accumulators: newAccumulators(c.shape)}
}

// hold adds the rows of b to the held ones, and returns their keys and the number of the first.
func (c *counter) hold(b *column.Batch) (keys []int32, start int32) {
	keys, start = c.keys.Insert(b.Columns[:c.Keys], b.Rows), int32(c.held.Rows)
	c.held.Append(b)
	c.tallies, c.next = column.Extend(c.tallies, c.keys.Len()), column.Extend(c.next, c.held.Rows)
	return keys, start
}

// link makes a row the last of its key.
func (c *counter) link(key, row int32) {
	switch t := &c.tallies[key]; {
	case !t.isOpen():
		t.first, t.last, t.group = row, row, c.groups
		c.groups++
		c.live++
	case c.overlaps():
		c.next[t.last], t.last = row, row
		c.live++
	default:
		t.first, t.last = row, row
	}
}

// setTimer gives an open key a timer, unless it has one. That can only be too early, and is put right when it is reached.
func (c *counter) setTimer(key int32) {
	if t := &c.tallies[key]; c.hasTimers() && !t.hasTimer && t.isOpen() {
		t.hasTimer = true
		c.timers.Add(state.Deadline{Last: c.deadline(t), ID: key})
	}
}

func (c *counter) forget(t *tally) {
	if c.overlaps() {
		c.live -= int(t.rows)
	} else {
		c.live--
	}
	t.counted, t.rows = 0, 0
}

// tallyColumns is how many columns of a saved row come from its key's tally.
const tallyColumns = 3

// Save gives each live row, in its key's order, with the key's counted, rows and start. If windows
// do not overlap, that is only the key's last row, so the partial results of its window follow.
func (c *counter) Save(emit func(*column.Batch)) { c.save(c.counts, emit) }

func (c *counter) save(from counts, emit func(*column.Batch)) {
	types := append(slices.Clip(c.Input), column.BigInt, column.BigInt, column.BigInt)
	if !c.overlaps() {
		types = append(types, c.shape.NewPartials().Types()...)
	}
	out := column.NewBatch(types)
	added := out.Columns[len(c.Input):]
	var rows, groups []int32
	flush := func() {
		for i, v := range from.held.Columns {
			out.Columns[i].AppendRows(v, rows)
		}
		if !c.overlaps() {
			from.accumulators.grow(int(from.groups))
			from.accumulators.export(groups, &column.Batch{Columns: added[tallyColumns:]}, c.shape)
		}
		out.Rows, rows, groups = len(rows), rows[:0], groups[:0]
		emit(out)
		out.Reset()
	}
	for _, t := range from.tallies {
		for row, more := t.first, t.isOpen(); more; row, more = from.next[row], row != t.last {
			added[0].Ints, added[1].Ints, added[2].Ints = append(added[0].Ints, t.counted), append(added[1].Ints, t.rows), append(added[2].Ints, t.start)
			if rows, groups = append(rows, row), append(groups, t.group); len(rows) == c.BatchRows {
				flush()
			}
		}
	}
	if len(rows) > 0 {
		flush()
	}
}

func (c *counter) Restore(b *column.Batch) {
	keys, start := c.hold(b)
	added := b.Columns[len(c.Input):]
	var groups []int32
	for i, key := range keys {
		row, t := start+int32(i), &c.tallies[key]
		c.link(key, row)
		t.counted, t.rows, t.start = added[0].Ints[i], added[1].Ints[i], added[2].Ints[i]
		if c.setTimer(key); c.overlaps() {
			c.changes.add(row, t.group, 1)
		} else {
			groups = append(groups, t.group)
		}
	}
	if c.applyChanges(); !c.overlaps() {
		c.accumulators.grow(int(c.groups))
		c.accumulators.merge(groups, &column.Batch{Columns: added[tallyColumns:]}, c.shape)
	}
}

// compact frees the rows, the groups and the keys that are no longer needed.
func (c *counter) compact() {
	old := c.counts
	c.clear()
	c.save(old, c.Restore)
	c.compacted = c.Size()
}

func (c *counter) Size() stats.Size {
	if c.held.Rows == 0 {
		return stats.Size{}
	}
	bytes := c.keys.Bytes() + len(c.tallies)*int(unsafe.Sizeof(tally{})) + len(c.timers)*int(unsafe.Sizeof(state.Deadline{}))
	return stats.Size{Rows: c.live, Bytes: bytes + c.held.Bytes() + 4*len(c.next) + c.accumulators.bytes()}
}
