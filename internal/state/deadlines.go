package state

import "container/heap"

// Deadline is the last time of a key, or the like, as it once was. It is brought up to date only when
// it is reached, so a row that puts it off costs nothing here.
type Deadline struct {
	Last int64
	ID   int32
}

// Deadlines is a heap with the earliest on top.
type Deadlines []Deadline

// Add and RemoveTop go through heap.Fix, since heap.Push and heap.Pop would allocate.
func (h *Deadlines) Add(d Deadline) {
	*h = append(*h, d)
	heap.Fix(h, len(*h)-1)
}

// RemoveTop drops the earliest.
func (h *Deadlines) RemoveTop() {
	end := len(*h) - 1
	(*h)[0] = (*h)[end]
	if *h = (*h)[:end]; end > 0 {
		heap.Fix(h, 0)
	}
}

func (h Deadlines) Len() int           { return len(h) }
func (h Deadlines) Less(i, j int) bool { return h[i].Last < h[j].Last }
func (h Deadlines) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push is for package heap.
func (h *Deadlines) Push(d any) { *h = append(*h, d.(Deadline)) }

// Pop is for package heap.
func (h *Deadlines) Pop() any {
	end := len(*h) - 1
	d := (*h)[end]
	*h = (*h)[:end]
	return d
}
