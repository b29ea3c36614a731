package convert

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/column"
)

// appendArray writes a row of arrays as JSON.
func appendArray(dst []byte, arrays *column.Vector, row int, zone *time.Location) []byte {
	var text []byte
	elements := column.NewVector(arrays.Type.Element())
	elements.AppendElements(arrays, row)
	dst = append(dst, '[')
	for i := range elements.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case elements.IsNull(i):
			dst = append(dst, "null"...)
		case IsBareInJSON(elements, i):
			dst = Append(dst, elements, i, zone)
		default:
			text = Append(text[:0], elements, i, zone)
			dst = AppendJSONString(dst, text)
		}
	}
	return append(dst, ']')
}

// IsBareInJSON reports whether a value's text is JSON as it stands.
func IsBareInJSON(v *column.Vector, row int) bool {
	if v.Type.Kind == column.KindDouble {
		return !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0)
	}
	return v.Type.Kind == column.KindBoolean || v.Type.IsExact() || v.Type.IsArray()
}

// AppendJSONString quotes text. JSON cannot hold invalid UTF-8, so such a byte becomes U+FFFD.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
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
