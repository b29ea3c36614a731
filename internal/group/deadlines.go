package group

import "container/heap"

// deadline is a run's last turn as it once was. It is brought up to date only when it is reached,
// so a row that extends a run costs nothing here.
type deadline struct {
	last int64
	run  int32
}

// deadlineHeap has the earliest deadline on top.
type deadlineHeap []deadline

// add and removeTop go through heap.Fix, since heap.Push and heap.Pop would allocate.
func (h *deadlineHeap) add(d deadline) {
	*h = append(*h, d)
	heap.Fix(h, len(*h)-1)
}

func (h *deadlineHeap) removeTop() {
	end := len(*h) - 1
	(*h)[0] = (*h)[end]
	if *h = (*h)[:end]; end > 0 {
		heap.Fix(h, 0)
	}
}

func (h deadlineHeap) Len() int           { return len(h) }
func (h deadlineHeap) Less(i, j int) bool { return h[i].last < h[j].last }
func (h deadlineHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *deadlineHeap) Push(d any)        { *h = append(*h, d.(deadline)) }

func (h *deadlineHeap) Pop() any {
	end := len(*h) - 1
	d := (*h)[end]
	*h = (*h)[:end]
	return d
}
