package local

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/format/output"
)

// selection is what a scan wants of the stored rows.
type selection struct {
	request connector.Request
	stored  []column.Field
	// columns has the place of each requested field among the stored and then the hidden ones.
	columns   []int
	blockRows int
}

func newSelection(stored, hidden []column.Field, request connector.Request) (*selection, error) {
	s := &selection{request: request, stored: stored, blockRows: max(request.BatchRows, 1)}
	all := slices.Concat(stored, hidden)
	for _, wanted := range request.Fields {
		i := slices.IndexFunc(all, func(f column.Field) bool { return f.Type == wanted.Type && strings.EqualFold(f.Name, wanted.Name) })
		if i < 0 {
			return nil, diag.Errorf("the stream has no column %s of type %s", wanted.Name, wanted.Type)
		}
		s.columns = append(s.columns, i)
	}
	return s, nil
}

// block is some stored rows. It needs no lock, since rows are only ever added after them.
type block struct {
	*selection
	vectors    []column.Vector
	weights    []int64
	start, end int

	name      string
	partition int
	offset    int64 // of row start, in its split
}

func (s *selection) newBlock(rows *column.Batch, start, end int) *block {
	b := &block{selection: s, start: start, end: end, vectors: make([]column.Vector, len(rows.Columns))}
	for i, v := range rows.Columns {
		b.vectors[i] = v.Prefix(end)
	}
	if len(rows.Weights) > 0 {
		b.weights = rows.Weights[start:end]
	}
	return b
}

func (b *block) Decode(out *column.Batch) []column.Fault {
	out.Rows = b.end - b.start
	for i, v := range out.Columns {
		switch source := b.columns[i]; {
		case source < len(b.stored):
			v.AppendRange(&b.vectors[source], b.start, b.end)
		case source > len(b.stored):
			v.Ints = progression(v.Ints, out.Rows, b.offset, 1)
		case b.partition == noPartition:
			v.AppendNulls(out.Rows)
		default:
			v.Ints = progression(v.Ints, out.Rows, int64(b.partition), 0)
		}
	}
	out.Weights = append(out.Weights[:0], b.weights...)
	out.Origin = column.Origin{Split: b.name, Unit: "row", Lines: progression(out.Origin.Lines, out.Rows, b.offset+1, 1)}
	return nil
}

// progression returns n numbers that start at first and rise by step, reusing buffer.
func progression(buffer []int64, n int, first, step int64) []int64 {
	buffer = column.Resize(buffer, n)
	for i := range buffer {
		buffer[i] = first + int64(i)*step
	}
	return buffer
}

// Record writes a row as JSON, since it has no text of its own.
func (b *block) Record(line int64) string {
	row, at := column.NewBatch(column.Types(b.stored)), b.start+int(line-1-b.offset)
	for i, v := range row.Columns {
		v.AppendRange(&b.vectors[i], at, at+1)
	}
	row.Rows = 1
	var text strings.Builder
	if w, err := output.New("jsonl", &text, b.stored, b.request.Zone); err != nil || w.Write(row) != nil || w.Close() != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (b *block) Release() {}

func (b *block) relayedIf(relays bool) connector.Block {
	if relays {
		return relayedBlock{b}
	}
	return b
}

// relayedBlock has the arrival watermarks in a column after the stored ones.
type relayedBlock struct{ *block }

func (b relayedBlock) Arrivals(dst []int64) []int64 {
	return append(dst, b.vectors[len(b.stored)].Ints[b.start:b.end]...)
}
