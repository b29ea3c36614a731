package window

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
)

// drafts is the windows that are shown but not final. Each is one pane, so a correction costs one
// merge for each row of output that it can change.
type drafts struct {
	*panes
	keys    int // counting the span
	changes *group.Changes
	out     *output

	partials *column.Batch
	rows     []int32
	windows  []int64
}

func newDrafts(spec group.Spec, out *output, batchRows int) *drafts {
	return &drafts{
		panes: newPanes(spec, batchRows), keys: len(spec.Keys), changes: group.NewChanges(spec), out: out,
		partials: spec.NewPartials(),
	}
}

// add takes partial results that each span one window.
func (d *drafts) add(partials *column.Batch) { d.merge(partials, d.changes) }

// addFrom takes some slots of the slider's current window.
func (d *drafts) addFrom(s *slider, window int64, slots []int32) {
	d.partials.Reset()
	s.export(window, slots, d.partials)
	d.add(d.partials)
}

// correct adds each partial result to those of its windows that are before next. It returns the
// partial results for the other windows, which are borrowed until the next call.
func (d *drafts) correct(partials *column.Batch, next int64) *column.Batch {
	firsts, lasts := spansOf(partials.Columns[:d.keys])
	if slices.Min(firsts) >= next {
		return partials
	}
	for row, first := range firsts {
		for window := first; window <= lasts[row] && window < next; window++ {
			if d.rows, d.windows = append(d.rows, int32(row)), append(d.windows, window); len(d.rows) == d.batchRows {
				d.flush(partials)
			}
		}
	}
	d.flush(partials)
	rest := d.where(partials, func(last int64) bool { return last >= next })
	firsts, _ = spansOf(rest.Columns[:d.keys])
	for row, first := range firsts {
		firsts[row] = max(first, next)
	}
	return rest
}

// flush adds the listed rows of partials, each to its listed window.
func (d *drafts) flush(partials *column.Batch) {
	d.partials.Select(partials, d.rows)
	firsts, lasts := spansOf(d.partials.Columns[:d.keys])
	copy(firsts, d.windows)
	copy(lasts, d.windows)
	d.add(d.partials)
	d.rows, d.windows = d.rows[:0], d.windows[:0]
}

// restore takes the saved rows of windows before next as shown, and returns the others as correct does.
func (d *drafts) restore(saved *column.Batch, next int64) *column.Batch {
	d.merge(d.where(saved, func(last int64) bool { return last < next }), nil)
	return d.where(saved, func(last int64) bool { return last >= next })
}

// where copies the partial results whose last window is wanted.
func (d *drafts) where(partials *column.Batch, wanted func(last int64) bool) *column.Batch {
	_, lasts := spansOf(partials.Columns[:d.keys])
	for row, last := range lasts {
		if wanted(last) {
			d.rows = append(d.rows, int32(row))
		}
	}
	d.partials.Select(partials, d.rows)
	d.rows = d.rows[:0]
	return d.partials
}

// emit passes on what has changed. Like freeBefore, it does nothing if d is nil.
func (d *drafts) emit(out *operator.Emitter) error {
	if d == nil {
		return nil
	}
	return d.changes.Emit(out, d.table, func(groups []int32) *column.Batch { return d.out.beginPanes(d.table, groups) })
}

func (d *drafts) freeBefore(window int64) {
	if d == nil {
		return
	}
	for d.first() < window {
		d.table.Drop(d.take(window).groups)
	}
	d.compact(func() []*pane { return nil }, operator.Start)
}
