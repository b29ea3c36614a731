package local

import (
	"encoding/binary"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/format/output"
)

// selection is what a scan wants of the stored rows.
type selection struct {
	layout
	request connector.Request
	// columns has the place of each requested field among the layout's and then the hidden ones.
	columns   []int
	blockRows int
}

func newSelection(l layout, hidden []column.Field, request connector.Request) (*selection, error) {
	s := &selection{layout: l, request: request, blockRows: max(request.BatchRows, 1)}
	all := slices.Concat(l.fields, hidden)
	for _, wanted := range request.Fields {
		i := slices.IndexFunc(all, func(f column.Field) bool { return f.Type == wanted.Type && strings.EqualFold(f.Name, wanted.Name) })
		if i < 0 {
			return nil, diag.Errorf("the stream has no column %s of type %s", wanted.Name, wanted.Type)
		}
		s.columns = append(s.columns, i)
	}
	return s, nil
}

// block is some stored rows, which do not change until it is released.
type block struct {
	*selection
	rows       *column.Batch
	start, end int
	chunk      *chunk // whose rows they are, if any's
	trailer    trailer
	// floor is the earliest that an arrival watermark counts as.
	floor int64

	name      string
	split     int64
	partition int
	offset    int64 // of row start, in its split
}

// appendField adds some rows of a field to v. They are NULL if they are older than the field.
func (b *block) appendField(v *column.Vector, field, start, end int) {
	if place := b.places[field]; place < b.trailer.width(b.rows) {
		v.AppendRange(b.rows.Columns[place], start, end)
	} else {
		v.AppendNulls(end - start)
	}
}

func (b *block) Decode(out *column.Batch) []column.Fault {
	out.Rows = b.end - b.start
	for i, v := range out.Columns {
		switch source := b.columns[i]; {
		case source < len(b.fields):
			b.appendField(v, source, b.start, b.end)
		case source > len(b.fields):
			v.Ints = progression(v.Ints, out.Rows, b.offset, 1)
		case b.partition == noPartition:
			v.AppendNulls(out.Rows)
		default:
			v.Ints = progression(v.Ints, out.Rows, int64(b.partition), 0)
		}
	}
	out.Weights = append(out.Weights[:0], clamp(b.rows.Weights, b.start, b.end)...)
	out.Origin = column.Origin{Split: b.name, Unit: "row", Lines: progression(out.Origin.Lines, out.Rows, b.offset+1, 1)}
	return nil
}

// Ties implements connector.Tied. The partitions are the first splits, and need no number to sort so.
func (b *block) Ties(out *column.Vector) {
	stored := b.trailer.width(b.rows)
	for row := b.start; row < b.end; row++ {
		if b.partition == noPartition {
			out.Bytes = binary.BigEndian.AppendUint32(out.Bytes, uint32(b.split))
		}
		if b.trailer.ties {
			out.Bytes = append(out.Bytes, b.rows.Columns[stored].Text(row)...)
		}
		out.EndText()
	}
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
	row, at := column.NewBatch(column.Types(b.fields)), b.start+int(line-1-b.offset)
	for i, v := range row.Columns {
		b.appendField(v, i, at, at+1)
	}
	row.Rows = 1
	var text strings.Builder
	if w, err := output.New("jsonl", &text, b.fields, b.request.Zone); err != nil || w.Write(row) != nil || w.Close() != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (b *block) Release() {
	b.chunk.release()
	b.chunk = nil
}

// exported returns b as a connector.Relayed if it is one.
func (b *block) exported() connector.Block {
	if b.trailer.arrivals {
		return relayedBlock{b}
	}
	return b
}

type relayedBlock struct{ *block }

func (b relayedBlock) Arrivals(dst []int64) []int64 {
	for _, arrival := range b.rows.Columns[len(b.rows.Columns)-1].Ints[b.start:b.end] {
		dst = append(dst, max(arrival, b.floor))
	}
	return dst
}

// Lend returns a block of some rows that have the request's Fields and never change. Offset is that of
// row start in the split of this name.
func Lend(name string, request connector.Request, rows *column.Batch, start, end int, offset int64) connector.Block {
	l, _ := arrange(name, request.Fields, nil) // there is nothing to disagree with
	return &block{selection: &selection{layout: l, request: request, columns: l.places}, rows: rows, start: start, end: end, name: name, offset: offset}
}
