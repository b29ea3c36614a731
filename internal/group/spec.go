// Package group aggregates rows by key in two phases: each worker combines the rows of a step into
// partial results, and the partition that owns a key merges them.
package group

import (
	"slices"

	"stsql/internal/aggregate"
	"stsql/internal/column"
)

// Spec is the shape of an aggregation. A batch of partial results has the keys, each function's
// State columns and, if Retracts is set, the net number of rows. It has no weights.
type Spec struct {
	Keys      []column.Type
	Functions []aggregate.Function
	// Retracts says that the input takes rows back. Within a step it may do so before it adds them.
	Retracts bool
	// TTL, if positive, is how long a key is kept after its last row. It is for an input that does
	// not retract, and needs NewExpiringCombine and a NewTotal that emits changes.
	TTL int64
}

// Function returns function i in the form that the input needs.
func (s Spec) Function(i int) aggregate.Function {
	if s.Retracts {
		return s.Functions[i].Retracting()
	}
	return s.Functions[i]
}

// NewPartials returns an empty batch of partial results.
func (s Spec) NewPartials() *column.Batch {
	types := slices.Clone(s.Keys)
	for i := range s.Functions {
		types = append(types, s.Function(i).State...)
	}
	if s.Retracts {
		types = append(types, column.BigInt)
	}
	return column.NewBatch(types)
}

// ResultTypes returns the type of each function's result.
func (s Spec) ResultTypes() []column.Type {
	types := make([]column.Type, len(s.Functions))
	for i, fn := range s.Functions {
		types[i] = fn.Result
	}
	return types
}

// StateOf returns the columns of partials that belong to function i.
func (s Spec) StateOf(partials *column.Batch, i int) []*column.Vector {
	start := len(s.Keys)
	for before := range i {
		start += len(s.Function(before).State)
	}
	return partials.Columns[start:][:len(s.Function(i).State)]
}

// RowsOf returns the column of partials that counts rows. There is one only if Retracts is set.
func (s Spec) RowsOf(partials *column.Batch) *column.Vector {
	return partials.Columns[len(partials.Columns)-1]
}

// withTurns returns the shape of the partial results under a TTL. They have one more key, a period,
// and end with the least and the greatest turn.
func (s Spec) withTurns() Spec {
	return Spec{
		Keys:      append(slices.Clip(s.Keys), column.BigInt),
		Functions: append(slices.Clip(s.Functions), aggregate.Extreme(column.BigInt, false), aggregate.Extreme(column.BigInt, true)),
	}
}
