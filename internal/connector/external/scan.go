package external

import (
	"context"
	"encoding/json"
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
)

const savedVersion = 1

// saved is all that is stored of a scan, which starts with a new snapshot when it is resumed.
type saved struct{ Version int }

// scan is a listing, its only split and that split's cursor. A goroutine reads snapshots (see refresh.go),
// and the cursor gives one set of changes after another.
type scan struct {
	*Source
	request connector.Request
	key     []int // places in the request's Fields
	reader  Reader
	listed  bool
	// nudge asks for a look at the origin before it is due.
	nudge chan struct{}

	mutex sync.Mutex
	// polls counts the calls of Poll.
	polls int
	// waiting is the last look, unless the cursor has taken that. Taken is the one before, read up to row next.
	waiting  *look
	taken    look
	next     int
	position int64
}

// look is the outcome of reading the origin once.
type look struct {
	// changes lead from the look that the cursor has taken before to the rows of this one.
	changes *column.Batch
	rows    snapshot
	// loaded says that some look has succeeded, and err why this one has not.
	loaded bool
	err    error
	// polls is the scan's count when the look began.
	polls int
}

func newScan(source *Source, request connector.Request, key []int) (_ connector.Listing, err error) {
	if request.Resume != nil {
		var from saved
		if json.Unmarshal(request.Resume, &from) != nil || from.Version != savedVersion {
			return nil, diag.Errorf("cannot read the stored position in %s", source.Name).Hintf("use the stsql that has stored it, or a later one")
		}
	}
	types := column.Types(request.Fields)
	first := look{changes: column.NewBatch(types), rows: snapshotOfKeys(types, key, request.Held)}
	s := &scan{Source: source, request: request, key: key, nudge: make(chan struct{}, 1), taken: first}
	request.Wake = s.lookSoon
	if s.reader, err = source.Origin.Open(request); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *scan) Splits() ([]connector.Split, bool, error) {
	if s.listed {
		return nil, false, nil
	}
	s.listed = true
	return []connector.Split{s}, false, nil
}

// Save implements connector.Saver.
func (s *scan) Save([]connector.Place) ([]byte, error) { return json.Marshal(saved{savedVersion}) }

func (s *scan) Close()       { s.reader.Close() }
func (s *scan) Name() string { return s.Source.Name }
func (s *scan) Live() bool   { return false }

func (s *scan) Size() (int64, string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.position + s.backlog(), "row"
}

func (s *scan) backlog() int64 {
	rows := s.taken.changes.Rows - s.next
	if s.waiting != nil {
		rows += s.waiting.changes.Rows
	}
	return int64(rows)
}

// Poll implements connector.Polled.
func (s *scan) Poll() {
	s.mutex.Lock()
	s.polls++
	s.mutex.Unlock()
	s.lookSoon()
}

func (s *scan) lookSoon() {
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}

func (s *scan) Open(wake func()) (connector.Cursor, error) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &cursor{scan: s, cancel: cancel}
	c.refreshing.Go(func() { s.refresh(ctx, wake) })
	return c, nil
}

type cursor struct {
	*scan
	cancel     context.CancelFunc
	refreshing sync.WaitGroup
}

func (c *cursor) Next() (connector.Block, connector.Status, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.next == c.taken.changes.Rows && c.waiting != nil {
		c.taken, c.next, c.waiting = *c.waiting, 0, nil
	}
	if c.isHopeless() {
		return nil, connector.Status{}, c.taken.err
	}
	var block connector.Block
	if end := min(c.next+max(c.request.BatchRows, 1), c.taken.changes.Rows); end > c.next {
		block = local.Lend(c.Name(), c.request, c.taken.changes, c.next, end, c.position)
		c.next, c.position = end, c.position+int64(end-c.next)
	}
	return block, c.status(), nil
}

// isHopeless reports whether the scan has failed. One that follows tries again, unless it has never had any
// rows and the cause will not pass, which is most likely a mistake in the table's definition, or it would
// hold up a query in the foreground.
func (c *cursor) isHopeless() bool {
	isNew := !c.taken.loaded && c.request.Held == nil
	return c.taken.err != nil && (!c.request.Follow || c.Stalls && !c.request.Background || isNew && !diag.IsPassing(c.taken.err))
}

func (c *cursor) status() connector.Status {
	status := connector.Status{Position: c.position, Backlog: c.backlog(), Stale: c.taken.polls < c.polls}
	switch {
	case c.next < c.taken.changes.Rows:
		status.Midway = true
	case c.waiting != nil:
	case !c.taken.loaded || c.taken.err != nil && c.Stalls:
		status.State, status.Fault = connector.Fetching, c.taken.err
	case !c.request.Follow:
		status.State = connector.Ended
	default:
		status.State, status.Fault = connector.Pending, c.taken.err
	}
	return status
}

func (c *cursor) Park() {}

func (c *cursor) Close() {
	c.cancel()
	c.refreshing.Wait()
}
