package window

import (
	"container/heap"
	"slices"

	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
)

// span is a range of windows, both ends included.
type span struct{ first, last int64 }

// pane is the partial results, one for each key, of the rows that count in one span.
type pane struct {
	span
	groups []int32 // in the table of panes
	slots  []int32 // the same keys in the slider, while the pane is in the current window
}

// panes holds all panes in one table, whose last two keys are the span. A pane therefore costs
// little more than its rows, however many there are.
type panes struct {
	spec         group.Spec
	table, spare *group.Table
	batchRows    int
	// waiting has the panes that have not been taken; only they can get more rows.
	waiting paneHeap
	bySpan  map[span]*pane
}

func newPanes(spec group.Spec, batchRows int) *panes {
	return &panes{spec: spec, table: group.NewTable(spec), spare: group.NewTable(spec), batchRows: batchRows, bySpan: map[span]*pane{}}
}

// spansOf returns the last two of keys.
func spansOf(keys []*column.Vector) (firsts, lasts []int64) {
	return keys[len(keys)-2].Ints, keys[len(keys)-1].Ints
}

// merge adds partial results, and notes that in changes unless it is nil.
func (p *panes) merge(partials *column.Batch, changes *group.Changes) {
	known := p.table.Len()
	p.table.Merge(partials, changes)
	firsts, lasts := spansOf(p.table.Keys())
	var current *pane
	for g := known; g < p.table.Len(); g++ {
		if s := (span{firsts[g], lasts[g]}); current == nil || current.span != s {
			if current = p.bySpan[s]; current == nil {
				current = &pane{span: s}
				p.bySpan[s] = current
				heap.Push(&p.waiting, current)
			}
		}
		current.groups = append(current.groups, int32(g))
	}
}

// first returns the earliest window of the waiting panes, or End.
func (p *panes) first() int64 {
	if len(p.waiting) == 0 {
		return operator.End
	}
	return p.waiting[0].first
}

// take removes and returns a waiting pane whose first window is at most window, or nil.
func (p *panes) take(window int64) *pane {
	if len(p.waiting) == 0 || p.waiting[0].first > window {
		return nil
	}
	taken := heap.Pop(&p.waiting).(*pane)
	delete(p.bySpan, taken.span)
	return taken
}

// export lends the partial results of some panes to emit.
func (p *panes) export(of []*pane, emit func(*column.Batch)) {
	for _, each := range of {
		for groups := range slices.Chunk(each.groups, p.batchRows) {
			emit(p.table.Export(groups))
		}
	}
}

// compact moves the waiting panes and those in use to an empty table, once most groups are gone.
// So a key that never comes again leaves nothing behind.
func (p *panes) compact(inUse func() []*pane, firstWhole int64) {
	if !p.table.IsWasteful() {
		return
	}
	p.forgetEmptied(firstWhole)
	for _, each := range append(inUse(), p.waiting...) {
		for groups := range slices.Chunk(each.groups, p.batchRows) {
			copy(groups, p.spare.Merge(p.table.Export(groups), nil))
		}
	}
	p.table.Reset()
	p.table, p.spare = p.spare, p.table
	if p.table.Len() == 0 { // a stream that has gone quiet keeps no memory for reuse
		p.table, p.spare = group.NewTable(p.spec), group.NewTable(p.spec)
	}
	p.table.MarkCompact()
}

// forgetEmptied removes the groups whose rows have all been taken back. A pane that starts before
// firstWhole is left alone: corrections can add up to no rows and yet to a sum.
func (p *panes) forgetEmptied(firstWhole int64) {
	p.waiting = slices.DeleteFunc(p.waiting, func(each *pane) bool {
		if each.first >= firstWhole {
			each.groups = p.table.Present(each.groups)
		}
		if len(each.groups) == 0 {
			delete(p.bySpan, each.span)
		}
		return len(each.groups) == 0
	})
	heap.Init(&p.waiting)
}

// paneHeap has the pane with the earliest first window on top.
type paneHeap []*pane

func (h paneHeap) Len() int           { return len(h) }
func (h paneHeap) Less(i, j int) bool { return h[i].first < h[j].first }
func (h paneHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *paneHeap) Push(p any)        { *h = append(*h, p.(*pane)) }

func (h *paneHeap) Pop() any {
	end := len(*h) - 1
	p := (*h)[end]
	(*h)[end], *h = nil, (*h)[:end]
	return p
}
