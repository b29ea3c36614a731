package local

import (
	"math"
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector"
)

// segmentRows is fixed, so that blocks do not depend on how the rows were appended.
const segmentRows = 1 << 13

const noPartition = -1

// log is the rows of one split. Its stream's mutex guards it.
type log struct {
	stream    *Stream
	name      string
	partition int
	relays    bool

	// segments has the rows from offset start up to end. All but the last are full.
	segments   []*column.Batch
	start, end int64
	marks      []mark // by offset, and by watermark too
	// floor is the greatest watermark that a statement has set. Relayed rows arrive no earlier.
	floor   int64
	state   connector.State
	cursors map[*logCursor]bool
}

// mark is a watermark that holds for the rows from an offset on.
type mark struct{ offset, watermark int64 }

func newLog(s *Stream, name string, partition int) *log {
	return &log{stream: s, name: name, partition: partition, floor: math.MinInt64, state: connector.Empty, cursors: map[*logCursor]bool{}}
}

func (l *log) append(b *column.Batch) {
	for done := 0; done < b.Rows; {
		if l.end%segmentRows == 0 {
			l.segments = append(l.segments, column.NewBatch(b.Types()))
		}
		segment := l.segments[len(l.segments)-1]
		n := min(b.Rows-done, segmentRows-segment.Rows)
		for i, v := range segment.Columns {
			v.AppendRange(b.Columns[i], done, done+n)
		}
		if l.relays {
			arrivals := segment.Columns[len(segment.Columns)-1].Ints[segment.Rows:]
			for row := range arrivals {
				arrivals[row] = max(arrivals[row], l.floor)
			}
		}
		segment.Rows, l.end, done = segment.Rows+n, l.end+int64(n), done+n
	}
}

// mark stores a watermark and reports whether it is new. It takes the place of the last one if
// that is at most spacing rows after the one before.
func (l *log) mark(watermark, spacing int64) bool {
	n := len(l.marks)
	if watermark == math.MinInt64 || n > 0 && watermark <= l.marks[n-1].watermark {
		return false
	}
	if n > 1 && l.end-l.marks[n-2].offset <= spacing {
		l.marks = l.marks[:n-1]
	}
	l.marks = append(l.marks, mark{l.end, watermark})
	return true
}

func (l *log) trim(rows int64) {
	needed := l.end - rows
	for c := range l.cursors {
		needed = min(needed, c.next)
	}
	for l.start+segmentRows <= needed {
		l.segments, l.start = slices.Delete(l.segments, 0, 1), l.start+segmentRows
	}
}

func (l *log) wakeCursors() {
	for c := range l.cursors {
		c.wake()
	}
}

// Publish implements Output.
func (l *log) Publish(rows *column.Batch, watermark int64, idle bool) {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	l.append(rows)
	changed := rows.Rows > 0
	if l.relays {
		// Relayed rows carry their own arrival watermarks, so a mark may move later and change no result.
		const spacing = 1024
		before := l.state
		if l.state = connector.Pending; idle {
			l.state = connector.Idle
		}
		changed = l.mark(watermark, spacing) || changed || l.state != before
	}
	if changed {
		l.wakeCursors()
	}
}

// End implements Output.
func (l *log) End() {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	l.state = connector.Ended
	l.wakeCursors()
}

// waiting returns the state of a cursor that has read all there is.
func (l *log) waiting() connector.State {
	// In a stream that jobs feed, nobody expects rows in a partition that has never had any.
	if s := l.stream; l.partition != noPartition && l.end == 0 && len(s.logs) > s.partitions {
		return connector.Idle
	}
	return l.state
}
