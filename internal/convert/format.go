// Package convert turns text into values and values into text. Casts, decoders and output formats
// all use it, so a value has one spelling everywhere.
package convert

import (
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
)

// Append writes a row that is not NULL.
func Append(dst []byte, v *column.Vector, row int, zone *time.Location) []byte {
	switch v.Type.Kind {
	case column.KindBoolean:
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	case column.KindDecimal:
		return v.Exact(row).Append(dst, v.Type.Scale)
	case column.KindDouble:
		return appendFloat(dst, v.Floats[row])
	case column.KindVarchar, column.KindJSON:
		return append(dst, v.Text(row)...)
	case column.KindBytes:
		return hex.AppendEncode(append(dst, `\x`...), v.Text(row))
	case column.KindArray:
		return appendArray(dst, v, row, zone)
	case column.KindRow:
		return appendRow(dst, v, row, zone)
	case column.KindDate:
		return calendar.AppendDate(dst, v.Ints[row])
	case column.KindTimestamp:
		return calendar.AppendInstant(dst, v.Ints[row], zone)
	}
	return decimal.AppendInt(dst, v.Ints[row])
}

// String returns a row as text, or "NULL".
func String(v *column.Vector, row int, zone *time.Location) string {
	if v.IsNull(row) {
		return "NULL"
	}
	return string(Append(nil, v, row, zone))
}

func appendFloat(dst []byte, f float64) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0:
		// The two zeros are one group, and either may stand for it.
		return append(dst, '0')
	case magnitude < 1e-6 || magnitude >= 1e21:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}
