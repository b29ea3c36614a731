package local

import (
	"encoding/binary"

	"stsql/internal/column"
	"stsql/internal/store"
)

const frameHeaderBytes = 24

// segmentBytes is about the size of a full segment. Tests lower it.
var segmentBytes int64 = 8 << 20

// segment is a run of a split's rows, which are dropped together.
type segment struct {
	segmentState
	file *store.File
	rows *column.Batch // in place of a file, in a constant stream
	// leaving says that a transaction is about to remove it.
	leaving bool
}

// segmentState is what is stored about a segment.
type segmentState struct {
	File       string
	Bytes      int64
	Start, End int64 // rows
	// Oldest and Newest are the times at which its first and its last rows were stored.
	Oldest, Newest int64
	// FirstCommit and LastCommit order it among the segments of all splits.
	FirstCommit, LastCommit int64
}

type frameHeader struct{ stored, watermark, rows int64 }

func (h frameHeader) append(dst []byte) []byte {
	for _, n := range [...]int64{h.stored, h.watermark, h.rows} {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(n))
	}
	return dst
}

func parseFrameHeader(frame []byte) frameHeader {
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(frame[8*i:])) }
	return frameHeader{word(0), word(1), word(2)}
}

// appender adds rows to the files of a split, past what is committed. A split has one at a time.
type appender struct {
	log  *log
	tail segment // which has no file if the next row starts a segment
	// grown has the segments that have got rows since take, but for the tail.
	grown     []segment
	tailGrown bool
	created   []*store.File // that may not be committed
	frame     []byte
}

// newAppender goes on after the committed rows of l, and drops any others. The caller holds the stream's committing.
func newAppender(l *log) (*appender, error) {
	a := &appender{log: l}
	if a.tail.End = l.state.End; len(l.segments) == 0 {
		return a, nil
	}
	a.tail = l.segments[len(l.segments)-1]
	return a, a.tail.file.Rewind()
}

// append stores rows, which follow a watermark.
func (a *appender) append(rows *column.Batch, watermark int64) error {
	s := a.log.stream
	now, limits := max(s.clock.Now().UnixMicro(), a.tail.Newest), a.claim(rows.Rows)
	for piece := range pieces(rows) {
		if a.tail.file == nil || limits.isFull(a.tail, now) {
			if err := a.roll(now); err != nil {
				return err
			}
		}
		a.frame = column.AppendBatch(frameHeader{now, watermark, int64(piece.Rows)}.append(a.frame[:0]), piece)
		if err := a.tail.file.Append(a.frame); err != nil {
			return err
		}
		a.tail.End, a.tail.Bytes, a.tail.Newest, a.tailGrown = a.tail.End+int64(piece.Rows), a.tail.file.Size(), now, true
	}
	return nil
}

// claim keeps the tail from being trimmed, or gives it up if that has happened.
func (a *appender) claim(rows int) limits {
	l := a.log
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	if n := len(l.segments); a.tail.End == l.state.End && (n == 0 || l.segments[n-1].leaving) {
		a.tail.file = nil
	}
	l.claimed = a.tail.End + int64(rows)
	return l.stream.limits
}

func (a *appender) roll(now int64) error {
	file, err := a.log.stream.store.Create(a.log.stream.prefix + "rows/")
	if err != nil {
		return err
	}
	if a.tailGrown {
		a.grown = append(a.grown, a.tail)
	}
	a.created = append(a.created, file)
	a.tail = segment{file: file, segmentState: segmentState{File: file.Name(), Start: a.tail.End, End: a.tail.End, Oldest: now}}
	return nil
}

// take returns the segments that have grown since the last call.
func (a *appender) take() []segment {
	grown := a.grown
	if a.tailGrown {
		grown = append(grown, a.tail)
	}
	a.grown, a.tailGrown = nil, false
	return grown
}

// close deletes the files that no commit has kept. The caller holds the stream's committing.
func (a *appender) close() {
	for _, file := range a.created {
		file.Discard()
	}
	l := a.log
	if n := len(l.segments); n > 0 && l.claimed > l.state.End {
		_ = l.segments[n-1].file.Rewind() // this only frees the space: the next appender rewinds too
	}
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	l.claimed = 0
}
