package order

import (
	"slices"
	"unsafe"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// compact keeps only the held rows that wait.
func (r *resequence) compact() {
	rows := r.waiting.rows()
	keys := column.Gather(nil, r.waiting.keyOf, rows)
	r.held.Keep(rows)
	r.waiting.reset()
	r.waiting.grow(len(rows))
	for _, key := range keys {
		r.sequences[key].queue = emptyQueue
	}
	for row, key := range keys {
		r.wait(key, int32(row))
	}
}

// sweep forgets the keys whose last row is before cutoff, unless they have rows that wait.
func (r *resequence) sweep(cutoff int64) {
	var kept []int32
	latest, renumbered := operator.Start, make([]int32, len(r.sequences))
	for key, s := range r.sequences {
		if s.queue != emptyQueue {
			s.latest = max(s.latest, s.latest+r.Timeout-r.TTL)
		} else if s.latest < cutoff {
			continue
		}
		renumbered[key], kept, latest = int32(len(kept)), append(kept, int32(key)), max(latest, s.latest)
	}
	if r.sweeper.Swept(len(kept), latest); len(kept) == len(r.sequences) {
		return
	}
	r.keys.Keep(kept)
	r.sequences = column.Gather(r.sequences[:0], r.sequences, kept)
	for row, key := range r.waiting.keyOf {
		if key != none {
			r.waiting.keyOf[row] = renumbered[key]
		}
	}
	r.compact()
}

// Save gives the input's columns and then a sequence's passed, reached and latest: first for each row
// that waits, and then for each key that has none, with NULL in all the input's other columns.
func (r *resequence) Save(emit func(*column.Batch)) {
	out := column.NewBatch(append(slices.Clip(r.Input), column.BigInt, column.BigInt, column.BigInt))
	finish := func(keys []int32) {
		added := out.Columns[len(r.Input):]
		for _, key := range keys {
			s := r.sequences[key]
			added[0].Ints, added[1].Ints, added[2].Ints = append(added[0].Ints, s.passed), append(added[1].Ints, s.reached), append(added[2].Ints, s.latest)
		}
		out.Rows = len(keys)
		emit(out)
		out.Reset()
	}
	for rows := range slices.Chunk(r.waiting.rows(), r.BatchRows) {
		for i, v := range r.held.Columns {
			out.Columns[i].AppendRows(v, rows)
		}
		finish(column.Gather(nil, r.waiting.keyOf, rows))
	}
	others := slices.DeleteFunc(column.Sequence(nil, 0, r.keys.Len()), func(key int32) bool { return r.sequences[key].queue != emptyQueue })
	for keys := range slices.Chunk(others, r.BatchRows) {
		for i, v := range out.Columns[:len(r.Input)] {
			if i < r.Keys {
				v.AppendRows(r.keys.Keys.Columns[i], keys)
			} else {
				v.AppendNulls(len(keys))
			}
		}
		finish(keys)
	}
}

func (r *resequence) Restore(b *column.Batch) {
	keys, start := r.hold(b)
	added := b.Columns[len(r.Input):]
	for i, key := range keys {
		s := &r.sequences[key]
		s.passed, s.reached, s.latest = added[0].Ints[i], added[1].Ints[i], added[2].Ints[i]
		if !b.Columns[r.Seq].IsNull(i) {
			r.wait(key, start+int32(i))
		}
	}
	if r.waiting.len() == 0 {
		r.compact()
	}
}

func (r *resequence) Size() stats.Size {
	return stats.Size{
		Rows:  r.keys.Len() + r.waiting.len(),
		Bytes: r.keys.Bytes() + len(r.sequences)*int(unsafe.Sizeof(sequence{})) + r.held.Bytes() + r.waiting.bytes(),
	}
}
