package source

import (
	"container/heap"
	"context"
	"slices"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/operator"
)

// Config is how a Reader reads.
type Config struct {
	Cores *Cores
	// StepChunks is the most chunks in a step. As many again are decoded ahead, and no more:
	// that is the back-pressure.
	StepChunks int
	Zone       *time.Location
	// Clock is the real clock, against which max_future is judged.
	Clock clock.Clock
	// Follow goes on after what the sources hold now.
	Follow bool
	// Wake, which never blocks, is called when a reader that has caught up may have more to read.
	Wake func()
	// Diagnoses gathers what a Report needs to say what is wrong with the rows.
	Diagnoses bool
	// Saves says that Save will be called.
	Saves bool
}

// maxOpenSplits is how many splits may keep their files open between reads.
const maxOpenSplits = 64

// Reader reads all scans of a query. One goroutine may use it at a time.
type Reader struct {
	Config
	scans     []*Scan
	unstarted []*split // in the order in which their turns will come
	started   int      // splits that have admitted a chunk and not ended
	ahead     int      // chunks requested and not admitted
	stepSize  int
	step      [][]*Chunk
	now       int64 // the time of the step
	turn      int   // among scans that have no time to be compared by
	blocked   bool  // by a split whose rows are on their way
	changed   bool  // since the last Save
	finishing bool  // only splits that are midway are read
	goals     int   // splits that have one
}

// NewReader lists the splits of scans. The reader must be closed, even if there is an error.
func NewReader(scans []*Scan, config Config, now int64) (*Reader, error) {
	r := &Reader{Config: config, scans: scans, stepSize: 1, step: make([][]*Chunk, len(scans)), now: now}
	for _, scan := range scans {
		if err := r.list(scan); err != nil {
			return r, err
		}
	}
	return r, nil
}

// Step admits the next chunks and returns them by scan, borrowed until the next call. It does not
// wait for rows that have not been written yet. Steps start small and grow. Their contents depend
// on timing only if the reader follows or a split is live.
//
// With an error it returns the rows before the one that failed.
func (r *Reader) Step(ctx context.Context, now int64) ([][]*Chunk, error) {
	r.recycle()
	r.now, r.blocked = now, false
	if err := r.poll(); err != nil {
		return r.step, err
	}
	size := r.stepSize
	r.stepSize = min(2*size, r.StepChunks)
	for range size {
		s := r.choose()
		if s == nil {
			break
		}
		if len(s.queue) == 0 {
			if r.blocked = s.status.State == connector.Fetching && !s.woken.Swap(false); r.blocked {
				break
			}
			r.request(s)
		}
		if s.Live() && !r.arrivesSoon(s.queue[0]) {
			if r.blocked = !r.Follow; r.blocked {
				break
			}
			s.status.State = connector.Empty
			s.scan.waiting = append(s.scan.waiting, heap.Pop(&s.scan.ready).(*split))
			continue
		}
		select {
		case <-s.queue[0].decoded:
		case <-ctx.Done():
			return r.step, ctx.Err()
		}
		if err := r.admit(s); err != nil {
			return r.step, err
		}
		if scan := s.scan; scan.LoadsFirst && !scan.loaded && !scan.isReady() {
			scan.loaded = true
			break // so that the whole table is in place before any row can look for it
		}
	}
	for _, scan := range r.scans {
		scan.loaded = scan.loaded && !scan.isReady()
	}
	r.settleIdleness()
	return r.step, nil
}

func (r *Reader) recycle() {
	for i, chunks := range r.step {
		for _, c := range chunks {
			r.scans[i].recycle(c)
		}
		r.step[i] = chunks[:0]
	}
}

// CaughtUp reports whether another step would be of no use until Wake is called or the Alarm is due.
func (r *Reader) CaughtUp() bool {
	return r.blocked || !slices.ContainsFunc(r.scans, func(s *Scan) bool { return s.isReady() || s.isEnding() })
}

// Blocked reports whether the last step ended to wait for rows that are on their way.
func (r *Reader) Blocked() bool { return r.blocked }

// Fault returns a passing error that keeps some split from being read, or nil.
func (r *Reader) Fault() error {
	for s := range r.splits {
		if s.status.Fault != nil {
			return s.status.Fault
		}
	}
	return nil
}

// splits yields those that have not ended.
func (r *Reader) splits(yield func(*split) bool) {
	for _, scan := range r.scans {
		for _, list := range [][]*split{scan.ready, scan.waiting} {
			for _, s := range list {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// choose returns the split to read next, or nil if none has anything now. That is the one furthest
// back in event time. If the reader follows, scans with no time take turns with it.
func (r *Reader) choose() *split {
	if r.finishing {
		return r.midway()
	}
	var best *split
	var untimed []*split
	for _, scan := range r.scans {
		switch {
		case !scan.isReady():
		case scan.LoadsFirst:
			return scan.ready[0]
		case r.Follow && scan.Watermark == nil:
			untimed = append(untimed, scan.ready[0])
		case best == nil || scan.ready[0].latest < best.latest:
			best = scan.ready[0]
		}
	}
	if len(untimed) == 0 {
		return best
	}
	if best != nil {
		untimed = append(untimed, best)
	}
	r.turn++
	return untimed[r.turn%len(untimed)]
}

// arrivesSoon reports whether a live split has its chunk. Where other splits would be read in its
// place, and get ahead in event time, a busy pipe is given a moment.
func (r *Reader) arrivesSoon(c *Chunk) bool {
	select {
	case <-c.decoded:
		return true
	default:
	}
	ready := 0
	for _, scan := range r.scans {
		ready += len(scan.ready)
	}
	if !r.Follow || ready == 1 {
		return false
	}
	const moment = 20 * time.Millisecond
	select {
	case <-c.decoded:
		return true
	case <-time.After(moment):
		return false
	}
}

// request starts reading and decoding a split's next chunk.
func (r *Reader) request(s *split) {
	c, turn, park := s.scan.newChunk(), s.lastRead, r.started > maxOpenSplits
	c.from, s.queue, s.lastRead = s, append(s.queue, c), c.read
	r.ahead++
	go func() {
		if s.Live() {
			defer s.wake()
		}
		defer close(c.decoded)
		if turn != nil {
			<-turn
		}
		// A live read may wait for ever, so it must not hold a core.
		if !s.Live() {
			r.Cores.await()
			defer r.Cores.Release()
		}
		var block connector.Block
		block, c.status, c.err = s.next(park)
		close(c.read)
		if block != nil && c.err == nil {
			r.decode(s, c, block)
		}
	}()
}

// readAhead keeps the cores busy with the next chunks of s and the first of the splits to come.
// A split's share grows as it proves long, so short files and a LIMIT waste little.
func (r *Reader) readAhead(s *split) {
	share := min(2*s.admitted, max(r.StepChunks/max(r.started, 1), 2))
	for s.status.State == connector.More && len(s.queue) < share && r.ahead < 2*r.StepChunks {
		r.request(s)
	}
	for len(r.unstarted) > 0 && r.ahead < 2*r.Cores.total {
		if next := r.unstarted[0]; next.lastRead == nil {
			r.request(next)
		}
		r.unstarted = r.unstarted[1:]
	}
}

// Retire ends a scan whose further rows are not wanted, and closes its files.
func (r *Reader) Retire(scan *Scan) {
	for _, s := range slices.Concat(scan.ready, scan.waiting) {
		s.close()
		r.forget(s)
	}
	scan.closeListing()
	scan.ready, scan.waiting, scan.watermark = nil, nil, operator.End
	r.unstarted = slices.DeleteFunc(r.unstarted, func(s *split) bool { return s.scan == scan })
}

// forget drops what was requested of a split that has ended.
func (r *Reader) forget(s *split) {
	r.started -= min(s.admitted, 1)
	r.ahead -= len(s.queue)
	s.queue, s.admitted = nil, 0
	r.dropGoal(s)
}

// Close retires all scans, and lets go of their buffers.
func (r *Reader) Close() {
	r.recycle()
	for _, scan := range r.scans {
		r.Retire(scan)
		scan.chunks.clear()
	}
}
