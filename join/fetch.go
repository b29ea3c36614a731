package join

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// FetchSpec describes a lookup in a table that is elsewhere.
type FetchSpec struct {
	// Keys are places in the input. Types are the table's columns, and Key the places of its key among them.
	Keys  []int
	Types []column.Type
	Key   []int
	// Fetch returns the rows of some distinct keys, in any order. Rows of other keys do no harm.
	Fetch func(keys *column.Batch) (*column.Batch, error)
	// CacheRows is how many keys are remembered between batches, and TTL for how many microseconds.
	CacheRows int
	TTL       int64
}

// FetchCounts is what a Fetch has done.
type FetchCounts struct {
	// Rows have come in, and Matched of them have found a row of the table.
	Rows, Matched int64
	// Keys were asked for, in Calls.
	Keys, Calls int64
}

// Plus returns the counts of both.
func (c FetchCounts) Plus(other FetchCounts) FetchCounts {
	return FetchCounts{c.Rows + other.Rows, c.Matched + other.Matched, c.Keys + other.Keys, c.Calls + other.Calls}
}

// Fetch adds to each row the table's row of its key, or NULLs. It asks once for each batch, for the keys
// that it does not remember. What it remembers need not be saved.
type Fetch struct {
	operator.Emitter
	spec   FetchSpec
	cache  *cache
	counts FetchCounts

	keys     []*column.Vector
	missing  []int32 // the cache's numbers of the keys to ask for
	asked    *column.Batch
	answered *state.KeyTable
	rows     []int32
	found    *column.Batch
	view     column.Batch
}

// NewFetch returns the operator, whose input must be append-only.
func NewFetch(out operator.Emitter, spec FetchSpec) *Fetch {
	keyTypes := column.Pick(nil, spec.Types, spec.Key)
	return &Fetch{
		Emitter: out, spec: spec, cache: newCache(keyTypes, spec.Types),
		asked: column.NewBatch(keyTypes), answered: state.NewKeyTable(keyTypes), found: column.NewBatch(spec.Types),
	}
}

// Push implements operator.Operator.
func (f *Fetch) Push(b *column.Batch) error {
	now := f.Now()
	f.keys = column.Pick(f.keys, b.Columns, f.spec.Keys)
	var ids []int32
	if ids, f.missing = f.cache.use(f.keys, b.Rows, now, f.missing[:0]); len(f.missing) > 0 {
		if err := f.fetchMissing(now + f.spec.TTL); err != nil {
			return err
		}
	}
	f.rows = f.rows[:0]
	for _, id := range ids {
		row := f.cache.entries[id].row
		if f.rows = append(f.rows, row); row != noRow {
			f.counts.Matched++
		}
	}
	f.counts.Rows += int64(b.Rows)
	f.found.Select(f.cache.rows, f.rows)
	f.cache.trim(f.spec.CacheRows)

	f.view.View(b, nil)
	f.view.Columns = append(append(f.view.Columns, b.Columns...), f.found.Columns...)
	return f.Emit(&f.view, nil)
}

func (f *Fetch) fetchMissing(expires int64) error {
	f.asked.Select(f.cache.keys.Keys, f.missing)
	answer, err := f.spec.Fetch(f.asked)
	if err != nil {
		return err
	}
	f.counts.Keys, f.counts.Calls = f.counts.Keys+int64(len(f.missing)), f.counts.Calls+1
	for _, id := range f.missing {
		f.cache.entries[id].row, f.cache.entries[id].expires = noRow, expires
	}
	// A key's number in answered is its place in missing.
	f.answered.Reset()
	f.answered.Insert(f.asked.Columns, f.asked.Rows)
	f.keys = column.Pick(f.keys, answer.Columns, f.spec.Key)
	for row, place := range f.answered.Insert(f.keys, answer.Rows) {
		if int(place) < len(f.missing) {
			f.cache.entries[f.missing[place]].row = int32(f.cache.rows.Rows + row)
		}
	}
	f.cache.rows.Append(answer)
	return nil
}

// Counts is called between steps.
func (f *Fetch) Counts() FetchCounts { return f.counts }

// Size implements operator.Holder.
func (f *Fetch) Size() stats.Size {
	return stats.Size{Rows: f.cache.keys.Len(), Bytes: f.cache.bytes()}
}

// Due implements operator.Holder.
func (f *Fetch) Due() int64 { return operator.End }
