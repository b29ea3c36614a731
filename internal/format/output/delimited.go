package output

import (
	"strings"

	"stsql/internal/column"
)

// delimited is CSV with any separator. NULL is an empty field, so the empty string is quoted.
type delimited struct {
	separator   byte
	needsQuotes [256]bool
	values
	// inValues says that the separator may occur in a number or a time.
	inValues bool
	scratch  []byte
}

func delimitedRecords(separator byte, fields []column.Field, values values) Records {
	d := &delimited{separator: separator, values: values, inValues: strings.IndexByte(",;|\t", separator) < 0}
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
	return Records{Header: append(header, '\n'), Append: d.appendRow}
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
		case d.inValues || v.Type.IsNested():
			d.scratch = d.appendValue(d.scratch[:0], v, row)
			dst = d.appendText(dst, d.scratch)
		default:
			dst = d.appendValue(dst, v, row)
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
