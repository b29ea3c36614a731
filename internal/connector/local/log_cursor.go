package local

import (
	"math"
	"sort"

	"stsql/internal/connector"
)

// logSplit is a log as one scan sees it.
type logSplit struct {
	*selection
	log       *log
	listedEnd int64
}

func (s *logSplit) Name() string { return s.log.name }
func (s *logSplit) Live() bool   { return false }

func (s *logSplit) Size() (int64, string) {
	s.log.stream.mutex.Lock()
	defer s.log.stream.mutex.Unlock()
	return s.end(), "row"
}

func (s *logSplit) end() int64 {
	if s.request.Follow {
		return s.log.end
	}
	return s.listedEnd
}

func (s *logSplit) Open(wake func()) (connector.Cursor, error) {
	s.log.stream.mutex.Lock()
	defer s.log.stream.mutex.Unlock()
	c := &logCursor{logSplit: s, wake: wake, next: min(s.log.start, s.end()), watermark: math.MinInt64}
	s.log.cursors[c] = true
	return c, nil
}

type logCursor struct {
	*logSplit
	wake      func()
	next      int64
	watermark int64 // the last that was delivered
}

func (c *logCursor) Next() (connector.Block, connector.Status, error) {
	l := c.log
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	var status connector.Status
	start := c.next
	c.next = min(c.end(), start+int64(c.blockRows), (start/segmentRows+1)*segmentRows)
	marks := l.marks[sort.Search(len(l.marks), func(i int) bool { return l.marks[i].watermark > c.watermark }):]
	if len(marks) > 0 && marks[0].offset <= c.next {
		c.next = max(marks[0].offset, start)
		for ; len(marks) > 0 && marks[0].offset <= c.next; marks = marks[1:] {
			c.watermark = marks[0].watermark
		}
		status.Watermark, status.Marked = c.watermark, true
	}
	status.Position, status.Backlog = c.next, c.end()-c.next
	if status.Backlog == 0 {
		if status.State = connector.Ended; c.request.Follow {
			status.State = l.waiting()
		}
	}
	if c.next == start {
		return nil, status, nil
	}
	segment, first := l.segments[(start-l.start)/segmentRows], int(start%segmentRows)
	b := c.newBlock(segment, first, first+int(c.next-start))
	b.name, b.partition, b.offset = l.name, l.partition, start
	return b.relayedIf(l.relays), status, nil
}

func (c *logCursor) Park() {}

func (c *logCursor) Close() {
	c.log.stream.mutex.Lock()
	defer c.log.stream.mutex.Unlock()
	delete(c.log.cursors, c)
}
