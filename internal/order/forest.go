package order

// forest is any number of skew heaps over rows that are numbered from 0. A heap is named by its
// root, which has its least value, and needs no memory of its own.
type forest []node

type node struct {
	value       int64
	left, right int32
}

// none is no row, and the empty heap.
const none = -1

// add puts a row into a heap and returns the new root.
func (f forest) add(root, row int32, value int64) int32 {
	f[row] = node{value, none, none}
	return f.meld(root, row)
}

// pop returns the heap without its root.
func (f forest) pop(root int32) int32 { return f.meld(f[root].left, f[root].right) }

func (f forest) meld(a, b int32) (root int32) {
	link := &root
	for a != none && b != none {
		if f[b].value < f[a].value {
			a, b = b, a
		}
		top := &f[a]
		*link, link = a, &top.left
		a, top.right = top.right, top.left
	}
	*link = max(a, b)
	return root
}
