package file

import (
	"os"
	"strconv"
	"time"

	"stsql/internal/connector"
	"stsql/internal/connector/file/shared"
	"stsql/internal/connector/file/watch"
)

// grace is how long a file has to stay the same before it is taken to be finished.
const grace = 5 * time.Second

// phase is how far a tail has come. Its numbers are stored.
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
	id    int64
	phase phase
	// unproven says that the file is new, and may turn out to be a copy of another.
	unproven bool
	// resembles is the tail that an unproven one may be a copy of, if any has been found.
	resembles *tail
	// heir is the tail that has gone on where this one stopped, or nil.
	heir *tail
	// origin is the name that the rows were written under. What appears there later is no copy.
	origin     string
	listedSize int64
	// Records that end within skip bytes are not wanted. Passed is the end of those that have
	// been skipped or read, or 0 if there were none.
	skip, passed int64
	// endSize is the size that the file had when its split ended.
	endSize int64
	// A tail whose heir took over before the scan was saved only borrows the heir's file, for the
	// rows that had not been processed. It reads until the heir's first row.
	borrows bool
	until   int64
	// gone is how many bytes were lost unread.
	gone int64

	// A cursor opens at start, and has reached some way past what is known to have been processed.
	start, reached, processed position
	// done says that the end has been processed, and forgotten that t has left the follower's tails.
	done, forgotten bool
	encoded         encodedFile

	wake                   func() // of the cursor, or nil
	stopWatch, cancelAlarm func()
}

func (t *tail) Name() string { return t.name }
func (t *tail) ID() string   { return strconv.FormatInt(t.id, 10) }
func (t *tail) Live() bool   { return false }

// Size looks at an open file afresh, since it may have grown unread while its job was paused.
func (t *tail) Size() (int64, string) {
	t.follower.mutex.Lock()
	defer t.follower.mutex.Unlock()
	if t.wake != nil && t.phase == current && !t.overwritten {
		if info, err := shared.Stat(t.path); err == nil && os.SameFile(info, t.info) {
			return info.Size(), "byte"
		}
	}
	return t.listedSize, "byte"
}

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

func (t *tail) awaitsProof() bool { return t.unproven && !t.isOver() && t.content.Size > 0 }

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
