// Package dialect writes types, constants and expressions in Flink's SQL, so that they mean what they do in stsql.
// What cannot be written so is refused.
package dialect

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// Instant is the type of a TIMESTAMP.
const Instant = "TIMESTAMP_LTZ(6)"

// Refusal is a construct that has no faithful translation.
type Refusal struct {
	Construct, Alternative string
	// Words are how the construct may start in the text of a query, in upper case. They help to find its place.
	Words []string
}

func (r *Refusal) Error() string { return r.Construct + " has no faithful translation to Flink" }

// Refuse returns a Refusal.
func Refuse(construct, alternative string, words ...string) error {
	return &Refusal{construct, alternative, words}
}

// Name quotes an identifier.
func Name(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Text writes a string literal, on one line.
func Text(text string) string {
	quoted := strings.ReplaceAll(text, "'", "''")
	if diag.Printable(text) == text {
		return "'" + quoted + "'"
	}
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(quoted)) {
		if unit < unicode.MaxASCII && unit >= ' ' && unit != '\\' {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\%04X`, unit)
		}
	}
	return "U&'" + escaped.String() + "'"
}

// Type returns Flink's name of a type.
func Type(t column.Type) (string, error) {
	switch t.Kind {
	case column.KindVarchar, column.KindNull:
		return "STRING", nil
	case column.KindTimestamp:
		return Instant, nil
	case column.KindJSON:
		return "", Refuse("the type JSON", "declare the column as a ROW or an ARRAY", "JSON", "->", "->>")
	case column.KindArray:
		element, err := memberType(t.Element())
		return "ARRAY<" + element + ">", err
	case column.KindRow:
		var members []string
		for _, field := range t.Fields() {
			member, err := memberType(field.Type)
			if err != nil {
				return "", err
			}
			members = append(members, Name(field.Name)+" "+member)
		}
		return "ROW<" + strings.Join(members, ", ") + ">", nil
	}
	return t.String(), nil
}

func memberType(t column.Type) (string, error) {
	if t == column.Timestamp || t == column.Bytes {
		return "", Refuse("a "+t.String()+" inside an ARRAY or a ROW", "declare that member as VARCHAR, and CAST it where it is used")
	}
	return Type(t)
}

// Cast converts in Flink's own way, which is right wherever the type holds the value exactly.
func Cast(sql string, to column.Type) (string, error) {
	name, err := Type(to)
	return "CAST(" + sql + " AS " + name + ")", err
}

// Interval writes a number of microseconds that is not negative.
func Interval(micros int64) (string, error) {
	const most = 1000 * calendar.Day
	if micros%calendar.Millisecond != 0 || micros >= most {
		return "", Refuse("the duration "+calendar.Span(micros), "use whole milliseconds, and less than 1,000 days", "MICROSECOND", "MICROSECONDS")
	}
	for _, unit := range []struct {
		name   string
		length int64
	}{{"DAY", calendar.Day}, {"HOUR", calendar.Hour}, {"MINUTE", calendar.Minute}, {"SECOND", calendar.Second}} {
		if n := micros / unit.length; micros%unit.length == 0 && n < 100 && (n > 0 || unit.name == "SECOND") {
			return fmt.Sprintf("INTERVAL '%d' %s", n, unit.name), nil
		}
	}
	if micros < 100*calendar.Second {
		return fmt.Sprintf("INTERVAL '%d.%03d' SECOND", micros/calendar.Second, micros%calendar.Second/calendar.Millisecond), nil
	}
	return fmt.Sprintf("INTERVAL '%d %s' DAY(3) TO SECOND", micros/calendar.Day, time.UnixMicro(micros).UTC().Format("15:04:05.000")), nil
}

// Shifted adds any number of microseconds to a time.
func Shifted(instant string, micros int64) (string, error) {
	length, err := Interval(max(micros, -micros))
	switch {
	case micros > 0:
		return instant + " + " + length, err
	case micros < 0:
		return instant + " - " + length, err
	}
	return instant, nil
}

// InstantAt writes a constant time.
func InstantAt(micros int64, zone *time.Location) (string, error) {
	switch {
	case micros%calendar.Millisecond == 0:
		return fmt.Sprintf("TO_TIMESTAMP_LTZ(CAST(%d AS BIGINT), 3)", micros/calendar.Millisecond), nil
	case zone == time.UTC:
		return "CAST('" + string(calendar.AppendInstant(nil, micros, zone)) + "' AS " + Instant + ")", nil
	}
	return "", Refuse("a constant time with microseconds, outside UTC", "round it to milliseconds")
}

func constant(v *column.Vector, row int, zone *time.Location) (string, error) {
	text := convert.String(v, row, zone)
	switch t := v.Type; {
	case t == column.Null || v.IsNull(row):
		return Cast("NULL", t)
	case t == column.Boolean:
		return strings.ToUpper(text), nil
	case t == column.Int && v.Ints[row] >= 0:
		return text, nil
	case t.IsExact():
		return Cast(text, t)
	case t == column.Double && (math.IsNaN(v.Floats[row]) || math.IsInf(v.Floats[row], 0)):
		return "", Refuse("the constant "+text, "compare with a great finite number")
	case t == column.Double:
		return "(" + strconv.FormatFloat(v.Floats[row], 'E', -1, 64) + ")", nil
	case t == column.Varchar && utf8.ValidString(text):
		return Text(text), nil
	case t == column.Bytes:
		return "CAST(X'" + strings.TrimPrefix(text, `\x`) + "' AS BYTES)", nil
	case t == column.Date:
		return "DATE '" + text + "'", nil
	case t == column.Timestamp:
		instant, err := InstantAt(v.Ints[row], zone)
		return "CAST(" + instant + " AS " + Instant + ")", err
	}
	return "", Refuse("a constant of the type "+v.Type.String(), "use IN (…) or CASE in its place", "ARRAY", "[", "ROW", "{")
}
