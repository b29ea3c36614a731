package source

import (
	"container/heap"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// chunksPerRound is how long a followed split is read before others of the same time have a turn.
const chunksPerRound = 64

// admit adds the first chunk of s, which is on top of its heap, to the step.
func (r *Reader) admit(s *split) error {
	c, scan := s.queue[0], s.scan
	s.queue = s.queue[1:]
	r.ahead--
	i := slices.Index(r.scans, scan)
	r.step[i] = append(r.step[i], c)
	for _, bad := range c.bad {
		scan.Context.Skipped.Add(1, bad.RowError)
	}
	if scan.Watermark != nil && c.all.Rows > 0 {
		r.settleArrivals(s, c)
	}
	c.Batch.View(c.all, scan.output)
	scan.rows, scan.passed, scan.decoding = scan.rows+int64(c.rows), scan.passed+int64(c.all.Rows), scan.decoding+c.decoding
	scan.survey.add(c)
	if c.err != nil {
		return c.err
	}
	if c.future.Rows > 0 {
		scan.Future.Add(int(c.future.Rows), c.future.Example)
	}
	if s.admitted++; s.admitted == 1 {
		r.started++
	}
	r.advance(s, c)
	r.checkGoal(s)
	switch {
	case s.status.State == connector.Ended:
		heap.Pop(&scan.ready)
		r.forget(s)
	case !s.hasMore() && len(s.queue) == 0:
		scan.waiting = append(scan.waiting, heap.Pop(&scan.ready).(*split))
	default:
		heap.Fix(&scan.ready, 0)
	}
	scan.updateWatermark(r.Follow)
	r.readAhead(s)
	return nil
}

// advance moves a split past a chunk.
func (r *Reader) advance(s *split, c *Chunk) {
	if c.rows > 0 || c.status.Marked || c.status.Position != s.status.Position || c.status.State == connector.Ended {
		r.changed = true
	}
	s.status, s.hasStatus, s.rows, s.latest = c.status, true, s.rows+int64(c.rows), max(s.latest, c.latest)
	if w := s.scan.Watermark; w != nil && w.IsDeclared && c.status.Marked {
		s.latest = max(s.latest, operator.Shift(c.status.Watermark, w.Lag-w.ExtraLag))
	}
	s.scan.greatest = max(s.scan.greatest, s.watermark())
	if c.rows > 0 || c.status.Marked {
		s.quietSince, s.scan.activeAt, s.idle = r.now, r.now, false
		s.scan.drifts = false
	}
	if r.Follow && c.rows > 0 {
		s.round = s.admitted / chunksPerRound
	}
}

// settleArrivals completes the arrival watermarks of a chunk: only now is the watermark before it known.
func (r *Reader) settleArrivals(s *split, c *Chunk) {
	scan, mark := s.scan, s.scan.Watermark
	times, arrivals := scan.vector(c, mark.Time).Ints, scan.vector(c, mark.Arrival).Ints
	// The stream is ahead of a split only after idleness, or if the split has appeared later.
	before := max(s.watermark(), scan.watermark)
	switch {
	case before > s.watermark():
		for row, arrival := range arrivals {
			if times[row] < before && times[row] >= max(arrival, s.watermark()) {
				scan.overtaken++
			}
			arrivals[row] = max(arrival, before)
		}
	case !c.relayed:
		for row := 0; row < len(arrivals) && arrivals[row] < before; row++ {
			arrivals[row] = before
		}
	}
	if scan.Deleted != nil {
		scan.timeDeletions(c, times, arrivals)
	}
	if r.Diagnoses {
		scan.survey.addLateness(times, arrivals, mark.Lag)
	}
	if mark.Record == nil {
		return
	}
	records := scan.vector(c, mark.Record)
	records.Reset()
	for row, t := range times {
		if t < arrivals[row] {
			place := stats.Place(c.all, column.Fault{Row: row})
			records.Bytes = append(records.Bytes, place.Position()+recordSeparator+place.Raw...)
		}
		records.EndText()
	}
}

// recordSeparator is in no path.
const recordSeparator = "\x00"

// ReadRecord returns the position and the text of a behind row from the column Watermark.Record.
func ReadRecord(v *column.Vector, row int) (position, raw string) {
	if !v.IsNull(row) {
		position, raw, _ = strings.Cut(string(v.Text(row)), recordSeparator)
	}
	return position, raw
}
