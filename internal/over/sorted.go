package over

import (
	"math"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// Input describes rows that may come in any order, and may be taken back. Numbers are their columns.
type Input struct {
	Types []column.Type
	Keys  []int
	// Sequence is the order of a key's rows. The other columns break its ties.
	Sequence []order.Key
	// Closing is one of the Keys, or -1. A key has no more changes once the watermark is past it.
	Closing int
}

// sorted keeps each key's rows in order, and knows which have changed since they were last shown.
type sorted struct {
	operator.Emitter
	Input
	forest
	keys  *state.KeyTable
	trees []tree // for each key
	// deadlines has each key whose tree has a last time.
	deadlines state.Deadlines

	changed []int32 // rows, some more than once
	touched []int32 // keys whose results may have changed
	// added has the node of each row of the last add.
	added     []int32
	walk      walk
	vectors   []*column.Vector
	selection []int32
}

type tree struct {
	root int32
	// cut is a row after which no change matters, or 0.
	cut int32
	// from and to are the first and the last row that have changed. They are 0 unless the key is touched.
	from, to int32
	// last is the time from which the key's life counts, or never.
	last int64
}

const never = math.MinInt64

func newSorted(out operator.Emitter, in Input) sorted {
	keys := state.NewKeyTable(column.Pick(nil, in.Types, in.Keys))
	return sorted{Emitter: out, Input: in, forest: newForest(in.Types, in.Sequence, out.BatchRows), keys: keys}
}

// keysOf returns the key of each row.
func (s *sorted) keysOf(b *column.Batch) []int32 {
	s.vectors = column.Pick(s.vectors, b.Columns, s.Keys)
	keys := s.keys.Insert(s.vectors, b.Rows)
	known := len(s.trees)
	s.trees = column.Resize(s.trees, s.keys.Len())
	for key := known; key < len(s.trees); key++ {
		s.trees[key] = tree{last: never}
	}
	return keys
}

// add puts the selected rows of b in their keys' trees.
func (s *sorted) add(b *column.Batch, keys, rows []int32) {
	first := s.grow(b, rows)
	s.added = column.Resize(s.added, len(rows))
	for i, row := range rows {
		key := keys[row]
		t := &s.trees[key]
		at := s.insert(&t.root, first+int32(i))
		n := &s.nodes[at]
		n.key, n.copies, s.added[i] = key, n.copies+int32(b.Weight(int(row))), at
		if s.Closing >= 0 && t.last == never {
			s.setLast(key, b.Columns[s.Closing].Ints[row])
		}
	}
	s.changed = append(s.changed, s.added...)
}

func (s *sorted) setLast(key int32, last int64) {
	if s.trees[key].last == never {
		s.deadlines.Add(state.Deadline{Last: last, ID: key})
	}
	s.trees[key].last = last
}

// touch notes that a row's key has to be shown again.
func (s *sorted) touch(row int32) {
	key := s.nodes[row].key
	if t := &s.trees[key]; t.from == 0 {
		t.from, t.to, s.touched = row, row, append(s.touched, key)
	}
}

// isCrowded reports whether enough has changed to pay for showing it before the step ends.
func (s *sorted) isCrowded() bool { return len(s.changed) >= max(s.HeldRows()/4, s.live/2) }

// settle follows the showing of the touched keys.
func (s *sorted) settle() {
	for _, row := range s.changed {
		n := &s.nodes[row]
		if n.was = n.copies; n.copies == 0 && n.key != noKey {
			s.remove(&s.trees[n.key].root, row)
		}
	}
	for _, key := range s.touched {
		s.trees[key].from = 0
	}
	s.changed, s.touched = s.changed[:0], s.touched[:0]
}

// nextExpired returns a key whose last time is before cutoff, and takes that time from it.
func (s *sorted) nextExpired(cutoff int64) (key int32, last int64, ok bool) {
	for len(s.deadlines) > 0 && s.deadlines[0].Last < cutoff {
		key = s.deadlines[0].ID
		s.deadlines.RemoveTop()
		if last, s.trees[key].last = s.trees[key].last, never; last < cutoff {
			return key, last, true
		}
		s.setLast(key, last)
	}
	return 0, 0, false
}

func (s *sorted) drop(key int32) {
	s.removeAll(s.trees[key].root)
	s.trees[key] = tree{last: never}
}

// tidy frees the rows and keys that have gone, if they are many. All must be settled.
// It returns the new number of each old row, or nil if it has done nothing.
func (s *sorted) tidy() (renumbered []int32) {
	if !s.isWasteful() {
		return nil
	}
	renumbered, s.selection = s.compact(), s.selection[:0]
	for key := range s.trees {
		t := &s.trees[key]
		if t.root, t.cut = renumbered[t.root], renumbered[t.cut]; t.root != 0 {
			s.selection = append(s.selection, int32(key))
		}
	}
	if len(s.selection) < len(s.trees) {
		s.keepKeys(s.selection)
	}
	return renumbered
}

func (s *sorted) keepKeys(kept []int32) {
	renumbered := make([]int32, len(s.trees))
	s.keys.Keep(kept)
	s.trees, s.deadlines = column.Gather(s.trees[:0], s.trees, kept), s.deadlines[:0]
	for key, t := range s.trees {
		if renumbered[kept[key]] = int32(key); t.last != never {
			s.deadlines.Add(state.Deadline{Last: t.last, ID: int32(key)})
		}
	}
	for row := 1; row < len(s.nodes); row++ {
		if n := &s.nodes[row]; n.key != noKey {
			n.key = renumbered[n.key]
		}
	}
}

// pass ends a step.
func (s *sorted) pass(watermark int64) error {
	if watermark == operator.End {
		*s = newSorted(s.Emitter, s.Input)
	} else if s.Closing < 0 {
		watermark = operator.Start // a row of any time may yet be taken back
	}
	return s.Next.Advance(watermark)
}

// Save emits each row with two more columns: its copies, and its key's last time.
func (s *sorted) Save(emit func(*column.Batch)) {
	saved := column.NewBatch(append(slices.Clone(s.Types), column.BigInt, column.BigInt))
	copies, lasts := saved.Columns[len(s.Types)], saved.Columns[len(s.Types)+1]
	for rows := range slices.Chunk(s.liveRows(nil, 0), s.BatchRows) {
		s.rows.selectRows(saved, rows)
		for _, row := range rows {
			n := &s.nodes[row]
			copies.Ints, lasts.Ints = append(copies.Ints, int64(n.copies)), append(lasts.Ints, s.trees[n.key].last)
		}
		emit(saved)
	}
}

func (s *sorted) Restore(b *column.Batch) {
	keys := s.keysOf(b)
	s.selection = column.Sequence(s.selection, 0, b.Rows)
	s.add(&column.Batch{Columns: b.Columns, Weights: b.Columns[len(s.Types)].Ints}, keys, s.selection)
	for row, last := range b.Columns[len(s.Types)+1].Ints {
		if last != never {
			s.setLast(keys[row], last)
		}
	}
	s.settle()
}

func (s *sorted) Size() stats.Size {
	const nodeBytes, treeBytes, deadlineBytes = 32, 24, 16
	if s.live == 0 {
		return stats.Size{}
	}
	return stats.Size{Rows: s.live, Bytes: s.rows.bytes() + s.keys.Bytes() + nodeBytes*len(s.nodes) + treeBytes*len(s.trees) + deadlineBytes*len(s.deadlines)}
}

func (s *sorted) Due() int64 {
	if len(s.deadlines) == 0 {
		return operator.End
	}
	return s.deadlines[0].Last + 1
}
