// Package group aggregates rows by key in two phases: each worker combines the rows of a step into
// partial results, and the partition that owns a key merges them.
package group

import (
	"slices"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/state"
)

// Spec is the shape of an aggregation. A batch of partial results has the keys and then each
// function's State columns.
type Spec struct {
	Keys      []column.Type
	Functions []aggregate.Function
}

// NewPartials returns an empty batch of partial results.
func (s Spec) NewPartials() *column.Batch {
	types := slices.Clone(s.Keys)
	for _, fn := range s.Functions {
		types = append(types, fn.State...)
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
	for _, fn := range s.Functions[:i] {
		start += len(fn.State)
	}
	return partials.Columns[start:][:len(s.Functions[i].State)]
}

// Table is the groups of an aggregation, numbered from 0.
type Table struct {
	spec         Spec
	keys         *state.KeyTable
	accumulators []aggregate.Accumulator
	partials     *column.Batch
	all          []int32
}

// NewTable returns a table with no groups.
func NewTable(spec Spec) *Table {
	t := &Table{spec: spec, keys: state.NewKeyTable(spec.Keys), partials: spec.NewPartials()}
	for _, fn := range spec.Functions {
		t.accumulators = append(t.accumulators, fn.New())
	}
	return t
}

// Len returns the number of groups.
func (t *Table) Len() int { return t.keys.Len() }

// Keys returns the key columns, in which row i belongs to group i.
func (t *Table) Keys() []*column.Vector { return t.keys.Keys.Columns }

// Reset drops all groups.
func (t *Table) Reset() {
	t.keys.Reset()
	for _, a := range t.accumulators {
		a.Reset()
	}
}

func (t *Table) insert(keys []*column.Vector, rows int) []int32 {
	groups := t.keys.Insert(keys, rows)
	for _, a := range t.accumulators {
		a.Grow(t.Len())
	}
	return groups
}

// Merge adds partial results and returns their groups, which are borrowed until the next call.
func (t *Table) Merge(partials *column.Batch) []int32 {
	groups := t.insert(partials.Columns[:len(t.spec.Keys)], partials.Rows)
	for i, a := range t.accumulators {
		a.Merge(groups, t.spec.StateOf(partials, i), 1)
	}
	return groups
}

// Export returns the partial results of groups, which are borrowed until the next call.
func (t *Table) Export(groups []int32) *column.Batch {
	t.partials.Reset()
	for i, key := range t.Keys() {
		t.partials.Columns[i].AppendRows(key, groups)
	}
	for i, a := range t.accumulators {
		a.Export(groups, t.spec.StateOf(t.partials, i))
	}
	t.partials.Rows = len(groups)
	return t.partials
}

// Finish fills one empty vector for each function with the results of groups.
func (t *Table) Finish(groups []int32, out []*column.Vector) []column.Fault {
	var faults []column.Fault
	for i, a := range t.accumulators {
		faults = append(faults, a.Finish(groups, out[i])...)
	}
	return column.FirstFaults(faults)
}

// groups returns the numbers of all groups.
func (t *Table) groups() []int32 {
	t.all = column.Sequence(t.all, 0, t.Len())
	return t.all
}
