package aggregate

import "stsql/internal/column"

// ranking is MIN or MAX of values that can be taken back. Each group's values form a pairing heap,
// from which one that has gone is removed only when it is on top.
type ranking struct {
	multiset
	better int
	nodes  []node
	tops   []int32 // for each group
}

func newRanking(t column.Type, better int) *Function {
	return &Function{Result: t, State: multisetState, Retracts: true, New: func() Accumulator {
		r := &ranking{better: better}
		r.multiset = newMultiset(t, r)
		return r
	}}
}

func (r *ranking) Grow(n int) {
	r.multiset.Grow(n)
	r.tops = column.Extend(r.tops, n)
}

func (r *ranking) Reset() {
	r.multiset.Reset()
	r.nodes, r.tops = r.nodes[:0], r.tops[:0]
}

func (r *ranking) Bytes() int { return r.multiset.Bytes() + bytesOf(r.nodes) + bytesOf(r.tops) }

func (r *ranking) flip(entries []int32, _ []int64) {
	r.nodes = column.Extend(r.nodes, len(r.entries))
	for _, id := range entries {
		r.push(id)
	}
}

func (r *ranking) renumbered() {
	r.nodes = make([]node, len(r.entries))
	clear(r.tops)
	for id := range r.entries {
		r.push(int32(id))
	}
}

func (r *ranking) heaps() heaps { return heaps{r.nodes, r.held(), r.better} }

// push puts an entry in its group's heap, if it belongs there.
func (r *ranking) push(id int32) {
	if r.entries[id].count > 0 && !r.nodes[id].inHeap {
		top := &r.tops[r.owners()[id]]
		*top = r.heaps().push(*top, id+1)
	}
}

func (r *ranking) Finish(groups []int32, out *column.Vector) []column.Fault {
	for _, g := range groups {
		top := r.tops[g]
		for top != 0 && r.entries[top-1].count <= 0 {
			top = r.heaps().pop(top)
		}
		if r.tops[g] = top; top == 0 {
			out.AppendNulls(1)
		} else {
			out.AppendRange(r.held(), int(top-1), int(top))
		}
	}
	for row, f := range out.Floats {
		if f == 0 {
			out.Floats[row] = 0 // the entry for both zeros may have the sign of one that was taken back
		}
	}
	return nil
}
