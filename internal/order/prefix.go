package order

import (
	"container/heap"

	"stsql/internal/column"
)

// prefix follows which copies of rows are the first so many. One heap has the last row inside on
// top and another the first row outside, so a change costs the logarithm of the rows held.
type prefix struct {
	rows   *ranked
	room   int64   // how many more copies fit
	copies []int64 // of each row, how many are inside
	// A row stays in a heap after its last copy has left that part, until it comes to the top.
	inside, outside rowHeap
	moves           moves
}

// moves is rows, and how many copies of each came into a prefix. Fewer than none left it.
type moves struct {
	ids    []int32
	copies []int64
}

func newPrefix(rows *ranked, size int64) *prefix {
	return &prefix{rows: rows, room: size, inside: rowHeap{rows: rows, direction: -1}, outside: rowHeap{rows: rows, direction: +1}}
}

// update follows a change to the counts of some rows. The result is borrowed until the next call.
func (p *prefix) update(changed []int32) *moves {
	p.moves.ids, p.moves.copies = p.moves.ids[:0], p.moves.copies[:0]
	p.copies = column.Extend(p.copies, p.rows.Len())
	for _, id := range changed {
		// A count is negative while a retraction is ahead of its row.
		if lost := p.copies[id] - max(p.rows.counts[id], 0); lost > 0 {
			p.move(id, -lost)
		}
		p.file(id)
	}
	for next, ok := p.next(); ok; next, ok = p.next() {
		if p.room == 0 {
			last, ok := p.last()
			if !ok || p.rows.compare(next, last) >= 0 {
				break
			}
			p.move(last, -min(p.copies[last], p.copiesOutside(next)))
		}
		p.move(next, min(p.room, p.copiesOutside(next)))
	}
	return &p.moves
}

func (p *prefix) copiesOutside(id int32) int64 { return p.rows.counts[id] - p.copies[id] }

func (p *prefix) move(id int32, copies int64) {
	p.copies[id] += copies
	p.room -= copies
	p.moves.ids, p.moves.copies = append(p.moves.ids, id), append(p.moves.copies, copies)
	p.file(id)
}

// file puts a row in the heap of each part in which it has copies.
func (p *prefix) file(id int32) {
	if p.copies[id] > 0 {
		p.inside.add(id)
	}
	if p.copiesOutside(id) > 0 {
		p.outside.add(id)
	}
}

// last returns the last row inside.
func (p *prefix) last() (id int32, ok bool) {
	for ; p.inside.Len() > 0; heap.Pop(&p.inside) {
		if id := p.inside.ids[0]; p.copies[id] > 0 {
			return id, true
		}
	}
	return 0, false
}

// next returns the first row outside.
func (p *prefix) next() (id int32, ok bool) {
	for ; p.outside.Len() > 0; heap.Pop(&p.outside) {
		if id := p.outside.ids[0]; p.copiesOutside(id) > 0 {
			return id, true
		}
	}
	return 0, false
}

// forgetRest takes the copies outside off the rows' counts.
func (p *prefix) forgetRest() {
	for p.outside.Len() > 0 {
		id := p.outside.ids[p.outside.Len()-1]
		p.rows.setCount(id, p.copies[id])
		p.outside.Pop()
	}
}

// keep follows a compaction of the rows, after which row kept[i] is row i.
func (p *prefix) keep(kept []int32) {
	p.copies = column.Gather(p.copies[:0], p.copies, kept)
	p.inside.reset()
	p.outside.reset()
	for id := range kept {
		p.file(int32(id))
	}
}

// rowHeap is a set of rows with the first on top, or the last if direction is negative.
type rowHeap struct {
	rows      *ranked
	direction int
	ids       []int32
	has       []bool
}

func (h *rowHeap) add(id int32) {
	if h.has = column.Extend(h.has, int(id)+1); !h.has[id] {
		h.ids, h.has[id] = append(h.ids, id), true
		heap.Push(h, nil)
	}
}

func (h *rowHeap) reset() { h.ids, h.has = h.ids[:0], h.has[:0] }

func (h *rowHeap) Len() int { return len(h.ids) }

func (h *rowHeap) Less(i, j int) bool { return h.direction*h.rows.compare(h.ids[i], h.ids[j]) < 0 }

func (h *rowHeap) Swap(i, j int) { h.ids[i], h.ids[j] = h.ids[j], h.ids[i] }

// Push has nothing to do: add has appended the row, which as an argument would be allocated.
func (h *rowHeap) Push(any) {}

// Pop drops the row at the end. It returns nothing, for the same reason.
func (h *rowHeap) Pop() any {
	end := len(h.ids) - 1
	h.has[h.ids[end]], h.ids = false, h.ids[:end]
	return nil
}
