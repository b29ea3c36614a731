package local

import (
	"sort"

	"stsql/internal/connector"
	"stsql/internal/diag"
)

const noPartition = -1

// log is the committed rows of one split. It changes under its stream's mutex, at the end of a turn.
type log struct {
	stream *Stream
	// id rises with the splits of a stream. That of a partition is its number.
	id        int64
	name      string
	partition int
	trailer   trailer

	state    logState
	segments []segment // without a gap, up to state.End
	marks    []mark    // those of statements

	// claimed is the row up to which somebody has begun to append. If that is past the end, the last segment is in use.
	claimed int64
	cursors map[*logCursor]bool
}

// logState is what is stored about a split.
type logState struct {
	Name string
	// Writer is the ID of the job whose output the split is.
	Writer string `json:",omitempty"`
	// BreaksTies and Relays are those of its sink.Request.
	BreaksTies, Relays bool `json:",omitempty"`
	// End counts the rows that there have ever been, and Watermark is the job's after them.
	End, Watermark int64
	Idle, Ended    bool `json:",omitempty"`
}

// mark is a watermark that holds for the rows from an offset on. In a list both rise.
type mark struct{ offset, watermark int64 }

// markAt returns the watermark that holds at a row, and the marks after it.
func markAt(marks []mark, row int64) (watermark int64, later []mark) {
	i := sort.Search(len(marks), func(i int) bool { return marks[i].offset > row })
	if i == 0 {
		return noWatermark, marks
	}
	return marks[i-1].watermark, marks[i:]
}

func newLog(s *Stream, id int64, partition int, state logState) *log {
	return &log{stream: s, id: id, name: state.Name, partition: partition, trailer: trailer{state.BreaksTies, state.Relays}, state: state, cursors: map[*logCursor]bool{}}
}

func (l *log) key() string         { return l.stream.prefix + "splits/" + hex(l.id) }
func (l *log) segmentKeys() string { return l.stream.prefix + "segments/" + hex(l.id) + "/" }
func (l *log) markKeys() string    { return l.stream.prefix + "marks/" + hex(l.id) + "/" }

// start returns the first row that a new scan could read, and has not been stored before a time.
// It is exact only to the segment.
func (l *log) start(since int64) int64 {
	for _, s := range l.segments {
		if !s.leaving && s.Newest >= since {
			return s.Start
		}
	}
	return l.state.End
}

// segmentOf returns the segment of a row that is before the end.
func (l *log) segmentOf(row int64) (segment, error) {
	i := sort.Search(len(l.segments), func(i int) bool { return l.segments[i].End > row })
	if i == len(l.segments) || l.segments[i].Start > row {
		return segment{}, l.goneError(row)
	}
	return l.segments[i], nil
}

func (l *log) goneError(row int64) error {
	return diag.Errorf("cannot go on reading %s at row %d of %s, which it does not hold any more", l.stream.name, row+1, l.name).
		Hintf("replace the job WITH (reset = true) to read what is there")
}

func (l *log) wakeCursors() {
	for c := range l.cursors {
		c.wake()
	}
}

// waiting returns the state of a cursor that has read all there is.
func (l *log) waiting() connector.State {
	switch head := l.stream.head; {
	case l.state.Ended:
		return connector.Ended
	case l.state.Idle:
		return connector.Idle
	case l.trailer.arrivals:
		return connector.Pending
	case l.partition != noPartition && l.state.End == 0 && head.Splits > int64(head.Partitions):
		// In a stream that jobs feed, nobody expects rows in a partition that has never had any.
		return connector.Idle
	}
	return connector.Empty
}
