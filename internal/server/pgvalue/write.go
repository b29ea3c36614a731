package pgvalue

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
)

// epochDays is the day from which PostgreSQL counts: 2000-01-01.
const epochDays = 10957

// Row encodes one row after another, reusing its memory.
type Row struct {
	data   []byte
	ends   []int
	values [][]byte
}

// Encode returns the values of a row, with nil for NULL. They are valid until the next call.
func (r *Row) Encode(b *column.Batch, row int, zone *time.Location, isBinary func(column int) bool) [][]byte {
	r.data, r.ends, r.values = append(r.data[:0], 0)[:0], r.ends[:0], r.values[:0] // an empty value must not be nil
	for i, v := range b.Columns {
		switch {
		case isNull(v, row):
		case isBinary(i):
			r.data = appendBinary(r.data, v, row, zone)
		default:
			r.data = appendText(r.data, v, row, zone)
		}
		r.ends = append(r.ends, len(r.data))
	}
	start := 0
	for i, end := range r.ends {
		if r.values = append(r.values, r.data[start:end]); isNull(b.Columns[i], row) {
			r.values[i] = nil
		}
		start = end
	}
	return r.values
}

// Bytes returns about how long the last row is.
func (r *Row) Bytes() int { return len(r.data) + 4*len(r.values) }

func isNull(v *column.Vector, row int) bool { return v.Type == column.Null || v.IsNull(row) }

func appendText(dst []byte, v *column.Vector, row int, zone *time.Location) []byte {
	switch {
	case v.Type == column.Boolean:
		return append(dst, "ft"[v.Ints[row]])
	case v.Type == column.Timestamp:
		return appendOffset(calendar.AppendInstant(dst, v.Ints[row], zone), time.UnixMicro(v.Ints[row]).In(zone))
	case v.Type == column.Varchar && !utf8.Valid(v.Text(row)): // clients fail on a whole result for one such byte
		return append(dst, strings.ToValidUTF8(string(v.Text(row)), string(utf8.RuneError))...)
	case isPlainArray(v.Type):
		return appendTextArray(dst, v.Elements(row), zone)
	}
	return convert.Append(dst, v, row, zone)
}

func appendOffset(dst []byte, t time.Time) []byte {
	switch _, seconds := t.Zone(); {
	case seconds%3600 == 0:
		return t.AppendFormat(dst, "-07")
	case seconds%60 == 0:
		return t.AppendFormat(dst, "-07:00")
	}
	return t.AppendFormat(dst, "-07:00:00")
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendTextArray(dst []byte, elements *column.Vector, zone *time.Location) []byte {
	dst = append(dst, '{')
	for i := range elements.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if isNull(elements, i) {
			dst = append(dst, "NULL"...)
			continue
		}
		text := string(appendText(nil, elements, i, zone))
		if text == "" || strings.EqualFold(text, "NULL") || strings.ContainsAny(text, `{},"\`+whiteSpace) {
			text = `"` + elementEscapes.Replace(text) + `"`
		}
		dst = append(dst, text...)
	}
	return append(dst, '}')
}

func appendBinary(dst []byte, v *column.Vector, row int, zone *time.Location) []byte {
	switch v.Type.Kind {
	case column.KindBoolean:
		return append(dst, byte(v.Ints[row]))
	case column.KindInt:
		return appendInt32(dst, v.Ints[row])
	case column.KindBigInt:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Ints[row]))
	case column.KindDouble:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
	case column.KindDecimal:
		return appendNumeric(dst, v.Exact(row), v.Type.Scale)
	case column.KindDate:
		return appendInt32(dst, v.Ints[row]-epochDays)
	case column.KindTimestamp:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Ints[row]-epochDays*calendar.Day))
	case column.KindBytes:
		return append(dst, v.Text(row)...)
	}
	if isPlainArray(v.Type) {
		return appendBinaryArray(dst, v.Elements(row), zone)
	}
	return appendText(dst, v, row, zone)
}

func appendInt32[T int | int64 | uint32](dst []byte, n T) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(n))
}

// appendNumeric writes the count of digits in base 10,000, the weight of the first, the sign, the scale and the digits.
func appendNumeric(dst []byte, n decimal.Int128, scale int) []byte {
	const groupDigits, negative = 4, 0x4000
	whole, fraction, _ := strings.Cut(string(n.Abs().Append(nil, scale)), ".")
	padding := func(digits string) string { return "000"[:(groupDigits-len(digits)%groupDigits)%groupDigits] }
	whole = padding(whole) + whole
	digits, weight := whole+fraction+padding(fraction), len(whole)/groupDigits-1
	for ; strings.HasPrefix(digits, "0000"); digits = digits[groupDigits:] {
		weight--
	}
	for strings.HasSuffix(digits, "0000") {
		digits = digits[:len(digits)-groupDigits]
	}
	words := []int{len(digits) / groupDigits, weight, 0, scale}
	if n.Sign() < 0 {
		words[2] = negative
	} else if n.Sign() == 0 {
		words[1] = 0
	}
	for ; digits != ""; digits = digits[groupDigits:] {
		group, _ := strconv.Atoi(digits[:groupDigits]) // they are digits
		words = append(words, group)
	}
	for _, word := range words {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	return dst
}

// appendBinaryArray writes the dimensions, whether there are NULLs, the type, each dimension's length and first index, and the elements.
func appendBinaryArray(dst []byte, elements *column.Vector, zone *time.Location) []byte {
	count, hasNulls := elements.Len(), 0
	if elements.Type == column.Null || slices.Contains(elements.Nulls, true) {
		hasNulls = 1
	}
	dst = appendInt32(appendInt32(appendInt32(dst, min(count, 1)), hasNulls), OID(elements.Type))
	if count > 0 {
		dst = appendInt32(appendInt32(dst, count), 1)
	}
	for i := range count {
		if isNull(elements, i) {
			dst = appendSized(dst, nil)
		} else {
			dst = appendSized(dst, appendBinary([]byte{}, elements, i, zone))
		}
	}
	return dst
}

// appendSized writes a value after its length, which is -1 for nil.
func appendSized(dst, value []byte) []byte {
	if value == nil {
		return appendInt32(dst, -1)
	}
	return append(appendInt32(dst, len(value)), value...)
}
