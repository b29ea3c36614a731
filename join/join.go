// Package join pairs the rows of two streams that have equal keys and times near each other.
// It is not part of stsql's public API.
//
// A row's bound is the latest time of the other stream that it can match. A pair is made only if
// neither row arrived behind the other's bound, and a row is kept until the other stream's
// watermark is past its bound. So the pairs do not depend on how the two streams interleave.
//
// An updating input's row is also kept until its own stream's watermark is past it. A retraction
// therefore finds the row, and all the partners that the row has had.
package join

import (
	"math/bits"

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
	// Early shows an unmatched outer row at once and takes it back while it has a partner.
	// Otherwise it comes once, when that is certain.
	Early bool
	// Lookup says that the right input is a table, whose changes emit nothing. Each left row is
	// joined to the table as it then is, in order, and not kept. The left input is append-only,
	// there is no time bound, and only the left side may be outer. In a step, the table's rows must
	// be pushed first.
	Lookup bool
	// Last, if set, gives each left row only its latest partners.
	Last *Last
	// Matches, if set, counts how rows fare. All partitions share it, before and after a rescale.
	Matches *Matches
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
	// Retracts says that the input is updating. So is the output, unless the input is a lookup's table.
	Retracts bool
	Late     *stats.Late
}

type join struct {
	operator.Emitter
	sides   [2]*side
	lookup  *lookup // nil in other joins
	matches *Matches
	// Rows are hashed by key and by slice of time. A slice is a few times the range in which a row
	// has partners, so most rows probe one and none more than two, however many rows its key has in others.
	sliceBits int

	probes    []probe
	walking   []int32
	pairs     [2][]int32 // candidates: rows of the left and of the right side
	weight    int64      // of the candidates
	different []bool
	kept      []int32
	predicate *expr.Predicate
	tested    *pairBatch
	out       *pairBatch
}

// New returns the two inputs of a join. Each is also an operator.Holder.
func New(out operator.Emitter, spec Spec) (left, right operator.Stateful) {
	j := build(out, spec)
	if spec.Last != nil {
		return newLastJoin(j, spec)
	}
	if spec.Matches != nil {
		spec.Matches.describe(spec)
	}
	if spec.Lookup {
		j.lookup = &lookup{side: j.sides[0], passed: operator.Start}
		return j.lookup, j.sides[1]
	}
	return j.sides[0], j.sides[1]
}

func build(out operator.Emitter, spec Spec) *join {
	j := &join{Emitter: out, matches: spec.Matches, out: newPairBatch(spec, spec.Output)}
	j.sliceBits = min(sliceBits(spec.Left.Reach+spec.Right.Reach)+2, 63)
	if len(spec.Conditions) > 0 {
		layout := expr.Columns(spec.Conditions...)
		j.predicate, j.tested = expr.NewPredicate(spec.Conditions, layout), newPairBatch(spec, layout)
	}
	j.sides = [2]*side{newSide(j, 0, spec), newSide(j, 1, spec)}
	return j
}

// sliceBits returns the logarithm of the shortest slice of time that is longer than span.
func sliceBits(span int64) int { return bits.Len64(uint64(max(span, 0))) }

// endStep emits what the step has changed or made certain, and passes the watermark on.
func (j *join) endStep() error {
	if err := j.applyUpdates(); err != nil {
		return err
	}
	for _, s := range j.sides {
		if err := s.showUnmatched(); err != nil {
			return err
		}
		if err := s.expire(); err != nil {
			return err
		}
		if j.matches != nil {
			j.matches.take(s.number, &s.tally)
		}
	}
	return j.Next.Advance(j.watermark())
}

// watermark is the least time that a later result can have. That is its left row's time, or its
// right row's if it has no left one.
func (j *join) watermark() int64 {
	if j.lookup != nil {
		return j.lookup.passed
	}
	left, right := j.sides[0], j.sides[1]
	least := min(left.watermark, operator.Shift(right.watermark, -left.Reach))
	if right.KeepsUnmatched {
		least = min(least, right.watermark, operator.Shift(left.watermark, -right.Reach))
	}
	return least
}
