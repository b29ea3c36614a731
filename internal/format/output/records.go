package output

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
)

// Records encodes rows one at a time, for files that are to be read back. One goroutine uses it.
type Records struct {
	// Header is the first line of a file, or nil.
	Header []byte
	// Append adds a row and its line feed to dst.
	Append func(dst []byte, columns []*column.Vector, row int) []byte
}

// NewRecords returns the encoder of CSV with a separator or, if that is 0, of JSON Lines. Outside UTC
// a time has its offset, without which the hour that a zone repeats could not be read back.
func NewRecords(separator byte, fields []column.Field, zone *time.Location) Records {
	values := newValues(fields, zone)
	if values.showsOffset = zone.String() != "UTC"; separator == 0 {
		return jsonRecords(fields, values)
	}
	return delimitedRecords(separator, fields, values)
}

// values writes the values that are not text.
type values struct {
	zone        *time.Location
	showsOffset bool
	// times has a printer for each column, since each is near its own last value.
	times []calendar.Printer
}

func newValues(fields []column.Field, zone *time.Location) values {
	return values{zone: zone, times: slices.Repeat([]calendar.Printer{{Zone: zone}}, len(fields))}
}

// appendValue writes a row of column i.
func (f *values) appendValue(dst []byte, i int, v *column.Vector, row int) []byte {
	switch {
	case v.Type.Kind != column.KindTimestamp:
		return convert.Append(dst, v, row, f.zone)
	case f.showsOffset:
		return appendWithOffset(dst, v.Ints[row], f.zone)
	}
	return f.times[i].Append(dst, v.Ints[row])
}

func appendWithOffset(dst []byte, instant int64, zone *time.Location) []byte {
	offset, sign := calendar.ToWall(instant, zone)-instant, byte('+')
	if offset%calendar.Minute != 0 { // ISO 8601 cannot say that
		offset, zone = 0, time.UTC
	} else if offset < 0 {
		offset, sign = -offset, '-'
	}
	hours, minutes := byte(offset/calendar.Hour), byte(offset/calendar.Minute%60)
	return append(calendar.AppendInstant(dst, instant, zone), sign, '0'+hours/10, '0'+hours%10, ':', '0'+minutes/10, '0'+minutes%10)
}
