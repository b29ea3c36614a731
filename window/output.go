package window

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/group"
)

// output is the batch in which results are emitted: keys, the window's bounds, and the results.
type output struct {
	grid  Series
	keys  int // not counting the span
	batch *column.Batch
}

var boundTypes = []column.Type{column.Timestamp, column.Timestamp, column.Timestamp}

func newOutput(grid Series, spec group.Spec) *output {
	keys := len(spec.Keys) - 2
	return &output{grid, keys, column.NewBatch(slices.Concat(spec.Keys[:keys], boundTypes, spec.ResultTypes()))}
}

// begin returns the batch with some rows of keys and their bounds, and no results yet.
func (o *output) begin(keys []*column.Vector, rows []int32, windowOf func(row int32) int64) *column.Batch {
	b := o.batch
	b.Reset()
	b.Rows = len(rows)
	for i := range o.keys {
		b.Columns[i].AppendRows(keys[i], rows)
	}
	for _, v := range b.Columns[o.keys:][:len(boundTypes)] {
		v.Resize(len(rows))
	}
	starts, ends, times := b.Columns[o.keys].Ints, b.Columns[o.keys+1].Ints, b.Columns[o.keys+2].Ints
	var window, start, end int64
	for i, row := range rows {
		if w := windowOf(row); i == 0 || w != window {
			window, start, end = w, o.grid.Start(w), o.grid.End(w)
		}
		starts[i], ends[i], times[i] = start, end, end-1
	}
	return b
}

// beginPanes is begin for groups of panes that each span one window.
func (o *output) beginPanes(table *group.Table, groups []int32) *column.Batch {
	windows, _ := spansOf(table.Keys())
	return o.begin(table.Keys(), groups, func(g int32) int64 { return windows[g] })
}

func (o *output) results() []*column.Vector { return o.batch.Columns[o.keys+len(boundTypes):] }
