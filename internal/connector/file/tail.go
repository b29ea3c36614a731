package file

import (
	"errors"
	"math"
	"time"

	"stsql/internal/connector"
	"stsql/internal/connector/file/watch"
)

// grace is how long a file has to stay the same before it is taken to be finished.
const grace = 5 * time.Second

// phase is how far a tail has come.
type phase int

const (
	current phase = iota // it is read for as long as it stays in place
	rotated              // it was renamed or deleted, or is a copy: it is read until its writer stops
	ended                // its file is still there, and gets a new tail if it grows
	ignored              // it is a compressed copy of another
	lost                 // its file is gone or overwritten; it is remembered only to recognise copies
)

// tail is the split of a followed file. The follower's mutex guards it.
type tail struct {
	tracked
	phase phase
	// unproven says that the file is new, and may turn out to be a copy of another.
	unproven bool
	// origin is the name that the rows were written under. What appears there later is no copy.
	origin     string
	listedSize int64
	// Records that end within skip bytes are not wanted. Passed is the end of those that have
	// been skipped or read, or 0 if there were none.
	skip, passed int64
	// endSize is the size that the file had when its split ended.
	endSize int64

	wake                   func() // of the cursor, or nil
	stopWatch, cancelAlarm func()
}

func (t *tail) Name() string          { return t.name }
func (t *tail) Live() bool            { return false }
func (t *tail) Size() (int64, string) { return t.listedSize, "byte" }

func (t *tail) Open(wake func()) (connector.Cursor, error) {
	f := t.follower
	f.mutex.Lock()
	defer f.mutex.Unlock()
	t.wake = wake
	t.rewatch()
	feed := &fileFeed{storage: &t.tracked}
	return &tailCursor{tail: t, file: feed, rows: cursor{scan: f.scan, name: t.name, feed: feed}}, nil
}

func (t *tail) isOver() bool  { return t.phase >= ended }
func (t *tail) isQuiet() bool { return !t.follower.clock.Now().Before(t.changedAt.Add(grace)) }

func (t *tail) skipTo(offset int64) { t.skip, t.passed = offset, offset }

func (t *tail) wakeCursor() {
	if t.wake != nil {
		t.wake()
	}
}

// rewatch sends news of the file to whoever needs it now.
func (t *tail) rewatch() {
	stop, f := t.stopWatch, t.follower
	switch t.stopWatch = nil; {
	case f.closed:
	case t.phase == ended:
		t.stopWatch = watch.File(t.path, f.clock, f.wake)
	case !t.isOver() && t.wake != nil:
		t.stopWatch = watch.File(t.path, f.clock, t.wake)
	}
	if stop != nil {
		stop()
	}
}

// setAlarm has the cursor woken when the file will have been quiet, if that is what it waits for.
func (t *tail) setAlarm() {
	if t.cancelAlarm != nil {
		t.cancelAlarm()
		t.cancelAlarm = nil
	}
	if (t.phase == rotated || t.unproven) && !t.isOver() && t.wake != nil && !t.isQuiet() {
		t.cancelAlarm = t.follower.clock.At(t.changedAt.Add(grace), t.wake)
	}
}

// end moves t to one of the phases in which nothing is read.
func (t *tail) end(p phase) {
	t.phase, t.changedAt = p, t.follower.clock.Now()
	t.rewatch()
	t.closeFile()
}

// detach stops the wake-ups of the cursor.
func (t *tail) detach() {
	t.wake = nil
	t.setAlarm()
	t.rewatch()
	if t.follower.closed {
		t.closeFile()
	}
}

type tailCursor struct {
	*tail
	file     *fileFeed
	rows     cursor
	skipped  bool
	position int64
}

// Next never ends a split on finding its file changed. It leaves that to the listing, which lists
// the successor at the same time, so that the stream's watermark cannot run ahead in between.
func (c *tailCursor) Next() (connector.Block, connector.Status, error) {
	f := c.follower
	f.mutex.Lock()
	defer f.mutex.Unlock()
	b, state, err := c.next()
	if err != nil {
		c.rows.backOff()
		if state = connector.Empty; errors.Is(err, errChanged) {
			f.wake()
		} else if !errors.Is(err, errStarved) {
			return nil, connector.Status{}, err
		}
	}
	c.position = max(c.position, c.skip, c.file.offset)
	status := connector.Status{State: state, Position: c.position}
	if state == connector.More {
		status.Backlog = c.content.size - c.position
		return b, status, nil
	}
	if state == connector.Ended && !c.isOver() {
		c.endSize = c.content.size
		c.end(ended)
		f.wake() // for the copies that wait for this one, and in case it has just grown
	}
	c.setAlarm()
	return b, status, nil
}

func (c *tailCursor) next() (connector.Block, connector.State, error) {
	if !c.isOver() {
		if err := c.look(); err != nil {
			return nil, 0, err
		}
	}
	if c.unproven && !c.isOver() && c.content.size > 0 {
		if err := c.prove(); err != nil {
			return nil, 0, err
		}
	}
	finished := c.phase == rotated && c.isQuiet()
	allRead := c.content.size <= max(c.skip, c.file.offset)
	switch {
	case c.isOver() || allRead && finished:
		return nil, connector.Ended, nil
	case c.unproven || allRead:
		return nil, connector.Empty, nil
	}
	c.file.size, c.file.growing = c.content.size, !finished
	if skipping, err := c.skipSome(); skipping || err != nil {
		return nil, connector.More, err
	}
	b, _, err := c.rows.nextBlock()
	if err != nil {
		return nil, 0, err
	}
	// The end comes in a call of its own, so that a peek at the first block cannot end the split.
	if c.passed = max(c.passed, c.file.offset); c.file.offset == c.file.size && !finished {
		return b, connector.Empty, nil
	}
	return b, connector.More, nil
}

// skipSome passes a block of unwanted records, if there is one. They have to be read, since only
// that tells the numbers of later lines, and which line feeds are inside quotes.
func (c *tailCursor) skipSome() (skipping bool, err error) {
	if err := c.rows.start(); err != nil || c.skipped || c.file.offset >= c.skip {
		return false, err
	}
	size, growing := c.file.size, c.file.growing
	c.file.size, c.file.growing = c.skip, true
	records, err := c.rows.reader.next(math.MaxInt32)
	c.file.size, c.file.growing = size, growing
	if records.release(); errors.Is(err, errStarved) {
		c.skipped = true
		c.rows.backOff()
		return false, nil
	}
	return true, err
}

func (c *tailCursor) Park() { c.file.park() }

// Close before the end makes the rows unread again, since the cursor may have been only a peek.
func (c *tailCursor) Close() {
	c.follower.mutex.Lock()
	defer c.follower.mutex.Unlock()
	if c.file.close(); !c.isOver() {
		c.passed = c.skip
	}
	c.detach()
}
