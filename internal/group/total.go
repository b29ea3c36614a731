package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// total is the second phase of an aggregation that has no window.
type total struct {
	operator.Emitter
	table   *Table
	changes *Changes // nil if only the final results are emitted
	out     *column.Batch
	done    bool
}

// NewTotal returns the operator that merges partial results and emits the keys and the results: at
// the end of its input or, if changes is set, as they change. With no keys there is one row even if
// there is no input. The operator is also an operator.Holder.
func NewTotal(out operator.Emitter, spec Spec, changes bool) operator.Stateful {
	results := column.NewBatch(slices.Concat(spec.Keys, spec.ResultTypes()))
	if changes && spec.TTL > 0 && !spec.Retracts {
		return &expiring{Emitter: out, runs: newRuns(spec), changes: NewChanges(spec), out: results}
	}
	t := &total{Emitter: out, table: NewTable(spec), out: results}
	if changes {
		t.changes = NewChanges(spec)
	}
	return t
}

func (t *total) Push(b *column.Batch) error {
	t.table.Merge(b, t.changes)
	return nil
}

func (t *total) Advance(watermark int64) error {
	if !t.done {
		t.done = watermark == operator.End
		if err := t.emit(); err != nil {
			return err
		}
		t.free()
	}
	return t.Next.Advance(untilEnd(watermark))
}

// untilEnd returns the watermark of a result that has no event time.
func untilEnd(watermark int64) int64 {
	if watermark == operator.End {
		return operator.End
	}
	return operator.Start
}

func (t *total) emit() error {
	if t.changes == nil && !t.done {
		return nil
	}
	t.table.showEmpty(t.changes)
	if t.changes != nil {
		return t.changes.Emit(&t.Emitter, t.table, t.begin)
	}
	for groups := range slices.Chunk(t.table.Present(t.table.groups()), t.BatchRows) {
		out := t.begin(groups)
		if err := t.Emit(out, t.table.Finish(groups, out.Columns[len(t.table.Keys()):])); err != nil {
			return err
		}
	}
	return nil
}

func (t *total) begin(groups []int32) *column.Batch { return withKeys(t.out, t.table.Keys(), groups) }

// withKeys empties out and fills its first columns with some rows of keys.
func withKeys(out *column.Batch, keys []*column.Vector, rows []int32) *column.Batch {
	out.Reset()
	for i, key := range keys {
		out.Columns[i].AppendRows(key, rows)
	}
	out.Rows = len(rows)
	return out
}

func (t *total) free() {
	if t.done {
		t.table = NewTable(t.table.spec)
	} else if t.table.IsWasteful() {
		compact := NewTable(t.table.spec)
		t.Save(func(b *column.Batch) { compact.Merge(b, nil) })
		compact.MarkCompact()
		t.table = compact
	}
}

func (t *total) Save(emit func(*column.Batch)) {
	for groups := range slices.Chunk(t.table.Present(t.table.groups()), t.BatchRows) {
		emit(t.table.Export(groups))
	}
}

func (t *total) Restore(b *column.Batch) { t.table.Merge(b, nil) }
func (t *total) Size() stats.Size        { return t.table.Size() }
func (t *total) Due() int64              { return operator.End }
