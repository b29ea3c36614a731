package over

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/order"
	"stsql/internal/state"
)

// forest is rows in treaps, one for each key. Row 0, of NULLs, stands for none.
type forest struct {
	// order leaves no ties between rows that differ.
	order []order.Key
	rows  pages
	nodes []node // for each row
	// live counts the rows that are in a tree.
	live int
	seed uint64
}

type node struct {
	// prefix decides most comparisons without a look at the columns.
	prefix   uint64
	children [2]int32
	priority uint32
	// key is noKey for a row that is in no tree.
	key int32
	// copies is how many the input has of the row, and was how many when its key was last shown.
	// There are fewer than none while a retraction is ahead of its row.
	copies, was int32
}

const noKey = -1

// The sides of a node, and the directions of a walk.
const (
	earlier = 0
	later   = 1
)

func newForest(types []column.Type, keys []order.Key, batchRows int) forest {
	return forest{order: order.ThenOtherColumns(keys, len(types)), rows: newPages(types, batchRows), nodes: []node{{key: noKey}}}
}

// grow appends rows of b, which may have further columns. They are in no tree yet.
func (f *forest) grow(b *column.Batch, rows []int32) (first int32) {
	first = int32(len(f.nodes))
	f.rows.add(b, rows)
	f.nodes = column.Resize(f.nodes, len(f.nodes)+len(rows))
	for i, row := range rows {
		f.seed++
		f.nodes[int(first)+i] = node{prefix: f.prefix(b, int(row)), priority: uint32(state.Mix(0, f.seed) >> 32), key: noKey}
	}
	return first
}

func (f *forest) prefix(b *column.Batch, row int) uint64 {
	if len(f.order) == 0 {
		return 0
	}
	return f.order[0].Prefix(b.Columns[f.order[0].Column], row)
}

func (f *forest) compare(a, b int32) int {
	if x, y := f.nodes[a].prefix, f.nodes[b].prefix; x != y || a == b {
		return cmp.Compare(x, y)
	}
	return f.compareBy(f.order, a, b)
}

func (f *forest) compareBy(keys []order.Key, a, b int32) int {
	x, i := f.rows.at(a)
	y, j := f.rows.at(b)
	return order.CompareRows(keys, x, i, y, j)
}

func sideOf(comparison int) int {
	if comparison > 0 {
		return later
	}
	return earlier
}

// insert returns the row in a tree that equals row. If there is none, it puts row there.
func (f *forest) insert(root *int32, row int32) int32 {
	at := *root
	if at == 0 {
		*root = row
		f.live++
		return row
	}
	comparison := f.compare(row, at)
	if comparison == 0 {
		return at
	}
	parent, side := &f.nodes[at], sideOf(comparison)
	found := f.insert(&parent.children[side], row)
	if id := parent.children[side]; id == row && f.nodes[id].priority > parent.priority {
		child := &f.nodes[id]
		parent.children[side], child.children[1-side], *root = child.children[1-side], at, id
	}
	return found
}

func (f *forest) remove(root *int32, row int32) {
	for *root != row {
		root = &f.nodes[*root].children[sideOf(f.compare(row, *root))]
	}
	rest := f.nodes[row].children
	for rest[earlier] != 0 && rest[later] != 0 {
		side := sideOf(cmp.Compare(f.nodes[rest[later]].priority, f.nodes[rest[earlier]].priority))
		*root, root = rest[side], &f.nodes[rest[side]].children[1-side]
		rest[side] = *root
	}
	*root, f.nodes[row].key = max(rest[earlier], rest[later]), noKey
	f.live--
}

// removeAfter removes all that comes after a row of a tree.
func (f *forest) removeAfter(root *int32, last int32) {
	for *root != 0 {
		if at := *root; f.compare(at, last) <= 0 {
			root = &f.nodes[at].children[later]
		} else {
			*root, f.nodes[at].children[earlier] = f.nodes[at].children[earlier], 0
			f.removeAll(at)
		}
	}
}

func (f *forest) removeAll(root int32) {
	for ; root != 0; root = f.nodes[root].children[later] {
		f.removeAll(f.nodes[root].children[earlier])
		f.nodes[root].key = noKey
		f.live--
	}
}

// liveRows appends the rows from start on that are in a tree to rows.
func (f *forest) liveRows(rows []int32, start int) []int32 {
	rows = slices.Grow(rows, min(f.live, len(f.nodes)-start))
	for row := start; row < len(f.nodes); row++ {
		if f.nodes[row].key != noKey {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// isWasteful reports whether enough rows are in no tree to pay for compact. That copies only
// the pages that have many, so large state need not wait until it has doubled.
func (f *forest) isWasteful() bool {
	const slack = 64
	dead := len(f.nodes) - f.live
	return dead > f.live+slack || dead > f.live/4+2*f.rows.size()
}

// soundRows returns how many rows the first pages have, as long as fewer than an eighth of each is in no tree.
func (f *forest) soundRows() (rows int) {
	for size := f.rows.size(); rows+size <= len(f.nodes); rows += size {
		dead := 0
		for _, n := range f.nodes[rows : rows+size] {
			if n.key == noKey {
				dead++
			}
		}
		if 8*dead >= size {
			break
		}
	}
	return rows
}

// compact frees most rows that are in no tree, and returns the new number of each old row.
func (f *forest) compact() (renumbered []int32) {
	sound := max(f.soundRows(), 1)
	kept := f.liveRows(column.Sequence(nil, 0, sound), sound)
	renumbered = make([]int32, len(f.nodes))
	for i, row := range kept {
		renumbered[row] = int32(i)
	}
	f.rows.keep(kept)
	f.nodes = column.Keep(f.nodes, kept)
	for i := range f.nodes {
		children := &f.nodes[i].children
		children[earlier], children[later] = renumbered[children[earlier]], renumbered[children[later]]
	}
	return renumbered
}

// walk goes through a tree in order, in either direction.
type walk struct {
	nodes   []node
	towards int
	pending []int32
}

func (w *walk) fromFirst(f *forest, root int32) {
	w.nodes, w.towards, w.pending = f.nodes, later, w.pending[:0]
	w.descend(root)
}

// beyond starts at the neighbour of a row.
func (w *walk) beyond(f *forest, root, row int32, towards int) {
	w.nodes, w.towards, w.pending = f.nodes, towards, w.pending[:0]
	for root != row {
		side := sideOf(f.compare(row, root))
		if side != towards {
			w.pending = append(w.pending, root)
		}
		root = f.nodes[root].children[side]
	}
	w.descend(f.nodes[row].children[towards])
}

func (w *walk) descend(row int32) {
	for ; row != 0; row = w.nodes[row].children[1-w.towards] {
		w.pending = append(w.pending, row)
	}
}

// next returns 0 at the end.
func (w *walk) next() int32 {
	end := len(w.pending) - 1
	if end < 0 {
		return 0
	}
	row := w.pending[end]
	w.pending = w.pending[:end]
	w.descend(w.nodes[row].children[w.towards])
	return row
}
