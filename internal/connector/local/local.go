// Package local is the connector of streams that stsql keeps itself and INSERT feeds.
package local

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// hidden comes after a stream's own columns when columns are counted.
var hidden = []column.Field{{Name: "_partition", Type: column.Int}, {Name: "_offset", Type: column.BigInt}}

// Stream is an append-only stream in memory. It is safe for concurrent use.
type Stream struct {
	fields []column.Field

	mutex sync.RWMutex
	// A partition is one growing batch, so blocks do not depend on how the rows were appended.
	partitions []*column.Batch
}

// New returns an empty stream with at least one partition.
func New(fields []column.Field, partitions int) *Stream {
	s := &Stream{fields: slices.Clone(fields), partitions: make([]*column.Batch, max(partitions, 1))}
	for i := range s.partitions {
		s.partitions[i] = column.NewBatch(column.Types(fields))
	}
	return s
}

// Partitions returns the number of partitions.
func (s *Stream) Partitions() int { return len(s.partitions) }

// Append copies the rows of b, which has the stream's columns, to the end of a partition.
func (s *Stream) Append(partition int, b *column.Batch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.partitions[partition].Append(b)
}

// Describe implements connector.Source.
func (s *Stream) Describe() string {
	return "local stream, " + diag.Count(len(s.partitions), "partition")
}

// Hidden implements connector.Source.
func (s *Stream) Hidden() []column.Field { return slices.Clone(hidden) }

// Endless implements connector.Source.
func (s *Stream) Endless() bool { return true }

// List returns a split for each partition, which holds the rows appended so far.
func (s *Stream) List(request connector.Request) (connector.Listing, error) {
	all := slices.Concat(s.fields, hidden)
	columns := make([]int, len(request.Fields))
	for i, wanted := range request.Fields {
		columns[i] = slices.IndexFunc(all, func(f column.Field) bool {
			return f.Type == wanted.Type && strings.EqualFold(f.Name, wanted.Name)
		})
		if columns[i] < 0 {
			return nil, diag.Errorf("the stream has no column %s of type %s", wanted.Name, wanted.Type)
		}
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	splits := make(connector.Fixed, len(s.partitions))
	for i, held := range s.partitions {
		splits[i] = &split{
			stream: s, partition: i, name: fmt.Sprintf("partition %d", i),
			rows: held.Rows, columns: columns, blockRows: max(request.BatchRows, 1),
		}
	}
	return splits, nil
}

type split struct {
	stream    *Stream
	partition int
	name      string
	rows      int
	columns   []int
	blockRows int
}

func (s *split) Name() string                          { return s.name }
func (s *split) Live() bool                            { return false }
func (s *split) Size() (int64, string)                 { return int64(s.rows), "row" }
func (s *split) Open(func()) (connector.Cursor, error) { return &cursor{split: s}, nil }

type cursor struct {
	split *split
	next  int
}

func (c *cursor) Next() (_ connector.Block, status connector.Status, _ error) {
	start := c.next
	c.next += min(c.split.blockRows, c.split.rows-start)
	if c.next == c.split.rows {
		status.State = connector.Ended
	}
	return block{c.split, start, c.next}, status, nil
}

func (c *cursor) Park()  {}
func (c *cursor) Close() {}

type block struct {
	*split
	start, end int
}

func (b block) Record(int64) string { return "" }
func (b block) Release()            {}

func (b block) Decode(out *column.Batch) []column.Fault {
	b.stream.mutex.RLock()
	defer b.stream.mutex.RUnlock()
	held := b.stream.partitions[b.partition].Columns
	for i, v := range out.Columns {
		switch source := b.columns[i]; {
		case source < len(held):
			v.AppendRange(held[source], b.start, b.end)
		case source == len(held):
			v.Ints = progression(v.Ints, b.end-b.start, b.partition, 0)
		default:
			v.Ints = progression(v.Ints, b.end-b.start, b.start, 1)
		}
	}
	out.Rows = b.end - b.start
	out.Origin = column.Origin{Split: b.name, Unit: "row", Lines: progression(out.Origin.Lines, out.Rows, b.start+1, 1)}
	return nil
}

// progression returns n numbers that start at first and rise by step, reusing buffer.
func progression(buffer []int64, n, first, step int) []int64 {
	buffer = column.Resize(buffer, n)
	for i := range buffer {
		buffer[i] = int64(first + i*step)
	}
	return buffer
}
