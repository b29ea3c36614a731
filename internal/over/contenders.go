package over

import (
	"math"
	"slices"

	"stsql/internal/column"
)

// mostHeatRows is the greatest limit for which a heat is run.
const mostHeatRows = 32

// heat finds the rows of a batch that others of the same batch put past the limit, going by their prefixes alone.
// On a busy key that is most of them, and they need be neither copied nor put in a tree.
type heat struct {
	prefixes []uint64
	// lanes has, for each key that the batch has, its place in best plus one.
	lanes []int32
	// best has the least prefixes of each of those keys, as many as the limit, ascending.
	best []uint64
}

// contenders selects the rows of b that may be within the limit.
func (t *top) contenders(b *column.Batch, keys []int32) []int32 {
	rows := t.selection[:0]
	for row, key := range keys {
		if t.matters(b, row, key) {
			rows = append(rows, int32(row))
		}
	}
	if t.spec.Limit < 1 || t.spec.Limit > mostHeatRows || t.spec.Kind == DenseRank && t.spec.Limit > 1 || len(t.spec.Order) == 0 {
		return rows
	}
	h := &t.heat
	h.prefixes, h.lanes = column.Resize(h.prefixes, b.Rows), column.Extend(h.lanes, len(t.trees))
	for _, row := range rows {
		h.prefixes[row] = t.prefix(b, int(row))
	}
	return h.run(rows, keys, int(t.spec.Limit))
}

// run removes from rows those that have, among them, as many as limit of their key with a lesser prefix.
func (h *heat) run(rows, keys []int32, limit int) []int32 {
	h.best = h.best[:0]
	for _, row := range rows {
		lane := &h.lanes[keys[row]]
		if *lane == 0 {
			*lane = int32(len(h.best)) + 1
			for range limit {
				h.best = append(h.best, math.MaxUint64)
			}
		}
		best, prefix := h.best[*lane-1:][:limit], h.prefixes[row]
		for i := limit - 1; i >= 0 && prefix < best[i]; i-- {
			if i+1 < limit {
				best[i+1] = best[i]
			}
			best[i] = prefix
		}
	}
	rows = slices.DeleteFunc(rows, func(row int32) bool { return h.prefixes[row] > h.best[int(h.lanes[keys[row]])+limit-2] })
	for _, row := range rows { // each key has kept one
		h.lanes[keys[row]] = 0
	}
	return rows
}
