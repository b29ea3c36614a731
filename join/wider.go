package join

import (
	"cmp"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// widerBounds returns the bounds that are worth trying, the narrowest first: multiples of the
// present one and, since partners may lie on its short side, two that reach as far either way.
func widerBounds(before, after int64) []Widening {
	const longest = 1 << 53 // over two hundred years; many times more might overflow
	before, after = inclusive(before), inclusive(after)
	reach := max(before, after)
	if reach > longest {
		return nil
	}
	var bounds []Widening
	if reach == 0 {
		reach = time.Second.Microseconds()
		before, after, bounds = reach, reach, []Widening{{Before: reach, After: reach}}
	}
	for _, factor := range []int64{2, 4, 10, 60} {
		bounds = append(bounds, Widening{Before: factor * before, After: factor * after})
	}
	if before != after {
		bounds = append(bounds, Widening{Before: reach, After: reach}, Widening{Before: 10 * reach, After: 10 * reach})
	}
	slices.SortStableFunc(bounds, func(a, b Widening) int { return cmp.Compare(a.Before+a.After, b.Before+b.After) })
	return bounds
}

// inclusive widens one end of a bound to take in the row's own time, and the last microsecond
// that a strict comparison leaves out.
func inclusive(reach int64) int64 {
	if reach%1000 == 999 {
		return reach + 1
	}
	return max(reach, 0)
}

// widenings estimates what each wider bound would add, which is at most the unmatched rows.
func (s *sample) widenings(unmatched int64) []Widening {
	rows, scale := s.snapshot()
	missed := s.missed(rows, s.spec.Right.Reach, s.spec.Left.Reach)
	bounds := slices.Clone(s.bounds)
	for i, bound := range bounds {
		still := s.missed([2]*column.Batch{missed, rows[1]}, bound.Before, bound.After)
		bounds[i].More = int64(min(float64(sum(missed.Weights)-sum(still.Weights))*scale, float64(unmatched)))
	}
	return bounds
}

// missed joins rows under another bound, and returns the left ones that find no partner.
func (s *sample) missed(rows [2]*column.Batch, before, after int64) *column.Batch {
	const batchRows = 4096
	trial := Spec{Left: s.spec.Left, Right: s.spec.Right, Conditions: s.spec.Conditions}
	trial.Left.Reach, trial.Left.Retracts, trial.Left.KeepsUnmatched = after, false, true
	trial.Right.Reach, trial.Right.Retracts = before, false
	j := build(operator.Emitter{Context: operator.Context{BatchRows: batchRows, Skipped: &stats.Rows{}}, Next: discard{}}, trial)
	left, right := j.sides[0], j.sides[1]
	if rows[0].Rows == 0 || rows[1].Rows == 0 {
		return rows[0]
	}
	right.store(rows[1])
	_ = left.add(rows[0]) // bad rows are skipped and the pairs discarded, so nothing can fail
	missed := column.NewBatch(rows[0].Types())
	missed.Select(rows[0], left.unmatched.takeBefore(operator.End, left.expiry))
	return missed
}

type discard struct{}

func (discard) Push(*column.Batch) error { return nil }

func (discard) Advance(int64) error { return nil }

func sum(counts []int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}
