package local

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/state"
)

// contents is the rows of a table.
type contents interface {
	// apply takes rows with weights, and returns the changes that they made, borrowed until the next call.
	apply(b *column.Batch) *column.Batch
	// snapshot returns a copy of all rows.
	snapshot() *column.Batch
	count() int
}

func newContents(types []column.Type, key []int) contents {
	if len(key) == 0 {
		return baggedRows{state.NewBag(types)}
	}
	return newKeyedRows(types, key)
}

// net returns the fewest rows that change contents as those of b do.
func net(b *column.Batch, key []int) *column.Batch {
	if len(key) == 0 {
		bag := state.NewBag(b.Types())
		bag.Add(b)
		return batchOf(bag)
	}
	keys := &column.Batch{Columns: column.Pick(nil, b.Columns, key)}
	table := state.NewKeyTable(keys.Types())
	ids := table.Insert(keys.Columns, b.Rows)
	last := make([]int32, table.Len())
	for row, id := range ids {
		last[id] = int32(row)
	}
	rows := column.NewBatch(b.Types())
	rows.AppendRows(b, last)
	return rows
}

// baggedRows is contents whose changes say exactly which rows go.
type baggedRows struct{ *state.Bag }

func (r baggedRows) apply(b *column.Batch) *column.Batch {
	r.Add(b)
	return b
}

func (r baggedRows) snapshot() *column.Batch { return batchOf(r.Bag) }
func (r baggedRows) count() int              { return int(r.Total()) }

// batchOf returns the rows of a bag, those that are taken back first.
func batchOf(bag *state.Bag) *column.Batch {
	rows, _ := bag.Rows()
	all := column.NewBatch(rows.Types())
	_ = bag.Emit(bag.Changes(), frameRows, func(b *column.Batch) error { // this one never fails
		all.Append(b)
		return nil
	})
	return all
}

// keyedRows is contents with at most one row for each key.
type keyedRows struct {
	key  []int
	keys *state.KeyTable
	// versions has every row since the last compaction, and current each key's, plus one; 0 is none.
	versions *column.Batch
	current  []int32
	live     int

	changes *column.Batch
}

func newKeyedRows(types []column.Type, key []int) *keyedRows {
	versions := column.NewBatch(types)
	keyTypes := (&column.Batch{Columns: column.Pick(nil, versions.Columns, key)}).Types()
	return &keyedRows{key: key, keys: state.NewKeyTable(keyTypes), versions: versions, changes: column.NewBatch(types)}
}

func (r *keyedRows) apply(b *column.Batch) *column.Batch {
	first := r.versions.Rows
	r.versions.Append(&column.Batch{Columns: b.Columns, Rows: b.Rows})
	ids := r.keys.Insert(column.Pick(nil, b.Columns, r.key), b.Rows)
	r.current = column.Extend(r.current, r.keys.Len())
	var changed []int32
	var weights []int64
	for row, id := range ids {
		if old := r.current[id]; old != 0 {
			changed, weights = append(changed, old-1), append(weights, -1)
			r.current[id], r.live = 0, r.live-1
		}
		if b.Weight(row) > 0 {
			changed, weights = append(changed, int32(first+row)), append(weights, 1)
			r.current[id], r.live = int32(first+row+1), r.live+1
		}
	}
	r.changes.Select(r.versions, changed)
	r.changes.Weights = weights
	const slack = 1024
	if r.versions.Rows > 2*r.live+slack {
		r.compact()
	}
	return r.changes
}

func (r *keyedRows) compact() {
	r.versions = r.snapshot()
	r.keys.Reset()
	r.keys.Insert(column.Pick(nil, r.versions.Columns, r.key), r.live)
	r.current = column.Sequence(r.current, 1, r.live+1)
}

func (r *keyedRows) snapshot() *column.Batch {
	rows := slices.DeleteFunc(slices.Clone(r.current), func(version int32) bool { return version == 0 })
	for i := range rows {
		rows[i]--
	}
	all := column.NewBatch(r.versions.Types())
	all.AppendRows(r.versions, rows)
	return all
}

func (r *keyedRows) count() int { return r.live }
