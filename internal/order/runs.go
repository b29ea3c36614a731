package order

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/spill"
)

// run is sorted rows on disk, which are taken from the front.
type run struct {
	pile      *spill.Pile
	batchRows int
	level     int // how many merges its rows have been through
	rows      int
	// head is the batch before those of pile. Its rows from next on are still to be taken.
	head *column.Batch
	next int
}

func newRun(space *spill.Space, types []column.Type, batchRows, level int) *run {
	return &run{pile: space.NewPile(), batchRows: batchRows, level: level, head: column.NewBatch(types)}
}

func (r *run) isEmpty() bool { return r.rows == 0 }

// add appends some rows of b. It is not called once rows have been taken.
func (r *run) add(b *column.Batch, rows []int32) {
	for some := range slices.Chunk(rows, r.batchRows) {
		r.head.Select(b, some)
		r.pile.Add(r.head)
	}
	r.head.Reset()
	r.rows += len(rows)
}

// fill reports whether head has a row to take. A failure to read ends the run, and shows in its space.
func (r *run) fill() bool {
	if r.next == r.head.Rows && r.pile.Len() > 0 {
		if r.next = 0; r.pile.Read(0, r.head) != nil {
			r.head.Rows = 0
		}
		r.pile.Drop(1)
	}
	return r.next < r.head.Rows
}

// each lends the rows to visit, and keeps them.
func (r *run) each(visit func(b *column.Batch, rows []int32)) {
	rows := column.Sequence(nil, r.next, r.head.Rows)
	visit(r.head, rows)
	b := column.NewBatch(r.head.Types())
	for i := 0; i < r.pile.Len() && r.pile.Read(i, b) == nil; i++ {
		rows = column.Sequence(rows, 0, b.Rows)
		visit(b, rows)
	}
}

// take moves to the end of to the first rows of head for which wanted is true.
func (r *run) take(to *column.Batch, wanted func(row int) bool) {
	end, beyond := r.next, r.head.Rows
	for end < beyond {
		if middle := (end + beyond) / 2; wanted(middle) {
			end = middle + 1
		} else {
			beyond = middle
		}
	}
	if end == r.next {
		return
	}
	for i, v := range to.Columns {
		v.AppendRange(r.head.Columns[i], r.next, end)
	}
	to.Rows, r.rows, r.next = to.Rows+end-r.next, r.rows-(end-r.next), end
}

// merger merges runs a batch at a time: it gathers the rows that nothing still on disk can be
// before, and sorts those. Rows that tie stay in the order of their runs.
type merger struct {
	space *spill.Space
	types []column.Type
	keys  []Key
	// nets says that the last column has counts, to be added up. No two rows of one run then tie.
	nets bool

	gathered *column.Batch
	sorter   sorter
	rows     []int32
}

func countsOf(b *column.Batch) []int64 { return b.Columns[len(b.Columns)-1].Ints }

// next takes some more rows and returns them with their order, borrowed until the next call.
// IsDue, unless it is nil, ends the merge at the first row for which it is false.
func (m *merger) next(runs []*run, isDue func(b *column.Batch, row int) bool) (b *column.Batch, rows []int32, more bool) {
	var bound *run // the first whose head ends soonest
	for _, r := range runs {
		if r.fill() && (bound == nil || CompareRows(m.keys, r.head, r.head.Rows-1, bound.head, bound.head.Rows-1) < 0) {
			bound = r
		}
	}
	if bound == nil || m.space.Err() != nil {
		return nil, nil, false
	}
	m.gathered.Reset()
	takesTies := true
	for _, r := range runs {
		r.take(m.gathered, func(row int) bool {
			order := CompareRows(m.keys, r.head, row, bound.head, bound.head.Rows-1)
			return (order < 0 || order == 0 && takesTies) && (isDue == nil || isDue(r.head, row))
		})
		takesTies = m.nets || takesTies && r != bound
	}
	m.rows = column.Sequence(m.rows, 0, m.gathered.Rows)
	if m.sorter.sort(m.gathered, m.keys, m.rows); m.nets {
		m.net()
	}
	return m.gathered, m.rows, m.gathered.Rows > 0
}

// net keeps one of each set of equal rows, with the sum of their counts, unless that is 0.
func (m *merger) net() {
	counts, kept := countsOf(m.gathered), m.rows[:0]
	for _, row := range m.rows {
		if last := len(kept) - 1; last >= 0 && CompareRows(m.keys, m.gathered, int(kept[last]), m.gathered, int(row)) == 0 {
			counts[kept[last]] += counts[row]
		} else {
			kept = append(kept, row)
		}
	}
	m.rows = slices.DeleteFunc(kept, func(row int32) bool { return counts[row] == 0 })
}
