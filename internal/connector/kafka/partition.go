package kafka

import (
	"math"
	"strconv"
	"time"

	"stsql/internal/connector"
	"stsql/internal/connector/kafka/batch"
)

// endless is the end of a partition that is followed.
const endless = math.MaxInt64

// partition is a split.
type partition struct {
	scan   *scan
	number int32
	name   string
	// Positions count from origin, where the scan began before it was ever resumed. A cursor reads
	// from first up to end. Saved is where Save last found it.
	origin, end  int64
	first, saved batch.Position
	// stable is the end of what can be read, and written that of open transactions, as last heard.
	stable, written int64

	// fetcher is that of the leader. It is nil after a failure, until the leader has been looked up.
	fetcher     *fetcher
	leaderEpoch int32
	// term counts the changes of fetcher. An answer to a request from an earlier term is dropped.
	term    int
	trouble trouble
	cursor  *cursor // nil unless the split is open
}

// trouble is the failures since a broker has last answered for a partition.
type trouble struct {
	count int
	since time.Time
	last  error
}

func (s *scan) newPartition(number int32, e extent) *partition {
	first := batch.Position{Offset: min(max(e.start, s.offsetRange.Low), e.stable), Epoch: batch.NoEpoch}
	p := &partition{scan: s, number: number, name: "partition " + strconv.Itoa(int(number)), origin: first.Offset, first: first, saved: first, end: endless}
	if !s.request.Follow {
		p.end = e.stable
	}
	if s.offsetRange.High < p.end {
		p.end = s.offsetRange.High + 1
	}
	return p
}

func (p *partition) Name() string { return p.name }

func (p *partition) Live() bool { return false }

func (p *partition) Size() (size int64, unit string) {
	p.scan.mutex.Lock()
	defer p.scan.mutex.Unlock()
	return max(min(p.stable, p.end)-p.origin, 0), "row"
}

func (p *partition) Open(wake func()) (connector.Cursor, error) {
	p.scan.mutex.Lock()
	defer p.scan.mutex.Unlock()
	p.cursor = &cursor{partition: p, wake: wake, next: p.first, fetched: p.first, end: p.end}
	p.scan.work.Broadcast()
	return p.cursor, nil
}

// notify wakes the reader if it would now be told something new.
func (p *partition) notify() {
	if c := p.cursor; c != nil && (c.err != nil || c.told.State != connector.More && c.status() != c.told) {
		c.wake()
	}
}
