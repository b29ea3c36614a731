package generator

import (
	"time"

	"stsql/internal/calendar"
	"stsql/internal/connector"
)

// tick is what alarms are rounded up to. All cursors wake together, at most 50 times a second.
const tick = 20 * calendar.Millisecond

// scan is what the splits of one listing share. Its counts are of the whole log's rows.
type scan struct {
	source    *Source
	log       *log
	market    market
	fields    []*field
	blockRows int64
	listed    int64 // the rows that were there at the start
	end       int64
}

// available returns the number of rows that are there now.
func (s *scan) available() int64 {
	if !s.source.options.paced {
		return s.source.options.rows
	}
	return min(s.log.arrivedBy(s.source.clock.Now().UnixMicro()), s.source.options.rows)
}

type split struct {
	*scan
	partition int64
	name      string
	start     int64
}

func (s *split) Name() string          { return s.name }
func (s *split) Live() bool            { return false }
func (s *split) Size() (int64, string) { return s.share(min(s.available(), s.end)), "row" }

func (s *split) Open(wake func()) (connector.Cursor, error) {
	return &cursor{split: s, wake: wake, next: s.start, known: max(s.share(s.listed), s.start)}, nil
}

// share returns how many of the log's first rows are this partition's.
func (s *split) share(rows int64) int64 {
	if rows <= s.partition {
		return 0
	}
	return (rows-s.partition-1)/s.source.options.partitions + 1
}

// row returns the log's number for the row at an offset in this partition.
func (s *split) row(offset int64) int64 { return offset*s.source.options.partitions + s.partition }

type cursor struct {
	split  *split
	wake   func()
	cancel func() // takes back the alarm, if one is set
	next   int64
	// known is how many rows have arrived. It stays as it is if the clock is set back.
	known int64
}

func (c *cursor) Next() (connector.Block, connector.Status, error) {
	c.dropAlarm()
	s := c.split
	end := s.share(s.end)
	c.known = min(max(c.known, s.share(s.available())), end)
	start := c.next
	c.next = min(start+s.blockRows, c.known)
	status := connector.Status{Position: c.next, Backlog: c.known - c.next}
	switch c.next {
	case end:
		status.State = connector.Ended
	case c.known:
		status.State = connector.Pending
		arrival := s.log.at(s.row(c.next)).arrival
		c.cancel = s.source.clock.At(time.UnixMicro((arrival+tick-1)/tick*tick), c.wake)
	}
	if c.next == start {
		return nil, status, nil
	}
	return &block{split: s, start: start, rows: int(c.next - start)}, status, nil
}

func (c *cursor) Park()  {}
func (c *cursor) Close() { c.dropAlarm() }

func (c *cursor) dropAlarm() {
	if c.cancel != nil {
		c.cancel()
		c.cancel = nil
	}
}
