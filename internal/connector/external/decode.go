package external

import (
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// A Decoder is full at either of these.
const (
	batchRows  = 1024
	batchBytes = 4 << 20
)

// Decoder makes batches of the values that a server spells as text. Times with no zone are in UTC,
// and BYTES are as they come.
type Decoder struct {
	server Server
	layout Layout
	parser *convert.Parser
	data   []byte
	spans  [][]convert.Span // for each field
	batch  *column.Batch
}

// NewDecoder returns a decoder of the rows of a table.
func NewDecoder(server Server, layout Layout) *Decoder {
	return &Decoder{
		server: server, layout: layout, parser: convert.NewParser(time.UTC),
		spans: make([][]convert.Span, len(layout.Fields)), batch: column.NewBatch(column.Types(layout.Fields)),
	}
}

// Add gives a field its next value. Each field must get one for each row.
func (d *Decoder) Add(field int, text []byte) {
	start := len(d.data)
	d.data = append(d.data, text...)
	d.spans[field] = append(d.spans[field], convert.Span{Start: int32(start), End: int32(len(d.data))})
}

// AddNull is Add for a NULL.
func (d *Decoder) AddNull(field int) { d.spans[field] = append(d.spans[field], convert.Missing) }

// Full reports whether there are enough rows for a batch.
func (d *Decoder) Full() bool { return len(d.spans[0]) >= batchRows || len(d.data) >= batchBytes }

// Flush lends the rows since the last call to emit, if there are any.
func (d *Decoder) Flush(emit func(*column.Batch) error) error {
	if d.batch.Rows = len(d.spans[0]); d.batch.Rows == 0 {
		return nil
	}
	for field, v := range d.batch.Columns {
		if v.Type == column.Bytes {
			d.copyBytes(v, d.spans[field])
		} else if faults := d.parser.Column(v, d.data, d.spans[field], nil); len(faults) > 0 {
			return d.unreadable(field, faults[0])
		}
	}
	d.data = d.data[:0]
	for field := range d.spans {
		d.spans[field] = d.spans[field][:0]
	}
	return emit(d.batch)
}

func (d *Decoder) copyBytes(v *column.Vector, spans []convert.Span) {
	v.Reset()
	for _, span := range spans {
		if span == convert.Missing {
			v.AppendNulls(1)
		} else {
			v.AppendText(d.data[span.Start:span.End])
		}
	}
}

func (d *Decoder) unreadable(field int, fault column.Fault) error {
	var key []string
	for _, i := range d.layout.Key {
		value := "NULL"
		if span := d.spans[i][fault.Row]; span != convert.Missing {
			value = diag.Quote(d.data[span.Start:span.End])
		}
		key = append(key, d.layout.Fields[i].Name+" = "+value)
	}
	return diag.Errorf("%s: column %s of the row with %s: %s", d.server.Describe(), d.layout.Fields[field].Name, strings.Join(key, ", "), diag.From(fault.Err).Message).
		Hintf("correct the value there, or declare the column with a type that holds it")
}

// WholeKeys selects the rows of keys that have no NULL.
func WholeKeys(keys *column.Batch) (rows []int32) {
next:
	for row := range keys.Rows {
		for _, v := range keys.Columns {
			if v.IsNull(row) {
				continue next
			}
		}
		rows = append(rows, int32(row))
	}
	return rows
}

// Text spells a value that is not NULL so that a Decoder reads it back.
func Text(v *column.Vector, row int) string {
	if v.Type == column.Bytes {
		return string(v.Text(row))
	}
	return convert.String(v, row, time.UTC)
}

// Collect returns all the rows that read emits.
func (l Layout) Collect(read func(emit func(*column.Batch) error) error) (*column.Batch, error) {
	all := column.NewBatch(column.Types(l.Fields))
	if err := read(func(b *column.Batch) error { all.Append(b); return nil }); err != nil {
		return nil, err
	}
	return all, nil
}
