// Package local is the connector of the streams and tables that stsql keeps itself, and that
// INSERT and jobs feed. Its types are safe for concurrent use.
package local

import (
	"fmt"
	"slices"
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// hidden comes after a stream's own columns when columns are counted.
var hidden = []column.Field{{Name: "_partition", Type: column.Int}, {Name: "_offset", Type: column.BigInt}}

// Stream is an append-only stream in memory.
type Stream struct {
	fields     []column.Field
	partitions int
	// isConstant says that nothing more will be added.
	isConstant bool

	mutex sync.Mutex
	// logs has the partitions and then the output of each job.
	logs     []*log
	listings map[*listing]bool
}

// New returns an empty stream. One that only a job writes needs no partitions.
func New(fields []column.Field, partitions int) *Stream {
	s := &Stream{fields: slices.Clone(fields), partitions: partitions, listings: map[*listing]bool{}}
	for i := range partitions {
		s.logs = append(s.logs, newLog(s, fmt.Sprintf("partition %d", i), i))
	}
	return s
}

// Constant returns a stream that holds just these rows.
func Constant(fields []column.Field, rows *column.Batch) *Stream {
	s := New(fields, 1)
	s.Append(rows)
	s.isConstant, s.logs[0].state = true, connector.Ended
	return s
}

// Partitions returns the number of partitions.
func (s *Stream) Partitions() int { return s.partitions }

// Append copies batch i, which has the stream's columns, to the end of partition i.
func (s *Stream) Append(batches ...*column.Batch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for partition, b := range batches {
		if b.Rows > 0 {
			s.logs[partition].append(b)
			s.logs[partition].wakeCursors()
		}
	}
}

// Trim drops old rows as long as each split keeps this many, and those that a scan has yet to read.
func (s *Stream) Trim(rows int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, l := range s.logs {
		l.trim(rows)
	}
}

// AdvanceWatermark stores a watermark after the rows of every split.
func (s *Stream) AdvanceWatermark(watermark int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, l := range s.logs {
		l.floor = max(l.floor, watermark)
		l.mark(watermark, 0)
		l.wakeCursors()
	}
}

// NewOutput adds the split of a job. If that relays its watermark, its rows have a last, further
// column: their arrival watermarks.
func (s *Stream) NewOutput(job string, relays bool) Output {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l := newLog(s, "job "+job, noPartition)
	if l.relays = relays; relays {
		l.state = connector.Pending
	}
	s.logs = append(s.logs, l)
	for listing := range s.listings {
		listing.request.Wake()
	}
	for _, partition := range s.logs[:s.partitions] {
		partition.wakeCursors() // it may be idle now
	}
	return l
}

// Output takes a job's result.
type Output interface {
	// Publish adds what one step gave, all at once. The rows are only borrowed, and there may be none.
	// The watermark, and whether the job's own sources are idle, matter only if the job relays them.
	Publish(rows *column.Batch, watermark int64, idle bool)
	// End says that the job will publish no more.
	End()
}

// Describe implements connector.Source.
func (s *Stream) Describe() string {
	if s.partitions == 0 {
		return "materialized view"
	}
	return "local stream, " + diag.Count(s.partitions, "partition")
}

// Hidden implements connector.Source.
func (s *Stream) Hidden() []column.Field { return slices.Clone(hidden) }

// Endless implements connector.Source.
func (s *Stream) Endless() bool { return !s.isConstant }

// List implements connector.Source.
func (s *Stream) List(request connector.Request) (connector.Listing, error) {
	wanted, err := newSelection(s.fields, hidden, request)
	if err != nil {
		return nil, err
	}
	l := &listing{stream: s, selection: wanted}
	if request.Follow {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.listings[l] = true
	}
	return l, nil
}

type listing struct {
	*selection
	stream *Stream
	listed int
}

func (l *listing) Splits() (splits []connector.Split, more bool, err error) {
	s := l.stream
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, each := range s.logs[l.listed:] {
		splits = append(splits, &logSplit{log: each, selection: l.selection, listedEnd: each.end})
	}
	l.listed = len(s.logs)
	return splits, l.request.Follow && s.partitions > 0 && !s.isConstant, nil
}

func (l *listing) Close() {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	delete(l.stream.listings, l)
}
