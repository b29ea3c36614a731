package aggregate

import "stsql/internal/column"

// ranking is MIN or MAX of values that can be taken back. Each group's values form a pairing heap,
// from which one that has gone is removed only when it is on top.
type ranking struct {
	multiset
	better int     // what column.Compare gives when its first value wins
	nodes  []node  // one for each entry
	tops   []int32 // for each group
}

// node is an entry's place in its heap. Nodes are named by their entry plus one, so 0 is none.
type node struct {
	child, sibling int32
	inHeap         bool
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

// push puts an entry in its group's heap, if it belongs there.
func (r *ranking) push(id int32) {
	if r.entries[id].count > 0 && !r.nodes[id].inHeap {
		r.nodes[id] = node{inHeap: true}
		top := &r.tops[r.owners()[id]]
		*top = r.meld(*top, id+1)
	}
}

// meld joins two heaps and returns the top, whose sibling means nothing.
func (r *ranking) meld(a, b int32) int32 {
	if a == 0 || b == 0 {
		return a + b
	}
	if column.Compare(r.held(), int(b-1), r.held(), int(a-1)) == r.better {
		a, b = b, a
	}
	r.nodes[b-1].sibling, r.nodes[a-1].child = r.nodes[a-1].child, b
	return a
}

// pop removes the top of a heap and returns the new one. It melds the children in pairs, and then
// the pairs from the last to the first, which is what makes its average cost logarithmic.
func (r *ranking) pop(top int32) int32 {
	r.nodes[top-1].inHeap = false
	var pairs int32
	for next := r.nodes[top-1].child; next != 0; {
		a, b := next, r.nodes[next-1].sibling
		if next = 0; b != 0 {
			next = r.nodes[b-1].sibling
		}
		pair := r.meld(a, b)
		r.nodes[pair-1].sibling, pairs = pairs, pair
	}
	for top = 0; pairs != 0; {
		pair := pairs
		pairs = r.nodes[pair-1].sibling
		top = r.meld(top, pair)
	}
	return top
}

func (r *ranking) Finish(groups []int32, out *column.Vector) []column.Fault {
	for _, g := range groups {
		top := r.tops[g]
		for top != 0 && r.entries[top-1].count <= 0 {
			top = r.pop(top)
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
