package watch

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector/file/shared"
)

const (
	pollInterval = time.Second
	// pollShare is the least time between polls for each path, so that many paths cost no more than a thousand.
	pollShare = time.Millisecond
)

var polls = &poller{byClock: groups[clock.Clock]{}, rounds: map[clock.Clock]*round{}}

// poller looks at every subscription's path now and then, and wakes those that differ.
type poller struct {
	mutex   sync.Mutex
	byClock groups[clock.Clock]
	rounds  map[clock.Clock]*round
}

// round is the next poll of one clock, or the one that is running.
type round struct{ cancel func() }

func (p *poller) add(s *subscription, c clock.Clock) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byClock.add(c, s); p.rounds[c] == nil {
		p.schedule(c)
	}
}

func (p *poller) remove(s *subscription, c clock.Clock) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byClock.remove(c, s); p.byClock[c] == nil {
		p.rounds[c].cancel()
		delete(p.rounds, c)
	}
}

func (p *poller) schedule(c clock.Clock) {
	r, wait := &round{}, max(pollInterval, time.Duration(len(p.byClock[c]))*pollShare)
	r.cancel = c.At(c.Now().Add(wait), func() { go p.poll(c, r) })
	p.rounds[c] = r
}

// poll holds no lock while it looks, since a network file system can be slow to answer.
func (p *poller) poll(c clock.Clock, r *round) {
	var due []*subscription
	p.ifCurrent(c, r, func() { due = slices.Collect(maps.Keys(p.byClock[c])) })
	changed := slices.DeleteFunc(due, func(s *subscription) bool {
		before := s.seen
		s.seen, _ = shared.Stat(s.path)
		return Unchanged(before, s.seen)
	})
	p.ifCurrent(c, r, func() { p.schedule(c) })
	for _, s := range changed {
		s.wake()
	}
}

// ifCurrent calls do, under the lock, unless the round has been cancelled.
func (p *poller) ifCurrent(c clock.Clock, r *round, do func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.rounds[c] == r {
		do()
	}
}

// Unchanged reports whether two looks found the same file with the same size and time, or both none.
func Unchanged(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
