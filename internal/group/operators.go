package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// combine is the first phase. It holds nothing between steps.
type combine struct {
	operator.Emitter
	table      *Table
	keys, args []int
	keyVectors []*column.Vector
}

// maxPartials bounds a combiner within a step, in which a join may give it any number of rows.
const maxPartials = 1 << 16

// NewCombine returns the operator that turns rows into partial results. Keys and args are columns
// of its input; the argument of COUNT(*) is -1.
func NewCombine(out operator.Emitter, spec Spec, keys, args []int) operator.Operator {
	return &combine{Emitter: out, table: NewTable(spec), keys: keys, args: args}
}

func (c *combine) Push(b *column.Batch) error {
	c.keyVectors = column.Pick(c.keyVectors, b.Columns, c.keys)
	groups := c.table.insert(c.keyVectors, b.Rows)
	for i, a := range c.table.accumulators {
		var arg *column.Vector
		if c.args[i] >= 0 {
			arg = b.Columns[c.args[i]]
		}
		a.Update(groups, arg, b.Weights)
	}
	if c.table.Len() >= maxPartials {
		return c.flush()
	}
	return nil
}

func (c *combine) flush() error {
	defer c.table.Reset()
	for groups := range slices.Chunk(c.table.groups(), c.BatchRows) {
		if err := c.Emit(c.table.Export(groups), nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *combine) Advance(watermark int64) error {
	if err := c.flush(); err != nil {
		return err
	}
	return c.Next.Advance(watermark)
}

// total is the second phase of an aggregation that has no window.
type total struct {
	operator.Emitter
	table *Table
	done  bool
}

// NewTotal returns the operator that merges partial results and, at the end of its input, emits
// the keys and the results. With no keys it emits one row even if it had no input.
func NewTotal(out operator.Emitter, spec Spec) operator.Stateful {
	return &total{Emitter: out, table: NewTable(spec)}
}

func (t *total) Push(b *column.Batch) error {
	t.Restore(b)
	return nil
}

func (t *total) Advance(watermark int64) error {
	if watermark != operator.End {
		return t.Next.Advance(operator.Start)
	}
	if !t.done {
		t.done = true
		if err := t.emit(); err != nil {
			return err
		}
	}
	return t.Next.Advance(operator.End)
}

func (t *total) emit() error {
	spec := t.table.spec
	if len(spec.Keys) == 0 {
		t.table.insert(nil, 1)
	}
	out := column.NewBatch(slices.Concat(spec.Keys, spec.ResultTypes()))
	for groups := range slices.Chunk(t.table.groups(), t.BatchRows) {
		out.Reset()
		for i, key := range t.table.Keys() {
			out.Columns[i].AppendRows(key, groups)
		}
		out.Rows = len(groups)
		if err := t.Emit(out, t.table.Finish(groups, out.Columns[len(spec.Keys):])); err != nil {
			return err
		}
	}
	t.table = NewTable(spec)
	return nil
}

func (t *total) Save(emit func(*column.Batch)) {
	for groups := range slices.Chunk(t.table.groups(), t.BatchRows) {
		emit(t.table.Export(groups))
	}
}

func (t *total) Restore(b *column.Batch) { t.table.Merge(b) }
