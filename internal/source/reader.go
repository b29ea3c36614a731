package source

import (
	"cmp"
	"container/heap"
	"context"
	"slices"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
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
}

// NewReader lists the splits of scans. The reader must be closed.
func NewReader(scans []*Scan, config Config) (*Reader, error) {
	r := &Reader{
		Config: config, scans: scans, stepSize: 1, step: make([][]*Chunk, len(scans)),
	}
	for _, scan := range scans {
		request := connector.Request{Inferred: scan.Inferred, BatchRows: scan.Context.BatchRows, Zone: config.Zone}
		for _, field := range scan.Fields {
			request.Fields = append(request.Fields, column.Field{Name: field.Name, Type: field.Type()})
		}
		listing, err := scan.Source.List(request)
		if err != nil {
			return nil, err
		}
		splits, _, err := listing.Splits()
		if err != nil {
			return nil, err
		}
		for number, each := range splits {
			s := &split{Split: each, scan: scan, number: number, latest: operator.Start}
			if scan.Watermark != nil && len(splits) > 1 && !s.Live() {
				s.latest = r.peek(s)
			}
			if s.Live() && slices.ContainsFunc(r.unstarted, func(other *split) bool { return other.Name() == s.Name() }) {
				return nil, diag.Errorf("a query can read %s only once, since it is a pipe", s.Name()).Hintf("save it in a file, and read that")
			}
			heap.Push(&scan.splits, s)
			r.unstarted = append(r.unstarted, s)
		}
		scan.updateWatermark()
	}
	slices.SortStableFunc(r.unstarted, func(a, b *split) int { return cmp.Compare(a.latest, b.latest) })
	return r, nil
}

// peek returns the time of a split's first row, or operator.Start. Errors wait for the real read.
func (r *Reader) peek(s *split) int64 {
	trial := &split{Split: s.Split, scan: s.scan}
	defer trial.close()
	c := s.scan.newChunk()
	defer s.scan.chunks.put(c)
	if block, _, err := trial.next(false); err == nil {
		r.decode(trial, c, block)
	}
	return c.first
}

func (r *Reader) decode(s *split, c *Chunk, block connector.Block) {
	defer diag.Recover(&c.err)
	defer block.Release()
	s.scan.decode(c, block, s.number, r.Clock.Now().UnixMicro())
}

// request starts reading and decoding a split's next chunk.
func (r *Reader) request(s *split) {
	c, turn, park := s.scan.newChunk(), s.lastRead, r.started > maxOpenSplits
	s.queue, s.lastRead = append(s.queue, c), c.read
	r.ahead++
	go func() {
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
		block, c.last, c.err = s.next(park)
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
	for len(s.queue) < share && r.ahead < 2*r.StepChunks {
		r.request(s)
	}
	for len(r.unstarted) > 0 && r.ahead < 2*r.Cores.total {
		if next := r.unstarted[0]; next.lastRead == nil {
			r.request(next)
		}
		r.unstarted = r.unstarted[1:]
	}
}

// furthestBack returns the split to read next, or nil when all have ended.
func (r *Reader) furthestBack() *split {
	var best *split
	for _, scan := range r.scans {
		if len(scan.splits) > 0 && (best == nil || scan.splits[0].latest < best.latest) {
			best = scan.splits[0]
		}
	}
	return best
}

// Step admits the next chunks and returns them by scan, borrowed until the next call. Steps start
// small and grow. Their contents depend on timing only if a split is live: then a step ends
// rather than wait, and idle is called before waiting for its first chunk.
//
// With an error it returns the rows before the one that failed.
func (r *Reader) Step(ctx context.Context, idle func() error) ([][]*Chunk, error) {
	for i, chunks := range r.step {
		for _, c := range chunks {
			r.scans[i].chunks.put(c)
		}
		r.step[i] = chunks[:0]
	}
	size := r.stepSize
	r.stepSize = min(2*size, r.StepChunks)
	for taken := range size {
		s := r.furthestBack()
		if s == nil {
			break
		}
		if len(s.queue) == 0 {
			r.request(s)
		}
		if s.Live() && !isClosed(s.queue[0].decoded) {
			if taken > 0 {
				break
			}
			if err := idle(); err != nil {
				return r.step, err
			}
		}
		select {
		case <-s.queue[0].decoded:
		case <-ctx.Done():
			return r.step, ctx.Err()
		}
		if err := r.admit(s); err != nil {
			return r.step, err
		}
	}
	return r.step, nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// admit adds the first chunk of s to the step. Only now is the watermark before the chunk known.
func (r *Reader) admit(s *split) error {
	c, scan := s.queue[0], s.scan
	s.queue = s.queue[1:]
	r.ahead--
	if scan.Watermark != nil && s.admitted > 0 {
		arrivals, before := scan.vector(c, scan.Watermark.Arrival).Ints, s.watermark()
		for row := 0; row < len(arrivals) && arrivals[row] < before; row++ {
			arrivals[row] = before
		}
	}
	i := slices.Index(r.scans, scan)
	r.step[i] = append(r.step[i], c)
	if c.err != nil {
		return c.err
	}
	c.bad.addTo(scan.Context.Skipped)
	c.future.addTo(&scan.Future)
	if s.admitted++; s.admitted == 1 {
		r.started++
	}
	s.latest = max(s.latest, c.latest)
	if c.last {
		heap.Pop(&scan.splits)
		r.forget(s)
	} else {
		heap.Fix(&scan.splits, 0)
	}
	scan.updateWatermark()
	r.readAhead(s)
	return nil
}

func (s *Scan) updateWatermark() {
	if len(s.splits) == 0 {
		s.watermark = operator.End
	} else {
		s.watermark = max(s.watermark, s.splits[0].watermark())
	}
}

// Retire ends a scan whose further rows are not wanted, and closes its files.
func (r *Reader) Retire(scan *Scan) {
	for _, s := range scan.splits {
		s.close()
		r.forget(s)
	}
	scan.splits = nil
	scan.updateWatermark()
	r.unstarted = slices.DeleteFunc(r.unstarted, func(s *split) bool { return s.scan == scan })
}

// forget drops what was requested of a split that has ended.
func (r *Reader) forget(s *split) {
	r.started -= min(s.admitted, 1)
	r.ahead -= len(s.queue)
	s.queue, s.admitted = nil, 0
}

// Close retires all scans.
func (r *Reader) Close() {
	for _, scan := range r.scans {
		r.Retire(scan)
	}
}
