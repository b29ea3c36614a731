// Package join pairs the rows of two streams that have equal keys and times near each other.
// It is not part of stsql's public API.
//
// A row's bound is the latest time of the other stream that it can match. A pair is made only if
// neither row arrived behind the other's bound, and a row is kept until the other stream's
// watermark is past its bound. So the pairs do not depend on how the two streams interleave.
package join

import (
	"math/bits"
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Spec describes a join.
type Spec struct {
	Left, Right Input
	// Conditions are what a pair must meet besides its keys and times.
	Conditions []expr.Expr
	Output     []*expr.Column
}

// Input describes one side of a join.
type Input struct {
	Columns []*expr.Column
	Keys    []*expr.Column
	// Time is nil on both sides of a join that has no time bound.
	Time *expr.Column
	// Arrival has each row's arrival watermark. It is nil if the side has no watermark.
	Arrival *expr.Column
	// Reach is how far past a row's own time its bound lies.
	Reach int64
	// KeepsUnmatched makes this an outer side.
	KeepsUnmatched bool
	Late           *stats.Late
}

type join struct {
	operator.Emitter
	sides [2]*side
	// Rows are hashed by key and by slice of time. A slice is longer than the range in which a row
	// has partners, so a probe visits two at most, however many rows its key has in others.
	sliceBits int

	probes    []probe
	pairs     [2][]int32 // candidates: rows of the left and of the right side
	different []bool
	kept      []int32
	predicate *expr.Predicate
	tested    *pairBatch
	out       *pairBatch
}

// New returns the two inputs of a join.
func New(out operator.Emitter, spec Spec) (left, right operator.Stateful) {
	j := &join{Emitter: out, out: newPairBatch(spec, spec.Output)}
	j.sliceBits = bits.Len64(uint64(max(spec.Left.Reach+spec.Right.Reach, 0)))
	if len(spec.Conditions) > 0 {
		layout := expr.Columns(spec.Conditions...)
		j.predicate, j.tested = expr.NewPredicate(spec.Conditions, layout), newPairBatch(spec, layout)
	}
	j.sides = [2]*side{newSide(j, 0, spec.Left), newSide(j, 1, spec.Right)}
	return j.sides[0], j.sides[1]
}

// flush emits the candidates whose keys really are equal and that meet the conditions.
func (j *join) flush() error {
	defer func() { j.pairs[0], j.pairs[1] = j.pairs[0][:0], j.pairs[1][:0] }()
	j.dropUnequalKeys()
	if j.predicate != nil && len(j.pairs[0]) > 0 {
		tested := j.tested.fill(j.sides, j.pairs)
		passed, faults := j.predicate.Select(tested)
		if _, err := j.Reject(tested, faults); err != nil {
			return err
		}
		j.keepPairs(passed)
	}
	for i, s := range j.sides {
		s.unmatched.settle(j.pairs[i])
	}
	return j.Emit(j.out.fill(j.sides, j.pairs), nil)
}

func (j *join) dropUnequalKeys() {
	left, right := j.sides[0], j.sides[1]
	j.different = column.Extend(j.different[:0], len(j.pairs[0]))
	for i, key := range left.keys {
		column.MarkDifferent(j.different, key, j.pairs[0], right.keys[i], j.pairs[1])
	}
	if !slices.Contains(j.different, true) {
		return
	}
	j.kept = j.kept[:0]
	for pair, different := range j.different {
		if !different {
			j.kept = append(j.kept, int32(pair))
		}
	}
	j.keepPairs(j.kept)
}

func (j *join) keepPairs(kept []int32) {
	for i, rows := range j.pairs {
		j.pairs[i] = column.Gather(rows[:0], rows, kept)
	}
}

// expire ends the rows of a side whose bound the other side's watermark is past.
func (j *join) expire(s *side) error {
	cutoff := operator.Shift(j.sides[1-s.number].watermark, -s.Reach)
	var outer []int32
	for _, row := range s.unmatched.takeBefore(cutoff, s.time) {
		if t, arrival := s.time(int(row)), s.arrival(int(row)); t < arrival {
			s.Late.Add(s.rows, int(row), arrival-t)
		} else {
			outer = append(outer, row)
		}
	}
	for rows := range slices.Chunk(outer, j.BatchRows) {
		var alone [2][]int32
		alone[s.number] = rows
		if err := j.Emit(j.out.fill(j.sides, alone), nil); err != nil {
			return err
		}
	}
	s.sweep(cutoff)
	return nil
}

// watermark is the least time that a later result can have. That is its left row's time, or its
// right row's if it has no left one.
func (j *join) watermark() int64 {
	left, right := j.sides[0], j.sides[1]
	least := min(left.watermark, operator.Shift(right.watermark, -left.Reach))
	if right.KeepsUnmatched {
		least = min(least, right.watermark, operator.Shift(left.watermark, -right.Reach))
	}
	return least
}

// pairBatch gathers columns from both sides.
type pairBatch struct {
	batch   *column.Batch
	sources [2][]int // for each side, where it has each column, or -1
}

func newPairBatch(spec Spec, columns []*expr.Column) *pairBatch {
	return &pairBatch{
		batch:   column.NewBatch(expr.Types(columns)),
		sources: [2][]int{operator.Indexes(spec.Left.Columns, columns), operator.Indexes(spec.Right.Columns, columns)},
	}
}

// fill returns the pairs as a borrowed batch. A side for which there are no rows is all NULL.
func (p *pairBatch) fill(sides [2]*side, pairs [2][]int32) *column.Batch {
	p.batch.Reset()
	p.batch.Rows = max(len(pairs[0]), len(pairs[1]))
	for s, rows := range pairs {
		for i, source := range p.sources[s] {
			switch {
			case source < 0:
			case len(rows) == 0:
				p.batch.Columns[i].AppendNulls(p.batch.Rows)
			default:
				p.batch.Columns[i].AppendRows(sides[s].rows.Columns[source], rows)
			}
		}
	}
	return p.batch
}
