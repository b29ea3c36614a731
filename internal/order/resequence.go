package order

import (
	"slices"
	"sync/atomic"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// ResequenceSpec describes RESEQUENCE. The input starts with the keys, and has each key's rows in turn. The output has two
// more columns: the numbers skipped just before the row, and the greatest Place among the key's rows so far.
type ResequenceSpec struct {
	Input, Output []column.Type
	Keys          int
	// Seq, Turn and Place are columns. The last two may be -1.
	Seq, Turn, Place int
	// First is not negative.
	First int64
	// Timeout is how long a row waits, and TTL how long a key is remembered after its last row. Either may be 0, for ever.
	Timeout, TTL int64
	// Dropped counts the repeats and the passed numbers.
	Dropped *atomic.Int64
}

type resequence struct {
	operator.Emitter
	ResequenceSpec
	keys      *state.KeyTable
	sequences []sequence
	sweeper   state.Sweeper
	// held has the rows that wait, among some that have left.
	held    *column.Batch
	waiting waiting

	// due is the held rows that are to be emitted, with their further columns.
	due           []int32
	gaps, reached []int64
	out           *column.Batch
}

// sequence is how far one key has come.
type sequence struct {
	// passed is the last number that was emitted or given up, and latest the turn of the last row that came.
	passed, reached, latest int64
	queue
}

// NewResequence returns the operator that puts each key's rows in the order of their numbers.
func NewResequence(out operator.Emitter, spec ResequenceSpec) operator.Stateful {
	r := &resequence{Emitter: out, ResequenceSpec: spec, out: column.NewBatch(spec.Output)}
	r.clear()
	return r
}

func (r *resequence) clear() {
	r.keys, r.sequences, r.held, r.waiting = state.NewKeyTable(r.Input[:r.Keys]), nil, column.NewBatch(r.Input), waiting{}
	r.waiting.reset()
}

func (r *resequence) newSequence() sequence {
	return sequence{passed: r.First - 1, reached: operator.Start, latest: unseen, queue: emptyQueue}
}

// hold adds all rows of b to the held ones, and returns their keys and the number of the first.
func (r *resequence) hold(b *column.Batch) (keys []int32, start int32) {
	keys, start = r.keys.Insert(b.Columns[:r.Keys], b.Rows), int32(r.held.Rows)
	for len(r.sequences) < r.keys.Len() {
		r.sequences = append(r.sequences, r.newSequence())
	}
	r.held.Append(b)
	r.waiting.grow(r.held.Rows)
	return keys, start
}

// value returns a column of a held row, or 0 if there is none.
func (r *resequence) value(column int, row int32) int64 {
	if column < 0 || r.held.Columns[column].IsNull(int(row)) {
		return 0
	}
	return r.held.Columns[column].Ints[row]
}

func (r *resequence) wait(key, row int32) bool {
	return r.waiting.add(&r.sequences[key].queue, key, row, r.value(r.Seq, row), r.value(r.Turn, row))
}

func (r *resequence) Push(b *column.Batch) error {
	keys, start := r.hold(b)
	var dropped int64
	for i, key := range keys {
		row, s := start+int32(i), &r.sequences[key]
		turn := r.value(r.Turn, row)
		if r.giveUp(s, turn); r.TTL > 0 && s.queue == emptyQueue && s.latest < turn-r.TTL {
			*s = r.newSequence()
		}
		s.latest = turn
		switch seq := r.value(r.Seq, row); {
		case seq <= s.passed:
			dropped++
		case seq-1 == s.passed:
			r.release(s, row, seq)
			r.releaseRun(s)
		case !r.wait(key, row):
			dropped++
		}
	}
	r.Dropped.Add(dropped)
	return r.flush()
}

func (r *resequence) release(s *sequence, row int32, seq int64) {
	s.reached = max(s.reached, r.value(r.Place, row))
	r.due, r.gaps, r.reached = append(r.due, row), append(r.gaps, seq-1-s.passed), append(r.reached, s.reached)
	s.passed = seq
}

// releaseRun releases the rows that no missing number is before.
func (r *resequence) releaseRun(s *sequence) {
	for s.queue != emptyQueue && r.waiting.lowest(s.queue)-1 == s.passed {
		r.release(s, r.waiting.take(&s.queue), s.passed+1)
	}
}

// isOverdue reports whether a row that took its turn at one time has waited long enough at another.
func (r *resequence) isOverdue(turn, now int64) bool {
	return now == operator.End || r.Timeout > 0 && turn+r.Timeout <= now
}

// giveUp passes over the missing numbers that a row has waited for long enough.
func (r *resequence) giveUp(s *sequence, now int64) {
	for s.queue != emptyQueue && r.isOverdue(r.waiting.earliest(s.queue), now) {
		seq := r.waiting.lowest(s.queue)
		r.release(s, r.waiting.take(&s.queue), seq)
		r.releaseRun(s)
	}
}

// flush emits the rows that are due, and then frees them if they are the greater part.
func (r *resequence) flush() error {
	gaps, reached := r.gaps, r.reached
	for rows := range slices.Chunk(r.due, r.BatchRows) {
		r.out.Reset()
		for i, v := range r.held.Columns {
			r.out.Columns[i].AppendRows(v, rows)
		}
		added := r.out.Columns[len(r.Input):]
		added[0].Ints, added[1].Ints = append(added[0].Ints, gaps[:len(rows)]...), append(added[1].Ints, reached[:len(rows)]...)
		r.out.Rows, gaps, reached = len(rows), gaps[len(rows):], reached[len(rows):]
		if err := r.Emit(r.out, nil); err != nil {
			return err
		}
	}
	r.due, r.gaps, r.reached = r.due[:0], r.gaps[:0], r.reached[:0]
	const slack = 4 // a row that waits is indexed anew for every few that pass
	if r.held.Rows > slack*r.waiting.len() {
		r.compact()
	}
	return nil
}

func (r *resequence) Advance(watermark int64) error {
	for key, turn := r.waiting.longest(); key != none && r.isOverdue(turn, watermark); key, turn = r.waiting.longest() {
		r.giveUp(&r.sequences[key], watermark)
	}
	if err := r.flush(); err != nil {
		return err
	}
	if cutoff := operator.Shift(watermark, -r.TTL); watermark == operator.End {
		r.clear()
	} else if r.TTL > 0 && r.sweeper.IsDue(r.keys.Len(), cutoff) {
		r.sweep(cutoff)
	}
	return r.Next.Advance(min(watermark, r.HoldsAt()))
}

func (r *resequence) HoldsAt() int64 {
	if r.Turn < 0 {
		return operator.End
	}
	_, turn := r.waiting.longest()
	return turn
}

func (r *resequence) Due() int64 {
	if r.Timeout == 0 {
		return operator.End
	}
	return operator.Shift(r.HoldsAt(), r.Timeout)
}
