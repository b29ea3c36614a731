package state

import (
	"slices"

	"stsql/internal/column"
)

// Bag is rows with a count each, in which a row that is added and one that is taken back cancel.
// It holds an updating result, or the net changes to one: a count may be negative.
type Bag struct {
	rows   *KeyTable
	counts []int64
	live   int // rows whose count is not 0
	total  int64
}

// NewBag returns an empty bag for rows of these types.
func NewBag(types []column.Type) *Bag { return &Bag{rows: NewKeyTable(types)} }

// Len returns the number of different rows whose count is not 0.
func (b *Bag) Len() int { return b.live }

// Total returns the number of rows that Emit would give for all of them.
func (b *Bag) Total() int64 { return b.total }

// Bytes returns about how much memory the rows take.
func (b *Bag) Bytes() int { return b.rows.Bytes() + 8*len(b.counts) }

// Reset empties the bag.
func (b *Bag) Reset() {
	b.rows.Reset()
	b.counts, b.live, b.total = b.counts[:0], 0, 0
}

// Add adds each row's weight to its count. The batch may have further columns, which are ignored.
func (b *Bag) Add(batch *column.Batch) {
	ids := b.rows.Insert(batch.Columns[:len(b.rows.Keys.Columns)], batch.Rows)
	b.counts = column.Extend(b.counts, b.rows.Len())
	for row, id := range ids {
		b.set(id, b.counts[id]+batch.Weight(row))
	}
	b.compact()
}

// Remove drops the selected rows, whatever their counts.
func (b *Bag) Remove(rows []int32) {
	for _, id := range rows {
		b.set(id, 0)
	}
	b.compact()
}

func (b *Bag) set(id int32, count int64) {
	before, after := abs(b.counts[id]), abs(count)
	b.counts[id], b.live, b.total = count, b.live+int(sign(after)-sign(before)), b.total+after-before
}

// compact frees the rows whose count is 0, if they are the greater part.
func (b *Bag) compact() {
	const slack = 64
	if b.rows.Len() <= 2*b.live+slack {
		return
	}
	kept := b.Live(nil)
	b.rows.Keep(kept)
	b.counts = column.Gather(b.counts[:0], b.counts, kept)
}

// Rows returns the rows in the order of their first coming, and their counts, some of which may
// be 0. Both are borrowed, and the rows keep their numbers, until the bag changes.
func (b *Bag) Rows() (*column.Batch, []int64) { return b.rows.Keys, b.counts }

// Live selects the rows whose count is not 0, reusing buffer.
func (b *Bag) Live(buffer []int32) []int32 {
	return slices.DeleteFunc(column.Sequence(buffer, 0, len(b.counts)), func(id int32) bool { return b.counts[id] == 0 })
}

// Changes selects the rows whose count is not 0, the negative ones first.
func (b *Bag) Changes() []int32 {
	rows := b.Live(nil)
	slices.SortStableFunc(rows, func(x, y int32) int { return int(sign(b.counts[x]) - sign(b.counts[y])) })
	return rows
}

// Emit lends the selected rows to emit, at most batchRows at a time. Each comes as often as its
// count says, with the count's sign as its weight.
func (b *Bag) Emit(rows []int32, batchRows int, emit func(*column.Batch) error) error {
	out := column.NewBatch(b.rows.Keys.Types())
	var selected []int32
	flush := func() error {
		out.Select(b.rows.Keys, selected)
		if slices.ContainsFunc(selected, func(id int32) bool { return b.counts[id] < 0 }) {
			for _, id := range selected {
				out.Weights = append(out.Weights, sign(b.counts[id]))
			}
		}
		selected = selected[:0]
		return emit(out)
	}
	for _, id := range rows {
		for range abs(b.counts[id]) {
			if selected = append(selected, id); len(selected) == batchRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if len(selected) == 0 {
		return nil
	}
	return flush()
}

func abs(n int64) int64  { return max(n, -n) }
func sign(n int64) int64 { return min(max(n, -1), 1) }
