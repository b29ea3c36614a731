package over

import (
	"stsql/internal/column"
	"stsql/internal/order"
	"stsql/internal/state"
)

// history has the rows that have come since the last compaction, chained by run. A run is the rows of
// a key from its first one, or from its first after it was forgotten. Row 0, of NULLs, and run 0 stand for none.
type history struct {
	*Spec
	rows  *column.Batch
	links []link // for each row
	runs  []run

	keys    *state.KeyTable
	current []int32 // each key's latest run
	vectors []*column.Vector

	evaluators []evaluator // for each call
}

type link struct {
	run, next int32
	// isPeer says that the row ties with the one before it.
	isPeer bool
}

type run struct {
	last int32
	// waiting is the first of the rows, up to the last, that wait for more peers.
	waiting int32
	// forgotten is the key's run before this one.
	forgotten int32
}

func newHistory(spec *Spec) *history {
	h := &history{
		Spec: spec, rows: column.NullRow(spec.Types), links: []link{{}}, runs: []run{{}},
		keys: state.NewKeyTable(column.Pick(nil, spec.Types, spec.Keys)),
	}
	for _, call := range spec.Calls {
		h.evaluators = append(h.evaluators, newEvaluator(h, call))
	}
	return h
}

// reset empties h and keeps its memory.
func (h *history) reset() {
	h.rows.Keep([]int32{0})
	h.keys.Reset()
	h.links, h.runs, h.current = h.links[:1], h.runs[:1], h.current[:0]
	for _, e := range h.evaluators {
		e.reset()
	}
}

// add appends the rows of b, which may have further columns, and returns the number of the first.
func (h *history) add(b *column.Batch) (first int32) {
	first = int32(h.rows.Rows)
	h.rows.Append(&column.Batch{Columns: b.Columns[:len(h.Types)], Rows: b.Rows})
	h.vectors = column.Pick(h.vectors, b.Columns, h.Keys)
	keys := h.keys.Insert(h.vectors, b.Rows)
	h.current = column.Extend(h.current, h.keys.Len())
	for i, key := range keys {
		row, id := first+int32(i), h.current[key]
		previous := h.runs[id].last
		if id == 0 || h.Keep != Forever && h.isForgotten(id, h.time(row)) {
			h.runs = append(h.runs, run{forgotten: id})
			id, previous = int32(len(h.runs)-1), 0
			h.current[key] = id
		} else {
			h.links[previous].next = row
		}
		h.runs[id].last = row
		h.links = append(h.links, link{run: id, isPeer: previous != 0 && h.arePeers(previous, row)})
	}
	return first
}

func (h *history) arePeers(a, b int32) bool {
	return !h.NoPeers && order.CompareRows(h.Order, h.rows, int(a), h.rows, int(b)) == 0
}

func (h *history) time(row int32) int64 { return h.rows.Columns[h.Time].Ints[row] }

// isForgotten reports whether a row of some time, or any later, cannot continue a run.
func (h *history) isForgotten(id int32, at int64) bool {
	return h.Keep != Forever && h.time(h.runs[id].last)+h.Keep < at
}

// endsPeers reports whether a row is the last of its peers so far.
func (h *history) endsPeers(row int32) bool { return !h.links[h.links[row].next].isPeer }

func (h *history) bytes() int {
	size := h.rows.Bytes() + h.keys.Bytes() + 12*len(h.links) + 12*len(h.runs) + 4*len(h.current)
	for _, e := range h.evaluators {
		size += e.bytes()
	}
	return size
}
