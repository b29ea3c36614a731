package window

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Timing says when a window's results are emitted. They are final once the watermark reaches the
// window's end plus Lateness, and are then the same for every Show.
type Timing struct {
	Lateness int64
	Show     Show
}

// Show is when a window's results first come. Until they are final, a change takes back the old
// row and adds the new one.
type Show int

// The times at which results can first come.
const (
	WhenFinal Show = iota
	AtEnd          // when the watermark reaches the window's end
	Early          // in the step that brings the first row
)

// merger keeps the windows from next on as panes, and those before it that are not yet final as drafts.
type merger struct {
	operator.Emitter
	grid   Series
	timing Timing
	panes  *panes
	slider *slider // nil unless windows overlap
	drafts *drafts // nil if windows are shown only when final
	next   int64   // the first window that is not shown yet
	final  int64   // the first window that is not final yet
	out    *output
}

// NewAggregate returns the operator that merges partial results and emits those of each window.
// The last two keys of spec are the columns that NewAssign adds. Its output has the other keys,
// window_start, window_end, window_time and the results. The operator is also an operator.Holder.
func NewAggregate(out operator.Emitter, grid Series, spec group.Spec, timing Timing) operator.Stateful {
	a := &merger{
		Emitter: out, grid: grid, timing: timing, panes: newPanes(spec, out.BatchRows), out: newOutput(grid, spec),
		next: operator.Start, final: operator.Start,
	}
	if timing.Show != WhenFinal {
		a.drafts = newDrafts(spec, a.out, out.BatchRows)
	}
	if timing.Show == Early {
		a.next = operator.End
	} else if grid.Overlaps() {
		a.slider = newSlider(spec, a.panes, grid)
	}
	return a
}

func (a *merger) Push(b *column.Batch) error {
	if a.drafts != nil {
		b = a.drafts.correct(b, a.next)
	}
	a.panes.merge(b, nil)
	return nil
}

func (a *merger) Advance(watermark int64) error {
	heldBack := operator.Shift(watermark, -a.timing.Lateness)
	a.final = a.firstEndingAfter(heldBack)
	next := a.final
	if a.timing.Show == AtEnd {
		next = a.firstEndingAfter(watermark)
	}
	if err := a.drafts.emit(&a.Emitter); err != nil {
		return err
	}
	if next > a.next {
		showBefore := a.showTumbling
		if a.slider != nil {
			showBefore = a.showHopping
		}
		if err := showBefore(next); err != nil {
			return err
		}
		if err := a.drafts.emit(&a.Emitter); err != nil {
			return err
		}
		a.next = next
	}
	a.drafts.freeBefore(a.final)
	a.panes.compact(a.slider.panesInWindow, a.firstWhole())
	return a.Next.Advance(heldBack)
}

// firstWhole returns the window from which on each pane has the rows that it takes back. An earlier
// one may hold corrections to a pane that is already in the slider.
func (a *merger) firstWhole() int64 {
	if a.drafts != nil && a.slider != nil {
		return operator.Shift(a.next, 1)
	}
	return operator.Start
}

func (a *merger) firstEndingAfter(watermark int64) int64 {
	if watermark == operator.Start || watermark == operator.End {
		return watermark
	}
	return a.grid.First(watermark)
}

// showTumbling takes the panes as they are, since each is one whole window.
func (a *merger) showTumbling(next int64) error {
	table := a.panes.table
	var final, ended []int32
	for p := a.panes.take(next - 1); p != nil; p = a.panes.take(next - 1) {
		if p.first < a.final {
			final = append(final, p.groups...)
		} else {
			ended = append(ended, p.groups...)
		}
	}
	final, ended = table.Present(final), table.Present(ended)
	for groups := range slices.Chunk(final, a.BatchRows) {
		if err := a.Emit(a.out.beginPanes(table, groups), table.Finish(groups, a.out.results())); err != nil {
			return err
		}
	}
	for groups := range slices.Chunk(ended, a.BatchRows) {
		a.drafts.add(table.Export(groups))
	}
	table.Drop(final)
	table.Drop(ended)
	return nil
}

func (a *merger) showHopping(next int64) error {
	for window := a.firstHeld(a.next); window < next; window = a.firstHeld(window + 1) {
		for slots := range slices.Chunk(a.slider.enter(window), a.BatchRows) {
			if window >= a.final {
				a.drafts.addFrom(a.slider, window, slots)
				continue
			}
			out := a.out.begin(a.slider.keys.Keys.Columns, slots, func(int32) int64 { return window })
			if err := a.Emit(out, a.slider.finish(slots, a.out.results())); err != nil {
				return err
			}
		}
		a.slider.leave(window)
	}
	return nil
}

// firstHeld returns the first window, at or after from, that has a pane, or End.
func (a *merger) firstHeld(from int64) int64 {
	if a.slider.isEmpty() {
		return max(from, a.panes.first())
	}
	return from
}

// Due is when the next window is shown or, if that is sooner, when one that is shown becomes final.
func (a *merger) Due() int64 {
	due := a.endOf(a.firstHeld(a.next))
	if a.drafts == nil {
		return operator.Shift(due, a.timing.Lateness)
	}
	return min(due, operator.Shift(a.endOf(a.drafts.first()), a.timing.Lateness))
}

func (a *merger) endOf(window int64) int64 {
	if window == operator.End {
		return operator.End
	}
	return a.grid.End(window)
}

func (a *merger) Size() stats.Size {
	size := a.panes.table.Size()
	if a.slider != nil {
		size.Bytes += a.slider.bytes()
	}
	if a.drafts != nil {
		drafts := a.drafts.table.Size()
		size.Rows, size.Bytes = size.Rows+drafts.Rows, size.Bytes+drafts.Bytes
	}
	return size
}

// Save leaves out the slider: it is made again from the panes.
func (a *merger) Save(emit func(*column.Batch)) {
	a.panes.export(append(a.slider.panesInWindow(), a.panes.waiting...), emit)
	if a.drafts != nil {
		a.drafts.export(a.drafts.waiting, emit)
	}
}

func (a *merger) Restore(b *column.Batch) {
	if a.drafts != nil {
		b = a.drafts.restore(b, a.next)
	}
	a.panes.merge(b, nil)
}
