package typed

import (
	"encoding/hex"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Each Append function here adds one row to a vector. If it returns an error, that row is NULL.

// Unit is that of a time, given as how many make a second.
type Unit int64

// The units.
const (
	Millis Unit = 1e3
	Micros Unit = 1e6
	Nanos  Unit = 1e9
)

func refuse(out *column.Vector, err error) error {
	out.AppendNulls(1)
	return err
}

// AppendInstant adds a time since 1970, cut to microseconds. Unless zone is nil, it is the time on a clock there.
func AppendInstant(out *column.Vector, n int64, unit Unit, zone *time.Location) error {
	instant := n
	switch unit {
	case Nanos:
		instant = calendar.FloorDiv(n, 1000)
	case Millis:
		instant = min(max(n, math.MinInt64/1000), math.MaxInt64/1000) * 1000
	}
	if zone != nil && calendar.InRange(instant) {
		instant = calendar.FromWall(instant, zone)
	}
	if !calendar.InRange(instant) {
		return refuse(out, diag.Errorf("the time %d is outside the years 1 to 9999", n))
	}
	out.Ints = append(out.Ints, instant)
	return nil
}

// AppendDate adds a number of days since 1970.
func AppendDate(out *column.Vector, days int64) error {
	if days < calendar.MinInstant/calendar.Day || days > calendar.MaxInstant/calendar.Day {
		return refuse(out, diag.Errorf("the date %d is outside the years 1 to 9999", days))
	}
	out.Ints = append(out.Ints, days)
	return nil
}

// AppendTimeOfDay adds a time since midnight as text, such as 10:00:00.250.
func AppendTimeOfDay(out *column.Vector, n int64, unit Unit) error {
	seconds, fraction := n/int64(unit), n%int64(unit)*int64(Nanos/unit)
	if n < 0 || n > 24*3600*int64(unit) {
		return refuse(out, diag.Errorf("the time of day %d is out of range", n))
	}
	out.Bytes = fmt.Appendf(out.Bytes, "%02d:%02d:%02d.%09d", seconds/3600, seconds/60%60, seconds%60, fraction)
	for ; fraction%1000 == 0 && fraction > 0; fraction /= 1000 {
		out.Bytes = out.Bytes[:len(out.Bytes)-len("000")]
	}
	if fraction == 0 {
		out.Bytes = out.Bytes[:len(out.Bytes)-len(".000000000")]
	}
	out.EndText()
	return nil
}

// DecimalType returns the type for a schema's decimal, or false if there is none. A precision beyond the
// most there can be is cut, since schemas often claim far more digits than their values have.
func DecimalType(precision, scale int) (column.Type, bool) {
	return column.Decimal(precision, scale), precision > 0 && 0 <= scale && scale <= min(precision, decimal.MaxDigits)
}

// AppendExact adds a number that has the vector's scale.
func AppendExact(out *column.Vector, n decimal.Int128) error {
	switch {
	case !out.Type.Holds(n):
		return refuse(out, diag.Errorf("%s is out of range for %s", n.Append(nil, out.Type.Scale), out.Type))
	case out.Type.Layout() == column.Wides:
		out.Wides = append(out.Wides, n)
	default:
		out.Ints = append(out.Ints, int64(n.Lo))
	}
	return nil
}

// AppendUnscaled is AppendExact for a number in big-endian two's complement.
func AppendUnscaled(out *column.Vector, digits []byte) error {
	n, fits := Unscaled(digits)
	if !fits {
		return refuse(out, diag.Errorf("a number has more than %d digits", decimal.MaxDigits))
	}
	return AppendExact(out, n)
}

// Unscaled reads a number in big-endian two's complement, and reports whether it fits.
func Unscaled(digits []byte) (n decimal.Int128, fits bool) {
	if len(digits) > 0 && digits[0] >= 0x80 {
		n = decimal.From(-1)
	}
	for _, digit := range digits {
		if top := n.Hi >> 55; top != 0 && top != -1 {
			return n, false
		}
		n = decimal.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(digit)}
	}
	return n, true
}

// AppendVarchar adds a text, which has to be UTF-8.
func AppendVarchar(out *column.Vector, text []byte) error {
	if !utf8.Valid(text) {
		return refuse(out, diag.Errorf("%s is not valid UTF-8", diag.Quote(text)))
	}
	out.AppendText(text)
	return nil
}

// AppendUUID adds the text of 16 bytes.
func AppendUUID(out *column.Vector, id []byte) {
	for i := range id {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			out.Bytes = append(out.Bytes, '-')
		}
		out.Bytes = hex.AppendEncode(out.Bytes, id[i:i+1])
	}
	out.EndText()
}

// AppendDuration adds the ISO 8601 text of 12 bytes: months, days and milliseconds, each little-endian.
func AppendDuration(out *column.Vector, parts []byte) {
	var n [3]int64
	for i, b := range parts {
		n[i/4] |= int64(b) << (i % 4 * 8)
	}
	out.Bytes = fmt.Appendf(out.Bytes, "P%dM%dDT%d.%03dS", n[0], n[1], n[2]/1000, n[2]%1000)
	out.EndText()
}

// AppendEntry adds the first rows of key and value to a JSON object that is being built at the end of
// dst, and is open. A key that is not text is written as text.
func AppendEntry(dst []byte, key, value *column.Vector, zone *time.Location) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	dst = convert.AppendJSONString(dst, []byte(convert.String(key, 0, zone)))
	return convert.AppendJSON(append(dst, ':'), value, 0, zone)
}

// EndNested makes a row of what has been added to a vector's bytes, or a NULL if a member had a fault.
func EndNested(out *column.Vector, fault error) error {
	if fault != nil {
		out.Bytes = out.Bytes[:out.Offsets[out.Len()]]
		return refuse(out, fault)
	}
	out.EndText()
	return nil
}

// IsOverlong reports whether the row that a vector is building has outgrown MaxValue.
func IsOverlong(out *column.Vector) bool { return len(out.Bytes)-out.Offsets[out.Len()] > MaxValue }
