package output

import (
	"io"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// delimited is CSV with any separator. NULL is an empty field, so the empty string is quoted.
type delimited struct {
	separator   byte
	needsQuotes [256]bool
	zone        *time.Location
}

func newDelimited(w io.Writer, separator byte, fields []column.Field, zone *time.Location) *lines {
	d := &delimited{separator: separator, zone: zone}
	for _, c := range []byte{separator, '"', '\n', '\r'} {
		d.needsQuotes[c] = true
	}
	var header []byte
	for i, field := range fields {
		if i > 0 {
			header = append(header, separator)
		}
		header = d.appendText(header, []byte(field.Name))
	}
	return &lines{w: w, header: append(header, '\n'), appendRow: d.appendRow}
}

func (d *delimited) appendRow(dst []byte, columns []*column.Vector, row int) []byte {
	for i, v := range columns {
		if i > 0 {
			dst = append(dst, d.separator)
		}
		switch {
		case v.IsNull(row):
		case v.Type.Kind == column.KindVarchar:
			dst = d.appendText(dst, v.Text(row))
		default:
			dst = convert.Append(dst, v, row, d.zone)
		}
	}
	return append(dst, '\n')
}

func (d *delimited) appendText(dst, text []byte) []byte {
	if d.isPlain(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (d *delimited) isPlain(text []byte) bool {
	for _, c := range text {
		if d.needsQuotes[c] {
			return false
		}
	}
	return len(text) > 0
}
