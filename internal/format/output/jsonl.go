package output

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// jsonLines writes one object for each row.
type jsonLines struct {
	keys [][]byte // each with the comma before it and the colon after it
	values
	scratch []byte
}

func jsonRecords(fields []column.Field, values values) Records {
	j := &jsonLines{values: values}
	for i, name := range uniqueNames(column.Names(fields)) {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		j.keys = append(j.keys, append(appendJSONString(key, []byte(name)), ':'))
	}
	return Records{Append: j.appendRow}
}

// uniqueNames renames a repeated id to id_2, id_3 and so on, because a reader would keep only one
// of the values. Case is ignored, as it is when stsql reads the objects back.
func uniqueNames(names []string) []string {
	given := make(map[string]bool)
	for _, name := range names {
		given[strings.ToLower(name)] = true
	}
	unique := make([]string, len(names))
	lastSuffix := make(map[string]int)
	for i, name := range names {
		lower := strings.ToLower(name)
		unique[i] = name
		lastSuffix[lower]++
		for ; lastSuffix[lower] > 1; lastSuffix[lower]++ {
			unique[i] = fmt.Sprintf("%s_%d", name, lastSuffix[lower])
			if !given[strings.ToLower(unique[i])] {
				break
			}
		}
	}
	return unique
}

func (j *jsonLines) appendRow(dst []byte, columns []*column.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, v := range columns {
		dst = append(dst, j.keys[i]...)
		switch {
		case v.IsNull(row):
			dst = append(dst, "null"...)
		case v.Type.Kind == column.KindVarchar:
			dst = appendJSONString(dst, v.Text(row))
		case isBare(v, row):
			dst = convert.Append(dst, v, row, j.zone)
		default:
			j.scratch = j.appendValue(j.scratch[:0], v, row)
			dst = appendJSONString(dst, j.scratch)
		}
	}
	return append(dst, "}\n"...)
}

// isBare reports whether JSON has a literal for a value.
func isBare(v *column.Vector, row int) bool {
	if v.Type.Kind == column.KindDouble {
		return !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0)
	}
	return v.Type.Kind == column.KindBoolean || v.Type.IsExact()
}

// appendJSONString quotes text. JSON cannot hold invalid UTF-8, so such a byte becomes U+FFFD.
func appendJSONString(dst, text []byte) []byte {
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
