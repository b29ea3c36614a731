package local

import (
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/state"
)

type tableSplit struct {
	*selection
	table *Table
	rows  int
}

func (s *tableSplit) Name() string          { return s.table.name }
func (s *tableSplit) Live() bool            { return false }
func (s *tableSplit) Size() (int64, string) { return int64(s.rows), "row" }

func (s *tableSplit) Open(wake func()) (connector.Cursor, error) {
	t := s.table
	t.mutex.Lock()
	defer t.mutex.Unlock()
	c := &tableCursor{tableSplit: s, wake: wake, taken: t.rows.snapshot(), watermark: t.watermark, pending: state.NewBag(t.types)}
	if s.request.Follow {
		t.followers[c] = true
	}
	return c, nil
}

// tableCursor reads a table's rows and then one set of changes after another. Changes that wait
// cancel each other, so a slow reader costs at most twice the table's size.
type tableCursor struct {
	*tableSplit
	wake    func()
	pending *state.Bag

	// taken is the set that is being read, up to row next, and watermark what holds after it.
	taken     *column.Batch
	next      int
	watermark int64
	position  int64
}

func (c *tableCursor) Next() (connector.Block, connector.Status, error) {
	t := c.table
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if c.next == c.taken.Rows && c.request.Follow {
		c.taken, c.next, c.watermark = batchOf(c.pending), 0, t.watermark
		c.pending.Reset()
	}
	b := c.newBlock(c.taken, c.next, min(c.next+c.blockRows, c.taken.Rows))
	b.name, b.offset = t.name, c.position
	c.next, c.position = b.end, c.position+int64(b.end-b.start)
	status := connector.Status{Position: c.position, Backlog: int64(c.taken.Rows-c.next) + c.pending.Total()}
	if status.Partial = c.next < c.taken.Rows; !status.Partial {
		status.Watermark, status.Marked = c.watermark, t.relays()
		switch {
		case !c.request.Follow:
			status.State = connector.Ended
		case status.Backlog == 0 && c.watermark == t.watermark:
			status.State = t.state
		}
	}
	return b.relayedIf(t.relays()), status, nil
}

func (c *tableCursor) Park() {}

func (c *tableCursor) Close() {
	c.table.mutex.Lock()
	defer c.table.mutex.Unlock()
	delete(c.table.followers, c)
}
