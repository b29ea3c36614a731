package local

import (
	"strconv"

	"stsql/internal/connector"
)

// logSplit is a log as one scan sees it.
type logSplit struct {
	*listing
	log       *log
	from      savedPlace
	listedEnd int64
	cursors   int
}

func (s *logSplit) Name() string { return s.log.name }
func (s *logSplit) Live() bool   { return false }

// ID implements connector.Identified, since two jobs may have had one name.
func (s *logSplit) ID() string { return strconv.FormatInt(s.from.Split, 10) }

func (s *logSplit) Size() (int64, string) {
	s.stream.mutex.Lock()
	defer s.stream.mutex.Unlock()
	return s.end(), "row"
}

func (s *logSplit) end() int64 {
	if s.request.Follow {
		return s.log.state.End
	}
	return s.listedEnd
}

func (s *logSplit) Open(wake func()) (connector.Cursor, error) {
	s.stream.mutex.Lock()
	defer s.stream.mutex.Unlock()
	c := &logCursor{logSplit: s, wake: wake, next: s.from.Row, watermark: s.from.Watermark, reader: segmentReader{since: s.from.Since}}
	s.log.cursors[c], s.cursors = true, s.cursors+1
	return c, nil
}

type logCursor struct {
	*logSplit
	wake      func()
	next      int64
	watermark int64 // the last that was delivered
	reads     int

	reader segmentReader
	chunk  *chunk // has row next, or is nil
}

func (c *logCursor) Next() (connector.Block, connector.Status, error) {
	l := c.log
	c.stream.mutex.Lock()
	defer c.stream.mutex.Unlock()
	if c.reads++; c.chunk == nil && c.next < c.end() {
		if err := c.load(); err != nil {
			return nil, connector.Status{}, err
		}
	}
	var rows connector.Block
	watermark, later := markAt(l.marks, c.next)
	if c.chunk != nil && watermark <= c.watermark {
		end := min(c.end(), c.next+int64(c.blockRows), c.chunk.end())
		if len(later) > 0 {
			end = min(end, later[0].offset)
		}
		rows = c.take(end, watermark)
		// Relayed rows carry their own arrival watermarks, so a job's mark may come later and change no result.
		relayed, _ := markAt(c.chunk.marks, end)
		stored, _ := markAt(l.marks, end)
		if watermark = max(relayed, stored); end == c.chunk.end() {
			c.dropChunk()
		}
	}
	if c.next == l.state.End {
		watermark = max(watermark, l.state.Watermark)
	}
	return rows, c.status(watermark), nil
}

// load reads the next rows. It lets go of the stream's mutex meanwhile; their segment stays, since c needs it.
func (c *logCursor) load() error {
	segment, err := c.log.segmentOf(c.next)
	if err != nil {
		return err
	}
	columns := c.stream.head.Columns
	func() {
		c.stream.mutex.Unlock()
		defer c.stream.mutex.Lock()
		c.chunk, err = c.reader.read(segment, c.next, c.blockRows, columns, c.log.trailer)
	}()
	if err == nil {
		c.next = max(c.next, c.chunk.start) // past those that have expired
	}
	return err
}

func (c *logCursor) take(end, floor int64) connector.Block {
	b := &block{
		selection: c.selection, rows: c.chunk.rows, start: int(c.next - c.chunk.start), end: int(end - c.chunk.start), chunk: c.chunk.share(),
		trailer: c.log.trailer, floor: floor, name: c.log.name, split: c.log.id, partition: c.log.partition, offset: c.next,
	}
	c.next = end
	return b.exported()
}

func (c *logCursor) status(watermark int64) connector.Status {
	status := connector.Status{Position: c.next, Backlog: c.end() - c.next}
	if watermark > c.watermark {
		c.watermark, status.Watermark, status.Marked = watermark, watermark, true
	}
	switch status.Bookmark = c.watermark; {
	case status.Backlog > 0:
	case !c.request.Follow:
		status.State = connector.Ended
	case c.isBehind():
		// This split must not let go of the watermark before the reader knows the new one, which may hold it.
		status.State = connector.Pending
	default:
		status.State = c.log.waiting()
	}
	return status
}

func (c *logCursor) dropChunk() {
	c.chunk.release()
	c.chunk = nil
}

func (c *logCursor) Park() { c.reader.scratch = nil }

func (c *logCursor) Close() {
	c.stream.mutex.Lock()
	defer c.stream.mutex.Unlock()
	if !c.log.cursors[c] {
		return
	}
	c.dropChunk()
	delete(c.log.cursors, c)
	// After a mere look at its first block, the split may be opened again.
	if c.cursors--; c.reads > 1 {
		delete(c.splits, c.log)
	}
}
