package convert

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/simd"
)

// AppendJSON writes a row, which may be NULL, as JSON.
func AppendJSON(dst []byte, v *column.Vector, row int, zone *time.Location) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case v.Type == column.Varchar:
		return AppendJSONString(dst, v.Text(row))
	case IsBareInJSON(v, row):
		return Append(dst, v, row, zone)
	}
	var text [64]byte
	return AppendJSONString(dst, Append(text[:0], v, row, zone))
}

func appendArray(dst []byte, arrays *column.Vector, row int, zone *time.Location) []byte {
	elements := column.NewVector(arrays.Type.Element())
	elements.AppendElements(arrays, row)
	dst = append(dst, '[')
	for i := range elements.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(dst, elements, i, zone)
	}
	return append(dst, ']')
}

func appendRow(dst []byte, rows *column.Vector, row int, zone *time.Location) []byte {
	fields := rows.Type.Fields()
	values := column.NewBatch(column.Types(fields)).Columns
	column.AppendFields(values, rows, row)
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(append(AppendJSONString(dst, []byte(field.Name)), ':'), values[i], 0, zone)
	}
	return append(dst, '}')
}

// IsBareInJSON reports whether a value's text is JSON as it stands.
func IsBareInJSON(v *column.Vector, row int) bool {
	if v.Type.Kind == column.KindDouble {
		return !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0)
	}
	return v.Type.Kind == column.KindBoolean || v.Type.IsExact() || v.Type.IsNested()
}

// AppendJSONString quotes text. JSON cannot hold invalid UTF-8, so such a byte becomes U+FFFD.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
		if i+simd.WordSize <= len(text) {
			if w := simd.Load(text, i); w.TextEnds() == 0 && w&simd.Repeat(utf8.RuneSelf) == 0 {
				i += simd.WordSize
				continue
			}
		}
		c := text[i]
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(text[i:]); size > 1 {
				i += size
				continue
			}
		} else if c >= ' ' && c != '"' && c != '\\' {
			i++
			continue
		}
		dst = appendJSONEscape(append(dst, text[copied:i]...), c)
		i++
		copied = i
	}
	return append(append(dst, text[copied:]...), '"')
}

func appendJSONEscape(dst []byte, c byte) []byte {
	const short, letters, digits = "\"\\\n\r\t", `"\nrt`, "0123456789abcdef"
	if i := strings.IndexByte(short, c); i >= 0 {
		return append(dst, '\\', letters[i])
	}
	if c >= utf8.RuneSelf {
		return append(dst, `\ufffd`...)
	}
	return append(dst, '\\', 'u', '0', '0', digits[c>>4], digits[c&0xf])
}
