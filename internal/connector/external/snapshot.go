package external

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/state"
)

// snapshot is the rows of a table at one time, one for each key. It does not change.
type snapshot struct {
	rows *column.Batch
	// onlyKeys says that the other columns are unknown.
	onlyKeys bool
}

// snapshotOfKeys returns a snapshot that has some keys, at their places among columns of these types. Keys may be nil.
func snapshotOfKeys(types []column.Type, key []int, keys *column.Batch) snapshot {
	rows := column.NewBatch(types)
	if keys != nil {
		rows.Rows = keys.Rows
		for _, v := range rows.Columns {
			v.AppendNulls(keys.Rows)
		}
		for i, place := range key {
			rows.Columns[place] = keys.Columns[i]
		}
	}
	return snapshot{rows: rows, onlyKeys: true}
}

// next returns the snapshot of rows that have been read, in which the last row of a key wins, and the
// changes that lead there. It takes the rows over.
func (s snapshot) next(read *column.Batch, key []int) (_ snapshot, changes *column.Batch) {
	keys := column.Batch{Columns: column.Pick(nil, read.Columns, key)}
	numbers := state.NewKeyTable(keys.Types())
	before := lastRows(numbers, s.rows, key)
	after := lastRows(numbers, read, key)
	before = column.Extend(before, len(after))

	gone := rowsOf(before, func(id int) bool { return after[id] == 0 })
	changed := rowsOf(after, func(id int) bool {
		return before[id] == 0 || s.onlyKeys || !column.SameRow(s.rows, int(before[id]-1), read, int(after[id]-1))
	})
	if len(changed) == read.Rows && len(gone) == 0 {
		return snapshot{rows: read}, read
	}
	changes = column.NewBatch(read.Types())
	changes.AppendRows(s.rows, gone)
	for range gone {
		changes.Weights = append(changes.Weights, -1)
	}
	changes.AppendRows(read, changed)
	read.Keep(rowsOf(after, func(int) bool { return true }))
	return snapshot{rows: read}, changes
}

// lastRows numbers the keys of b, and returns by number the last row that has each, counted from 1,
// or 0 if there is none or that is a deletion.
func lastRows(numbers *state.KeyTable, b *column.Batch, key []int) []int32 {
	ids := numbers.Insert(column.Pick(nil, b.Columns, key), b.Rows)
	last := make([]int32, numbers.Len())
	for row, id := range ids {
		if last[id] = int32(row + 1); b.Weight(row) < 0 {
			last[id] = 0
		}
	}
	return last
}

// rowsOf selects, in ascending order, the last rows of the keys whose numbers are wanted.
func rowsOf(last []int32, wanted func(id int) bool) (rows []int32) {
	for id, row := range last {
		if row != 0 && wanted(id) {
			rows = append(rows, row-1)
		}
	}
	slices.Sort(rows)
	return rows
}
