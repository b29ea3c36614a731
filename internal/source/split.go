package source

import (
	"cmp"
	"sync"

	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/operator"
)

// split is a split that is being read. Only the fields under mu are touched by read-ahead.
type split struct {
	connector.Split
	scan   *Scan
	number int // in its scan

	// latest is the greatest time admitted. Before the first row it is that row's time, if a peek
	// has found it: the row will not be behind, and the watermark will then be at least this far.
	latest   int64
	admitted int      // chunks
	queue    []*Chunk // requested and not yet admitted, in order
	lastRead <-chan struct{}

	mu     sync.Mutex
	cursor connector.Cursor
	ended  bool
}

func (s *split) watermark() int64 {
	if s.scan.Watermark == nil {
		return operator.Start
	}
	return operator.Shift(s.latest, -s.scan.Watermark.Lag)
}

// next reads the split's next block. It returns nil after the last one.
func (s *split) next(park bool) (block connector.Block, last bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer diag.Recover(&err)
	if s.ended {
		return nil, true, nil
	}
	if s.cursor == nil {
		if s.cursor, err = s.Open(nil); err != nil {
			s.ended = true
			return nil, true, err
		}
	}
	block, status, err := s.cursor.Next()
	if last = status.State == connector.Ended; last || err != nil {
		s.closeLocked()
	} else if park && !s.Live() {
		s.cursor.Park()
	}
	return block, last, err
}

// close ends the split. A live split may be in the middle of a read, which is not waited for.
func (s *split) close() {
	closeNow := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.closeLocked()
	}
	if s.Live() {
		go closeNow()
	} else {
		closeNow()
	}
}

func (s *split) closeLocked() {
	if !s.ended && s.cursor != nil {
		s.cursor.Close()
	}
	s.ended, s.cursor = true, nil
}

// splitHeap has on top the split that is furthest back in event time, and of those the first.
// A scan with no watermark therefore reads its splits one after another.
type splitHeap []*split

func (h splitHeap) Len() int      { return len(h) }
func (h splitHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *splitHeap) Push(s any)   { *h = append(*h, s.(*split)) }

func (h splitHeap) Less(i, j int) bool { return compareSplits(h[i], h[j]) < 0 }

func compareSplits(a, b *split) int {
	return cmp.Or(cmp.Compare(a.latest, b.latest), cmp.Compare(a.number, b.number))
}

func (h *splitHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
