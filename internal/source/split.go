package source

import (
	"cmp"
	"sync"
	"sync/atomic"

	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/operator"
)

// split is a split that is being read. Only woken and the fields under mu are touched by read-ahead.
type split struct {
	connector.Split
	scan   *Scan
	number int // in its scan
	unit   string

	// latest is the greatest time admitted. Before the first row it is that row's time, if a peek
	// has found it: the row will not be behind, and the watermark will then be at least this far.
	latest int64
	// round breaks ties in latest, so that an endless split does not starve the others.
	round    int
	admitted int      // chunks
	queue    []*Chunk // requested and not yet admitted, in order
	lastRead <-chan struct{}

	// status is that of the last chunk admitted, if it hasStatus.
	status    connector.Status
	hasStatus bool
	rows      int64
	badRun    int // how many of the last rows were bad
	// quietSince is when the split was listed or last gave something.
	quietSince int64
	idle       bool
	goal       *goal

	woken atomic.Bool
	wake  func()

	mu     sync.Mutex
	cursor connector.Cursor
	ended  bool
}

// hasMore reports whether there are rows to read that need no writer to come.
func (s *split) hasMore() bool {
	return s.status.State == connector.More || s.status.State == connector.Fetching
}

func (s *split) watermark() int64 {
	if s.scan.Watermark == nil {
		return operator.Start
	}
	return operator.Shift(s.latest, -s.scan.Watermark.Lag)
}

// next reads the split's next block, which may be nil.
func (s *split) next(park bool) (block connector.Block, status connector.Status, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer diag.Recover(&err)
	if s.cursor == nil && !s.ended {
		s.cursor, err = s.Open(s.wake)
		s.ended = err != nil
	}
	if s.ended {
		return nil, connector.Status{State: connector.Ended}, err
	}
	block, status, err = s.cursor.Next()
	if status.State == connector.Ended || err != nil {
		s.closeLocked()
	} else if park && !s.Live() {
		s.cursor.Park()
	}
	return block, status, err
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

func (h splitHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return cmp.Or(cmp.Compare(a.latest, b.latest), cmp.Compare(a.round, b.round), cmp.Compare(a.number, b.number)) < 0
}

func (h *splitHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
