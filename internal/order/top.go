package order

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// TopSpec describes an ORDER BY with a LIMIT or an OFFSET whose result is updating.
type TopSpec struct {
	Types []column.Type
	// Keys may be empty. Ties are broken by the other columns.
	Keys []Key
	// The result is the rows from number Start up to number End.
	Start, End int64
	// Retracts says that the input is updating, so that any row may yet be needed.
	Retracts bool
}

// top finds its result as the first End rows less the first Start rows.
type top struct {
	operator.Emitter
	TopSpec
	held       *ranked
	start, end *prefix // start is nil if there is no offset
	changes    *net    // to the result, in this step

	entering, moved *column.Batch
	rows            []int32
}

// ranked is different rows, numbered, each with the count of its copies.
type ranked struct {
	*state.KeyTable
	order  []Key
	counts []int64
	live   int // rows whose count is not 0
}

func (r *ranked) compare(a, b int32) int {
	return CompareRows(r.order, r.Keys, int(a), r.Keys, int(b))
}

func (r *ranked) setCount(id int32, count int64) {
	if r.counts[id] == 0 {
		r.live++
	}
	if r.counts[id] = count; count == 0 {
		r.live--
	}
}

// NewTop returns the operator that emits, at each Advance, the changes to a range of the sorted
// rows. It has one partition.
func NewTop(out operator.Emitter, spec TopSpec) operator.Stateful {
	held := &ranked{KeyTable: state.NewKeyTable(spec.Types), order: ThenOtherColumns(spec.Keys, len(spec.Types))}
	t := &top{
		Emitter: out, TopSpec: spec, held: held, end: newPrefix(held, spec.End), changes: newNet(spec.Types, spec.Keys, 0),
		entering: column.NewBatch(spec.Types), moved: column.NewBatch(spec.Types),
	}
	if spec.Start > 0 {
		t.start = newPrefix(held, min(spec.Start, spec.End))
	}
	return t
}

func (t *top) Push(b *column.Batch) error {
	t.add(b)
	return nil
}

func (t *top) add(b *column.Batch) {
	if !t.Retracts {
		b = t.contenders(b)
	}
	ids := t.held.Insert(b.Columns, b.Rows)
	t.held.counts = column.Extend(t.held.counts, t.held.Len())
	for row, id := range ids {
		t.held.setCount(id, t.held.counts[id]+b.Weight(row))
	}
	t.record(t.end.update(ids), +1)
	if t.start != nil {
		t.record(t.start.update(ids), -1)
	}
	if !t.Retracts {
		t.end.forgetRest()
	}
	t.compact()
}

// contenders returns the rows of b that would get among the first End.
func (t *top) contenders(b *column.Batch) *column.Batch {
	last, ok := t.end.last()
	if !ok || t.end.room > 0 {
		return b
	}
	t.rows = t.rows[:0]
	for row := range b.Rows {
		if CompareRows(t.held.order, b, row, t.held.Keys, int(last)) < 0 {
			t.rows = append(t.rows, int32(row))
		}
	}
	t.entering.Select(b, t.rows)
	return t.entering
}

func (t *top) record(m *moves, sign int64) {
	t.moved.Select(t.held.Keys, m.ids)
	for _, copies := range m.copies {
		t.moved.Weights = append(t.moved.Weights, sign*copies)
	}
	t.changes.Add(t.moved)
}

// compact frees the rows that have no copies left, if they are the greater part.
func (t *top) compact() {
	const slack = 64
	held := t.held
	if held.Len() <= 2*held.live+slack {
		return
	}
	t.rows = slices.DeleteFunc(column.Sequence(t.rows, 0, held.Len()), func(id int32) bool { return held.counts[id] == 0 })
	held.Keep(t.rows)
	held.counts = column.Gather(held.counts[:0], held.counts, t.rows)
	t.end.keep(t.rows)
	if t.start != nil {
		t.start.keep(t.rows)
	}
}

func (t *top) Advance(watermark int64) error {
	if err := t.changes.drain(&t.Emitter); err != nil {
		return err
	}
	if watermark != operator.End {
		watermark = operator.Start // a row of any time may yet be taken back
	}
	return t.Next.Advance(watermark)
}

func (t *top) Save(emit func(*column.Batch)) {
	saved := state.NewBag(t.Types)
	saved.Add(&column.Batch{Columns: t.held.Keys.Columns, Rows: t.held.Len(), Weights: t.held.counts})
	saveBag(saved, t.BatchRows, emit)
}

func (t *top) Restore(b *column.Batch) {
	t.add(b)
	t.changes.Reset() // the saved operator has shown them
}

func (t *top) Size() stats.Size {
	if t.held.live == 0 {
		return stats.Size{}
	}
	const bytesBesideARow = 24 // its count, and its place in a prefix
	return stats.Size{Rows: t.held.live, Bytes: t.held.Bytes() + bytesBesideARow*t.held.Len()}
}

func (t *top) Due() int64 { return operator.End }
