package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// Table is the groups of an aggregation, numbered from 0. A group that is dropped, or whose rows
// have all been taken back, is dead. It keeps its number until the live ones are copied to another table.
type Table struct {
	spec         Spec
	keys         *state.KeyTable
	accumulators accumulators
	rows         []int64 // each group's net number of rows, if the spec retracts
	merged       int     // groups from this one on have only just been inserted
	live         int
	// compactDead and compactBytes are what the table had when it was last compact.
	compactDead, compactBytes int

	partials *column.Batch
	all      []int32
}

// NewTable returns a table with no groups.
func NewTable(spec Spec) *Table {
	return &Table{spec: spec, keys: state.NewKeyTable(spec.Keys), accumulators: newAccumulators(spec), partials: spec.NewPartials()}
}

// Len returns the number of groups, live or dead.
func (t *Table) Len() int { return t.keys.Len() }

// Size returns the live groups, and the memory of all.
func (t *Table) Size() stats.Size {
	return stats.Size{Rows: t.live, Bytes: t.keys.Bytes() + t.accumulators.bytes() + 8*len(t.rows)}
}

// Keys returns the key columns, in which row i belongs to group i.
func (t *Table) Keys() []*column.Vector { return t.keys.Keys.Columns }

// Reset drops all groups.
func (t *Table) Reset() {
	t.keys.Reset()
	for _, a := range t.accumulators {
		a.Reset()
	}
	t.rows, t.merged, t.live, t.compactDead, t.compactBytes = t.rows[:0], 0, 0, 0, 0
}

func (t *Table) insert(keys []*column.Vector, rows int) []int32 {
	groups := t.keys.Insert(keys, rows)
	t.grow()
	return groups
}

// insertApart gives each row a group of its own in an empty table, without a look at its key. resetApart must follow.
func (t *Table) insertApart(keys []*column.Vector, rows int) []int32 {
	t.keys.Keys.Append(&column.Batch{Columns: keys, Rows: rows})
	t.grow()
	return t.groups()
}

func (t *Table) resetApart() {
	t.keys.Keys.Reset() // which leaves the key table nothing to clear
	t.Reset()
}

func (t *Table) grow() {
	t.accumulators.grow(t.Len())
	if t.spec.Retracts {
		t.rows = column.Extend(t.rows, t.Len())
	}
}

// Merge adds partial results and returns their groups, which are borrowed until the next call.
// It notes them in changes, unless that is nil.
func (t *Table) Merge(partials *column.Batch, changes *Changes) []int32 {
	groups := t.insert(partials.Columns[:len(t.spec.Keys)], partials.Rows)
	changes.touch(t, groups)
	t.accumulators.merge(groups, partials, t.spec)
	if t.spec.Retracts {
		for row, n := range t.spec.RowsOf(partials).Ints {
			t.setRows(groups[row], t.rows[groups[row]]+n)
		}
	} else {
		t.live += t.Len() - t.merged
	}
	t.merged = t.Len()
	return groups
}

func (t *Table) setRows(g int32, n int64) {
	if t.rows[g] != 0 {
		t.live--
	}
	if t.rows[g] = n; n != 0 {
		t.live++
	}
}

// showEmpty gives a table with no keys its one group, which has a result even with no rows.
func (t *Table) showEmpty(changes *Changes) {
	if len(t.spec.Keys) == 0 && t.Len() == 0 {
		changes.touch(t, t.insert(nil, 1))
		if t.merged = 1; !t.spec.Retracts {
			t.live = 1
		}
	}
}

// Weight returns a group's net number of rows if the spec retracts, and else 1.
func (t *Table) Weight(g int32) int64 {
	if t.spec.Retracts {
		return t.rows[g]
	}
	return 1
}

// Present removes from groups, in place, those that have no result because they have no rows.
func (t *Table) Present(groups []int32) []int32 {
	if !t.spec.Retracts && t.merged == t.Len() {
		return groups
	}
	return slices.DeleteFunc(groups, func(g int32) bool { return int(g) >= t.merged || t.Weight(g) == 0 && len(t.spec.Keys) > 0 })
}

// Drop makes groups dead. Their keys must not come again.
func (t *Table) Drop(groups []int32) {
	if !t.spec.Retracts {
		t.live -= len(groups)
		return
	}
	for _, g := range groups {
		t.setRows(g, 0)
	}
}

// IsWasteful reports whether it is time to copy the live groups to an empty table.
func (t *Table) IsWasteful() bool {
	dead := t.Len() - t.live - t.compactDead
	return dead > 0 && isWasteful(t.Len()-dead, dead, t.Size().Bytes, t.compactBytes)
}

// MarkCompact tells a table that it is such a copy.
func (t *Table) MarkCompact() { t.compactDead, t.compactBytes = t.Len()-t.live, t.Size().Bytes }

// Export returns the partial results of groups, which are borrowed until the next call.
func (t *Table) Export(groups []int32) *column.Batch {
	t.accumulators.export(groups, withKeys(t.partials, t.Keys(), groups), t.spec)
	if t.spec.Retracts {
		rows := t.spec.RowsOf(t.partials)
		rows.Ints = column.Gather(rows.Ints, t.rows, groups)
	}
	return t.partials
}

// Finish fills one empty vector for each function with the results of groups.
func (t *Table) Finish(groups []int32, out []*column.Vector) []column.Fault {
	return t.accumulators.finish(groups, out)
}

// groups returns the numbers of all groups.
func (t *Table) groups() []int32 {
	t.all = column.Sequence(t.all, 0, t.Len())
	return t.all
}
