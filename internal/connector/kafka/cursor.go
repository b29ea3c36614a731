package kafka

import (
	"stsql/internal/calendar"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
)

const (
	// blockBytes is about the most text in a block, and inflation what is expected of a codec.
	blockBytes = 1 << 20
	inflation  = 8
	// clockSkew is how far the clocks of a partition's successive leaders are taken to differ at most.
	clockSkew = calendar.Minute
)

// cursor hands out the batches that have been fetched for a partition.
type cursor struct {
	partition *partition
	wake      func()
	// queue has the committed records from next up to fetched. The cursor stops at the offset end.
	next, fetched batch.Position
	end           int64
	queue         []heldBatch
	queuedBytes   int
	// shared is the first of queue, if it has too many records for one block.
	shared *sharedBatch
	// polled says that a long poll is waiting for the offset fetched.
	polled bool
	// err ends the cursor after the queue.
	err  error
	told connector.Status
}

// Next implements connector.Cursor.
func (c *cursor) Next() (connector.Block, connector.Status, error) {
	s := c.partition.scan
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(c.queue) == 0 {
		c.advance(c.fetched)
		c.told = c.status()
		return nil, c.told, c.err
	}
	wasHungry := c.isHungry()
	b := c.cut()
	if !wasHungry && c.isHungry() {
		s.work.Broadcast()
	}
	c.told = c.status()
	return b, c.told, nil
}

// cut takes a block off the queue. It goes by offsets, which bound the number of records, since the
// records of a compressed batch cannot be seen here.
func (c *cursor) cut() *block {
	room := max(c.partition.scan.request.BatchRows, 1)
	if c.partition.scan.config.Format == config.Debezium {
		room = max(room/2, 1) // a change of key makes two rows
	}
	b := &block{partition: c.partition, first: c.next.Offset}
	if head := c.queue[0]; head.Count() > room {
		if c.shared == nil {
			c.shared = &sharedBatch{heldBatch: head}
			c.shared.holders.Store(1)
		}
		c.shared.holders.Add(1)
		b.shared, b.end = c.shared, min(max(c.next.Offset, head.First())+int64(room), head.End(), c.end)
		if c.advance(batch.Position{Offset: b.end, Epoch: head.Epoch()}); b.end == min(head.End(), c.end) {
			c.shared.release()
			c.drop(1)
		}
		return b
	}
	n := 0
	for size := 0; n < len(c.queue) && c.queue[n].Count() <= room && size < blockBytes; n++ {
		room, size = room-c.queue[n].Count(), size+len(c.queue[n].Batch)
		if c.queue[n].IsCompressed() {
			size += (inflation - 1) * len(c.queue[n].Batch)
		}
	}
	b.batches = append(b.batches, c.queue[:n]...)
	c.drop(n)
	b.end = c.next.Offset
	return b
}

// drop moves past the first n batches and, if they are the last, past the offsets with no committed record that follow.
func (c *cursor) drop(n int) {
	for _, b := range c.queue[:n] {
		c.queuedBytes -= len(b.Batch)
		c.advance(batch.Position{Offset: b.End(), Epoch: b.Epoch()})
	}
	clear(c.queue[:n])
	if c.queue, c.shared = c.queue[n:], nil; len(c.queue) == 0 {
		c.advance(c.fetched)
	}
}

// advance moves next on to a position, but not past the end.
func (c *cursor) advance(to batch.Position) {
	if to.Offset = min(to.Offset, c.end); to.Offset > c.next.Offset {
		c.next = to
	}
}

func (c *cursor) status() connector.Status {
	p := c.partition
	status := connector.Status{Position: c.next.Offset - p.origin, Backlog: max(min(p.stable, c.end)-c.next.Offset, 0), Bookmark: c.next}
	switch {
	case len(c.queue) > 0 || c.err != nil:
		status.State = connector.More
	case c.fetched.Offset >= c.end:
		status.State = connector.Ended
	case !c.isAtEnd():
		status.State = connector.Fetching
		if p.trouble.count > quietFailures && p.scan.request.Follow {
			status.Fault = p.trouble.last
		}
	case p.written > c.fetched.Offset:
		status.State = connector.Pending // an open transaction has records
	default:
		status.State = connector.Empty
	}
	return status
}

// isAtEnd reports whether a broker has confirmed that there is nothing more to fetch for now.
func (c *cursor) isAtEnd() bool {
	return c.fetched.Offset == c.partition.stable && c.partition.trouble.count == 0
}

// isHungry reports whether the cursor wants another fetch.
func (c *cursor) isHungry() bool {
	return c.err == nil && c.fetched.Offset < c.end && c.queuedBytes < c.partition.scan.fetchBytes()
}

// add queues what was fetched.
func (c *cursor) add(f client.Fetched) {
	latest := c.partition.scan.timeRange.High
	f.Memory.Hold(len(f.Batches))
	for _, b := range f.Batches {
		// Only the times that brokers give ascend. A producer may give any record any time.
		if millis, ok := b.AppendTime(); ok && millis*calendar.Millisecond-clockSkew > latest {
			c.end = min(c.end, max(b.First(), c.next.Offset))
		}
		if max(b.First(), c.next.Offset) >= c.end {
			break
		}
		c.queue, c.queuedBytes = append(c.queue, heldBatch{b, f.Memory}), c.queuedBytes+len(b)
	}
	c.polled, c.fetched = c.polled && f.Next == c.fetched, f.Next
}

// Park implements connector.Cursor. What is queued is within the scan's bound, and stays.
func (c *cursor) Park() {}

// Close implements connector.Cursor.
func (c *cursor) Close() {
	p := c.partition
	p.scan.mutex.Lock()
	defer p.scan.mutex.Unlock()
	if p.cursor == c {
		p.cursor = nil
	}
	c.queue, c.shared = nil, nil
}
