package output

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/simd"
)

// delimited is CSV with any separator. NULL is an empty field, so the empty string is quoted.
type delimited struct {
	separator   byte
	needsQuotes [256]bool
	values
	// inValues says that the separator may occur in a number or a time.
	inValues bool
	// guardsFormulas keeps a spreadsheet from running a text.
	guardsFormulas bool
	scratch        []byte
}

func delimitedRecords(separator byte, fields []column.Field, values values) Records {
	d := &delimited{separator: separator, values: values, inValues: strings.IndexByte(",;|\t", separator) < 0}
	return d.records(nil, fields)
}

// spreadsheetRecords writes CSV with a byte order mark, without which Excel does not take it for UTF-8.
func spreadsheetRecords(fields []column.Field, values values) Records {
	d := &delimited{separator: ',', values: values, guardsFormulas: true}
	d.needsQuotes[';'], d.needsQuotes['\t'] = true, true // which are the separator in some places
	return d.records([]byte("\uFEFF"), fields)
}

func (d *delimited) records(header []byte, fields []column.Field) Records {
	for _, c := range []byte{d.separator, '"', '\n', '\r'} {
		d.needsQuotes[c] = true
	}
	for i, field := range fields {
		if i > 0 {
			header = append(header, d.separator)
		}
		header = d.appendText(header, []byte(field.Name))
	}
	return Records{Header: append(header, '\n'), Append: d.appendRow}
}

// appendRow first writes a record as if no value needed quotes, and then looks at all of it at once.
func (d *delimited) appendRow(dst []byte, columns []*column.Vector, row int) []byte {
	start, marks := len(dst), len(columns)
	if d.guardsFormulas || len(columns) == 0 {
		return d.appendQuoting(dst, columns, row)
	}
	for i, v := range columns {
		switch kind := v.Type.Kind; {
		case v.IsNull(row):
		case kind == column.KindBigInt || kind == column.KindInt:
			dst = decimal.AppendInt(dst, v.Ints[row])
		case kind != column.KindVarchar:
			dst = d.appendValue(dst, i, v, row)
		case v.Offsets[row] == v.Offsets[row+1]:
			dst, marks = append(dst, '"', '"'), marks+2
		default:
			dst = column.CopyText(dst, v.Bytes, v.Offsets[row], v.Offsets[row+1])
		}
		dst = append(dst, d.separator)
	}
	if dst[len(dst)-1] = '\n'; simd.Count(dst[start:], [...]byte{d.separator, '"', '\n', '\r'}) != marks {
		return d.appendQuoting(dst[:start], columns, row)
	}
	return dst
}

func (d *delimited) appendQuoting(dst []byte, columns []*column.Vector, row int) []byte {
	for i, v := range columns {
		if i > 0 {
			dst = append(dst, d.separator)
		}
		switch {
		case v.IsNull(row):
		case v.Type.Kind == column.KindVarchar:
			dst = d.appendText(dst, v.Text(row))
		case d.inValues || v.Type.IsNested():
			d.scratch = d.appendValue(d.scratch[:0], i, v, row)
			dst = d.appendText(dst, d.scratch)
		default:
			dst = d.appendValue(dst, i, v, row)
		}
	}
	return append(dst, '\n')
}

func (d *delimited) appendText(dst, text []byte) []byte {
	isFormula := d.guardsFormulas && startsFormula(text)
	if d.isPlain(text) && !isFormula {
		return append(dst, text...)
	}
	if dst = append(dst, '"'); isFormula {
		dst = append(dst, '\'')
	}
	for _, c := range text {
		if c == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// startsFormula also looks past white space, which some spreadsheets trim, and at the full-width signs that some take too.
func startsFormula(text []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func (d *delimited) isPlain(text []byte) bool {
	for _, c := range text {
		if d.needsQuotes[c] {
			return false
		}
	}
	return len(text) > 0
}
