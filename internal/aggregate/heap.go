package aggregate

import "stsql/internal/column"

// heaps are pairing heaps of a multiset's entries. Each is known by its top.
type heaps struct {
	nodes  []node // one for each entry
	values *column.Vector
	better int // what column.Compare gives when its first value belongs above the second
}

// node is an entry's place in its heap. Nodes are named by their entry plus one, so 0 is none.
type node struct {
	child, sibling int32
	inHeap         bool
}

func (h heaps) beats(a, b int32) bool {
	return column.Compare(h.values, int(a-1), h.values, int(b-1)) == h.better
}

// push adds a node to a heap and returns the new top.
func (h heaps) push(top, added int32) int32 {
	h.nodes[added-1] = node{inHeap: true}
	return h.meld(top, added)
}

// meld joins two heaps and returns the top, whose sibling means nothing.
func (h heaps) meld(a, b int32) int32 {
	if a == 0 || b == 0 {
		return a + b
	}
	if h.beats(b, a) {
		a, b = b, a
	}
	h.nodes[b-1].sibling, h.nodes[a-1].child = h.nodes[a-1].child, b
	return a
}

// pop removes the top of a heap and returns the new one. It melds the children in pairs, and then
// the pairs from the last to the first, which is what makes its average cost logarithmic.
func (h heaps) pop(top int32) int32 {
	h.nodes[top-1].inHeap = false
	var pairs int32
	for next := h.nodes[top-1].child; next != 0; {
		a, b := next, h.nodes[next-1].sibling
		if next = 0; b != 0 {
			next = h.nodes[b-1].sibling
		}
		pair := h.meld(a, b)
		h.nodes[pair-1].sibling, pairs = pairs, pair
	}
	for top = 0; pairs != 0; {
		pair := pairs
		pairs = h.nodes[pair-1].sibling
		top = h.meld(top, pair)
	}
	return top
}
