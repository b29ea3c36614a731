package local

import (
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/state"
)

func (l *tableListing) Name() string {
	if l.table.isResult() {
		return "job " + l.table.name
	}
	return l.table.name
}

func (l *tableListing) Live() bool { return false }

func (l *tableListing) Size() (int64, string) {
	l.table.mutex.Lock()
	defer l.table.mutex.Unlock()
	if c := l.cursor; c != nil {
		return c.position + c.backlog(), "row"
	}
	if l.from.Read != 0 {
		return 0, "row"
	}
	return int64(l.rows), "row"
}

// Open starts with the rows as they are or, in a resumed scan, with how those differ from the ones that it has given.
func (l *tableListing) Open(wake func()) (connector.Cursor, error) {
	t := l.table
	c := &tableCursor{tableListing: l, wake: wake, pending: state.NewBag(t.types), position: l.from.Position}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch l.from.Read {
	case 0:
		c.take(t.rows.snapshot())
	case t.state.version():
		c.takePending()
	default:
		if err := c.takeBack(l.from.Read); err != nil {
			return nil, err
		}
		c.pending.Add(t.rows.snapshot())
		c.takePending()
	}
	if l.cursor = c; l.request.Follow {
		t.followers[c] = true
	}
	return c, nil
}

// tableCursor reads a table's rows and then one set of changes after another. Changes that wait
// cancel each other, so a slow reader costs at most twice the table's size.
type tableCursor struct {
	*tableListing
	wake    func()
	pending *state.Bag

	// taken is the set that is being read, up to row next. It leads to a version and a watermark.
	taken              *column.Batch
	next               int
	version, watermark int64
	position           int64
}

// takeBack adds the removal of all rows of a version to what is pending. It lets go of the table's mutex meanwhile.
func (c *tableCursor) takeBack(version int64) error {
	files := c.table.state.Files
	c.table.mutex.Unlock()
	defer c.table.mutex.Lock()
	old, err := c.table.replay(files, version)
	if err != nil {
		return err
	}
	rows := old.snapshot()
	weights := make([]int64, rows.Rows)
	for row := range weights {
		weights[row] = -rows.Weight(row)
	}
	rows.Weights = weights
	c.pending.Add(rows)
	return nil
}

func (c *tableCursor) take(rows *column.Batch) {
	c.taken, c.next, c.version, c.watermark = rows, 0, c.table.state.version(), c.table.state.Watermark
	c.span.include(c.version)
}

func (c *tableCursor) takePending() {
	c.take(batchOf(c.pending))
	c.pending.Reset()
}

func (c *tableCursor) backlog() int64 { return int64(c.taken.Rows-c.next) + c.pending.Total() }

func (c *tableCursor) Next() (connector.Block, connector.Status, error) {
	t := c.table
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if c.next == c.taken.Rows && c.request.Follow {
		c.takePending()
	}
	b := &block{
		selection: c.selection, rows: c.taken, start: c.next, end: min(c.next+c.blockRows, c.taken.Rows),
		trailer: t.trailer(), floor: noWatermark, name: c.Name(), offset: c.position,
	}
	c.next, c.position = b.end, c.position+int64(b.end-b.start)
	status := connector.Status{Position: c.position, Backlog: c.backlog()}
	if c.next < c.taken.Rows {
		status.Midway = true
		return b.exported(), status, nil
	}
	status.Watermark, status.Marked, status.Bookmark = c.watermark, t.head.Relays, c.version
	switch {
	case !c.request.Follow:
		status.State = connector.Ended
	case status.Backlog == 0 && c.watermark == t.state.Watermark:
		status.State = t.waiting()
	}
	return b.exported(), status, nil
}

func (c *tableCursor) Park() {}

func (c *tableCursor) Close() {
	c.table.mutex.Lock()
	defer c.table.mutex.Unlock()
	delete(c.table.followers, c)
}
