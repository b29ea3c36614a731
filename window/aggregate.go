package window

import (
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
)

type merger struct {
	operator.Emitter
	grid   calendar.Grid
	keys   int // not counting the span
	panes  *panes
	slider *slider // nil unless windows overlap
	next   int64   // the first window that has not closed
	out    *column.Batch
}

// NewAggregate returns the operator that merges partial results and emits each window when the
// watermark reaches its end. The last two keys of spec are the columns that NewAssign adds.
// Its output has the other keys, window_start, window_end, window_time and the results.
func NewAggregate(out operator.Emitter, grid calendar.Grid, spec group.Spec) operator.Stateful {
	keys := len(spec.Keys) - 2
	bounds := []column.Type{column.Timestamp, column.Timestamp, column.Timestamp}
	a := &merger{
		Emitter: out, grid: grid, keys: keys, panes: newPanes(spec, out.BatchRows), next: operator.Start,
		out: column.NewBatch(slices.Concat(spec.Keys[:keys], bounds, spec.ResultTypes())),
	}
	if grid.Size > grid.Slide {
		a.slider = newSlider(spec, a.panes, grid.Size/grid.Slide)
	}
	return a
}

func (a *merger) Push(b *column.Batch) error {
	a.panes.merge(b)
	return nil
}

func (a *merger) Advance(watermark int64) error {
	firstOpen := watermark
	if watermark != operator.Start && watermark != operator.End {
		firstOpen = a.grid.First(watermark)
	}
	if firstOpen > a.next {
		closeBefore := a.closeTumbling
		if a.slider != nil {
			closeBefore = a.closeHopping
		}
		if err := closeBefore(firstOpen); err != nil {
			return err
		}
		a.next = firstOpen
		a.panes.compact(a.slider.panesInWindow)
	}
	return a.Next.Advance(watermark)
}

// closeTumbling emits the panes as they are, since each is one whole window.
func (a *merger) closeTumbling(firstOpen int64) error {
	var closed []int32
	for p := a.panes.take(firstOpen - 1); p != nil; p = a.panes.take(firstOpen - 1) {
		closed = append(closed, p.groups...)
		a.panes.drop(p)
	}
	table := a.panes.table
	windows := table.Keys()[a.keys].Ints
	for groups := range slices.Chunk(closed, a.BatchRows) {
		a.startBatch(table.Keys(), groups, func(g int32) int64 { return windows[g] })
		if err := a.Emit(a.out, table.Finish(groups, a.results())); err != nil {
			return err
		}
	}
	return nil
}

func (a *merger) closeHopping(firstOpen int64) error {
	for window := a.next; ; window++ {
		if a.slider.isEmpty() {
			if len(a.panes.waiting) == 0 {
				return nil
			}
			window = max(window, a.panes.waiting[0].first)
		}
		if window >= firstOpen {
			return nil
		}
		for slots := range slices.Chunk(a.slider.enter(window), a.BatchRows) {
			a.startBatch(a.slider.keys.Keys.Columns, slots, func(int32) int64 { return window })
			if err := a.Emit(a.out, a.slider.finish(slots, a.results())); err != nil {
				return err
			}
		}
		a.slider.leave(window)
	}
}

// startBatch fills the keys and the bounds of the output with some rows of keys.
func (a *merger) startBatch(keys []*column.Vector, rows []int32, windowOf func(row int32) int64) {
	a.out.Reset()
	a.out.Rows = len(rows)
	for i := range a.keys {
		a.out.Columns[i].AppendRows(keys[i], rows)
	}
	starts, ends, times := a.out.Columns[a.keys], a.out.Columns[a.keys+1], a.out.Columns[a.keys+2]
	var window, start, end int64
	for i, row := range rows {
		if w := windowOf(row); i == 0 || w != window {
			window, start, end = w, a.grid.Start(w), a.grid.End(w)
		}
		starts.Ints, ends.Ints, times.Ints = append(starts.Ints, start), append(ends.Ints, end), append(times.Ints, end-1)
	}
}

func (a *merger) results() []*column.Vector { return a.out.Columns[a.keys+3:] }

// Save leaves out the slider: it is made again from the panes.
func (a *merger) Save(emit func(*column.Batch)) {
	a.panes.export(append(a.slider.panesInWindow(), a.panes.waiting...), emit)
}

func (a *merger) Restore(b *column.Batch) { a.panes.merge(b) }
