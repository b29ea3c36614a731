package file

import (
	"errors"
	"math"

	"stsql/internal/connector"
)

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
	status := connector.Status{State: state, Position: c.position, Bookmark: c.rows.at}
	if state == connector.More {
		status.Backlog = c.content.Size - c.position
		return b, status, nil
	}
	if state == connector.Ended && !c.isOver() {
		c.endSize = c.content.Size
		if c.borrows {
			c.end(lost) // the file is another's
		} else {
			c.end(ended)
		}
		f.wake() // for the copies that wait for this one, and in case it has just grown
	}
	if state == connector.Ended {
		b = c.lastBlock()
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
	if c.awaitsProof() {
		if err := c.prove(); err != nil {
			return nil, 0, err
		}
	}
	if c.rows.reader == nil {
		c.rows.at = c.start
	}
	size := c.content.Size
	if c.borrows {
		size = c.until
	}
	finished := c.borrows || c.phase == rotated && c.isQuiet()
	allRead := size <= max(c.skip, c.file.offset)
	switch {
	case c.isOver() || allRead && finished:
		return nil, connector.Ended, nil
	case c.unproven || allRead:
		return nil, connector.Empty, nil
	}
	c.file.size, c.file.growing = size, !finished
	// The last record of a finished file may stop in mid-line, where an heir could not go on.
	if !finished {
		defer func() { c.reached = c.rows.at }()
	}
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
	records, err := c.rows.nextChunk(math.MaxInt32)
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
		c.passed, c.reached = c.skip, c.start
	}
	c.detach()
}
