package convert

import (
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// Builder makes a batch of values that come one at a time, as texts, row by row.
type Builder struct {
	fields []column.Field
	parser *Parser
	rows   *column.Batch

	// The latest rows wait as text, to be read a column at a time.
	data    []byte
	spans   [][]Span
	waiting int
	// cells is how many values the present row has so far.
	cells int
}

// NewBuilder returns a builder that takes times with no zone to be in zone.
func NewBuilder(fields []column.Field, zone *time.Location) *Builder {
	return &Builder{fields: fields, parser: NewParser(zone), rows: column.NewBatch(column.Types(fields)), spans: make([][]Span, len(fields))}
}

// Add adds the next value of a row.
func (b *Builder) Add(text []byte) {
	b.data = append(b.data, text...)
	b.addSpan(Span{Start: int32(len(b.data) - len(text)), End: int32(len(b.data))})
}

// AddNull is Add for NULL.
func (b *Builder) AddNull() { b.addSpan(Missing) }

func (b *Builder) addSpan(span Span) {
	if b.cells < len(b.spans) {
		b.spans[b.cells] = append(b.spans[b.cells], span)
	}
	b.cells++
}

// AddRow adds a whole row of Go values, which are those of FromGo.
func (b *Builder) AddRow(values ...any) error {
	for i, value := range values {
		switch text, _, isNull, err := FromGo(value); {
		case err != nil:
			return b.Errorf("value %d: %s", i+1, diag.From(err).Message)
		case isNull:
			b.AddNull()
		default:
			b.Add([]byte(text))
		}
	}
	return b.EndRow()
}

// Errorf returns an error that names the present row.
func (b *Builder) Errorf(format string, args ...any) *diag.Error {
	return diag.Errorf("row %d: "+format, append([]any{b.rows.Rows + b.waiting + 1}, args...)...).OfKind(diag.BadRow)
}

// EndRow completes a row. It may return the error of an earlier one. After any error the builder is of no more use.
func (b *Builder) EndRow() error {
	const mostRows, mostBytes = 4096, 1 << 20
	if b.cells != len(b.fields) {
		return b.Errorf("it has %s for %s", diag.Count(b.cells, "value"), diag.Count(len(b.fields), "column")).
			Hintf("the columns are %s", diag.List(column.Names(b.fields)))
	}
	if b.cells, b.waiting = 0, b.waiting+1; b.waiting < mostRows && len(b.data) < mostBytes {
		return nil
	}
	return b.read()
}

func (b *Builder) read() error {
	for i, field := range b.fields {
		v := column.NewVector(field.Type)
		if faults := b.parser.Column(v, b.data, b.spans[i], nil); len(faults) > 0 {
			err := diag.From(faults[0].Err)
			b.waiting = faults[0].Row
			err.Message = b.Errorf("column %s: %s", field.Name, err.Message).Message
			return diag.Classify(err, diag.BadRow)
		}
		b.rows.Columns[i].AppendRange(v, 0, b.waiting)
		b.spans[i] = b.spans[i][:0]
	}
	b.rows.Rows, b.waiting, b.data = b.rows.Rows+b.waiting, 0, b.data[:0]
	return nil
}

// Bytes returns about how much memory the rows so far take.
func (b *Builder) Bytes() int { return b.rows.Bytes() + len(b.data) }

// Batch returns all the rows.
func (b *Builder) Batch() (*column.Batch, error) { return b.rows, b.read() }
