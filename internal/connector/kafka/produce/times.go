package produce

import (
	"bytes"
	"math"
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/decimal"
)

// times replaces TIMESTAMP columns by the text or the numbers that stand for them in records.
// Unless the options ask for something else, that is ISO 8601 in UTC, which no reader's zone changes.
type times struct {
	layout *calendar.Layout
	unit   *int
	zone   *time.Location

	fields  []column.Field   // with the types of the replacements
	spelled []*column.Vector // nil for other columns
	columns []*column.Vector
}

func newTimes(c *config.Config, fields []column.Field, zone *time.Location) *times {
	t := &times{layout: c.Layout, unit: c.EpochUnit, zone: zone, fields: slices.Clone(fields), spelled: make([]*column.Vector, len(fields))}
	spelling := column.Varchar
	if t.layout == nil && t.unit != nil {
		spelling = column.Decimal(38, 0) // nanoseconds outgrow a BIGINT
	}
	for i, field := range fields {
		if field.Type == column.Timestamp {
			t.fields[i].Type, t.spelled[i] = spelling, column.NewVector(spelling)
		}
	}
	return t
}

// spelling returns an appender that is given, in place of a batch's columns, those that spell has made of them.
func (t *times) spelling(text appender) appender {
	return func(dst []byte, _ []*column.Vector, row int) ([]byte, bool) { return text(dst, t.columns, row) }
}

// spell makes the columns of b with the replacements.
func (t *times) spell(b *column.Batch) {
	t.columns = append(t.columns[:0], b.Columns...)
	for i, out := range t.spelled {
		if out == nil {
			continue
		}
		in := b.Columns[i]
		out.Reset()
		if out.Type == column.Varchar {
			t.texts(out, in, b.Rows)
		} else {
			t.epochs(out, in, b.Rows)
		}
		out.Nulls = append(out.Nulls[:0], in.Nulls...)
		t.columns[i] = out
	}
}

func (t *times) texts(out, in *column.Vector, rows int) {
	for row, instant := range in.Ints[:rows] {
		switch {
		case in.IsNull(row):
		case t.layout != nil:
			out.Bytes = t.layout.Append(out.Bytes, instant, t.zone)
		default:
			out.Bytes = append(calendar.AppendInstant(out.Bytes, instant, time.UTC), 'Z')
			out.Bytes[bytes.LastIndexByte(out.Bytes, ' ')] = 'T'
		}
		out.EndText()
	}
}

// epochs writes whole units, rounded down.
func (t *times) epochs(out, in *column.Vector, rows int) {
	micros := int64(math.Pow10(max(*t.unit, 0)))
	out.Resize(rows)
	for row, instant := range in.Ints[:rows] {
		units, _ := decimal.From(calendar.FloorDiv(instant, micros)).Shift(max(-*t.unit, 0))
		out.SetExact(row, units)
	}
}
