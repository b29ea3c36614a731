package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
)

// flush emits the candidates whose keys really are equal and that meet the conditions.
func (j *join) flush() error {
	defer func() { j.pairs[0], j.pairs[1] = j.pairs[0][:0], j.pairs[1][:0] }()
	j.dropUnequalKeys()
	if j.predicate != nil && len(j.pairs[0]) > 0 {
		tested := j.tested.fill(j.sides, j.pairs)
		passed, faults := j.predicate.Select(tested)
		if j.weight < 0 {
			faults = nil // they were counted when the pairs were first tried
		}
		if _, err := j.Reject(tested, faults); err != nil {
			return err
		}
		j.keepPairs(passed)
	}
	if j.lookup != nil {
		return j.lookup.emitPairs(j.pairs)
	}
	for i, s := range j.sides {
		s.countPartners(j.pairs[i], j.weight)
	}
	return j.emit(j.pairs, j.weight)
}

// emit pushes at most a batch of pairs, all with one weight.
func (j *join) emit(pairs [2][]int32, weight int64) error {
	out := j.out.fill(j.sides, pairs)
	for weight < 0 && len(out.Weights) < out.Rows {
		out.Weights = append(out.Weights, weight)
	}
	return j.Emit(out, nil)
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
	// Only the left rows of a lookup still have their origin.
	if origin := sides[0].rows.Origin; len(origin.Lines) > 0 {
		origin.Lines = column.Gather(p.batch.Origin.Lines, origin.Lines, pairs[0])
		p.batch.Origin = origin
	}
	return p.batch
}
