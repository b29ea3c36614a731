package debezium

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Decimals is Debezium's decimal.handling.mode, which tells what a string in a column of numbers is
// when there is no schema. It is empty if it is not known.
type Decimals string

// The modes.
const (
	Precise Decimals = "precise"
	String  Decimals = "string"
)

// ParseDecimals reads the option decimal_handling.
func ParseDecimals(value string) (Decimals, error) {
	if mode := Decimals(strings.ToLower(value)); mode == Precise || mode == String {
		return mode, nil
	}
	return "", diag.Errorf("the option decimal_handling is 'precise' or 'string', not %s", diag.Quote(value)).
		Hintf("give Debezium's decimal.handling.mode; for 'double', leave the option out")
}

// unavailable stands for a large value that an update in PostgreSQL has left as it was.
const unavailable = "__debezium_unavailable_value"

var unavailableBytes = base64.StdEncoding.EncodeToString([]byte(unavailable))

// times has the types of the numbers that a schema names as times. A time of day is VARCHAR.
var times = map[string]struct {
	t    column.Type
	unit typed.Unit
}{
	"io.debezium.time.Date":                   {t: column.Date},
	"org.apache.kafka.connect.data.Date":      {t: column.Date},
	"io.debezium.time.Timestamp":              {column.Timestamp, typed.Millis},
	"org.apache.kafka.connect.data.Timestamp": {column.Timestamp, typed.Millis},
	"io.debezium.time.MicroTimestamp":         {column.Timestamp, typed.Micros},
	"io.debezium.time.NanoTimestamp":          {column.Timestamp, typed.Nanos},
	"io.debezium.time.Time":                   {column.Varchar, typed.Millis},
	"org.apache.kafka.connect.data.Time":      {column.Varchar, typed.Millis},
	"io.debezium.time.MicroTime":              {column.Varchar, typed.Micros},
	"io.debezium.time.NanoTime":               {column.Varchar, typed.Nanos},
}

// values undoes Debezium's encodings.
type values struct {
	decimals  Decimals
	epochUnit *int
	// scratch has an empty vector for each type that is spelled here.
	scratch map[column.Type]*column.Vector
}

func newValues(decimals Decimals, epochUnit *int) values {
	v := values{decimals: decimals, epochUnit: epochUnit, scratch: map[column.Type]*column.Vector{}}
	for _, t := range []column.Type{column.Date, column.Timestamp, column.Varchar, column.Bytes} {
		v.scratch[t] = column.NewVector(t)
	}
	return v
}

// appendPlain writes a value as the JSON from which a column of type t would read it.
func (v *values) appendPlain(dst []byte, value image, t column.Type) ([]byte, error) {
	var described schema
	if value.schema != nil {
		described = *value.schema
	}
	isString, isNumber := value.Type == gjson.String, value.Type == gjson.Number
	switch named, isTime := times[described.Name]; {
	case value.Type == gjson.Null:
		return append(dst, "null"...), nil
	case value.Str == unavailable || value.Str == unavailableBytes:
		return dst, diag.Errorf("the event leaves this value out, as %s", unavailable).
			Hintf("give the source table REPLICA IDENTITY FULL, or do not use the column")
	case isNumber && isTime && !t.IsNumber():
		return v.appendTime(dst, value.Raw, named.t, named.unit)
	case isNumber && t == column.Date && value.schema == nil:
		return v.appendTime(dst, value.Raw, t, 0)
	case isNumber && t == column.Timestamp:
		return v.appendEpoch(dst, value.Raw)
	case isString && described.Name == "org.apache.kafka.connect.data.Decimal":
		return appendUnscaled(dst, value.Str, string(described.Parameters.Scale))
	case value.IsObject() && (t.IsNumber() && value.schema == nil || described.Name == "io.debezium.data.VariableScaleDecimal"):
		return appendUnscaled(dst, value.Get("value").Str, value.Get("scale").Raw)
	case isString && t.IsNumber() && value.schema == nil:
		return v.appendNumberString(dst, value.Result, t)
	case isString && (described.Type == "bytes" || t == column.Bytes && value.schema == nil):
		return v.appendBytes(dst, value.Str)
	case isString && t.IsNested():
		out := bytes.NewBuffer(dst) // the source's column is JSON, which is sent as text
		if json.Compact(out, []byte(value.Str)) != nil {
			return dst, diag.Errorf("cannot read %s as %s: it is not valid JSON", diag.Quote(value.Str), t)
		}
		return out.Bytes(), nil
	case value.IsArray() && t.IsArray():
		return v.appendElements(dst, value, t.Element())
	case value.IsObject() && t.IsRow():
		return v.appendFields(dst, value, t.Fields())
	}
	return append(dst, value.Raw...), nil
}

// appendTime writes a timestamp with no zone: it is a number only if the source's column has none.
func (v *values) appendTime(dst []byte, number string, t column.Type, unit typed.Unit) ([]byte, error) {
	n, err := strconv.ParseInt(number, 10, 64)
	switch out := v.scratch[t]; {
	case err != nil:
		return dst, diag.Errorf("cannot read %s as a time", diag.Quote(number))
	case t == column.Date:
		err = typed.AppendDate(out, n)
	case t == column.Timestamp:
		err = typed.AppendInstant(out, n, unit, nil)
	default:
		err = typed.AppendTimeOfDay(out, n, unit)
	}
	return v.spell(dst, t), err
}

func (v *values) appendEpoch(dst []byte, number string) ([]byte, error) {
	if v.epochUnit == nil {
		return dst, diag.Errorf("no schema gives the unit of the time %s", diag.Shorten(number, 40)).
			Hintf("set timestamp_unit: Debezium writes 'ms' for a column with up to 3 digits after the second, 'us' for up to 6, and else 'ns'")
	}
	n, err := strconv.ParseInt(number, 10, 64)
	instant, ok := convert.Epoch(decimal.From(n), 0, v.epochUnit)
	if err != nil || !ok {
		return dst, diag.Errorf("cannot read %s as TIMESTAMP", diag.Quote(number)).Hintf("check the option timestamp_unit")
	}
	out := v.scratch[column.Timestamp]
	out.Ints = append(out.Ints, instant)
	return v.spell(dst, column.Timestamp), nil
}

// spell writes the row of a scratch vector, and empties that.
func (v *values) spell(dst []byte, t column.Type) []byte {
	defer v.scratch[t].Reset()
	return convert.AppendJSON(dst, v.scratch[t], 0, time.UTC)
}

// appendNumberString cannot go by the look of a string, since 1234 is base64 too.
func (v *values) appendNumberString(dst []byte, value gjson.Result, t column.Type) ([]byte, error) {
	switch {
	case !isBase64(value.Str) || v.decimals == String || value.Str == "Infinity":
		return append(dst, value.Raw...), nil
	case v.decimals == Precise && t.IsExact():
		return appendUnscaled(dst, value.Str, strconv.Itoa(t.Scale))
	}
	return dst, diag.Errorf("%s may be a decimal in base64, and no schema gives its scale", diag.Quote(value.Str)).
		Hintf("set decimal_handling to Debezium's decimal.handling.mode: 'string', or 'precise' with a DECIMAL of the source column's scale")
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil
}

func appendUnscaled(dst []byte, encoded, scaleText string) ([]byte, error) {
	digits, err := base64.StdEncoding.DecodeString(encoded)
	scale, bad := strconv.ParseInt(scaleText, 10, 16)
	n, fits := typed.Unscaled(digits)
	switch {
	case err != nil || bad != nil || len(digits) == 0:
		return dst, diag.Errorf("cannot read %s as a decimal in base64 with the scale %s", diag.Quote(encoded), diag.Quote(scaleText))
	case !fits || !n.Fits(decimal.MaxDigits):
		return dst, diag.Errorf("a number has more than %d digits", decimal.MaxDigits)
	case 0 <= scale && scale <= decimal.MaxDigits:
		return n.Append(dst, int(scale)), nil
	}
	return strconv.AppendInt(append(n.Append(dst, 0), 'e'), -scale, 10), nil
}

func (v *values) appendBytes(dst []byte, encoded string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return dst, diag.Errorf("cannot read %s as bytes in base64", diag.Quote(encoded))
	}
	v.scratch[column.Bytes].AppendText(data)
	return v.spell(dst, column.Bytes), nil
}

func (v *values) appendElements(dst []byte, array image, t column.Type) (_ []byte, err error) {
	dst = append(dst, '[')
	start := len(dst)
	array.ForEach(func(_, element gjson.Result) bool {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst, err = v.appendPlain(dst, image{element, array.schema.items()}, t)
		return err == nil
	})
	return append(dst, ']'), err
}

func (v *values) appendFields(dst []byte, object image, fields []column.Field) (_ []byte, err error) {
	before := byte('{')
	for _, field := range fields {
		dst, before = append(convert.AppendJSONString(append(dst, before), []byte(field.Name)), ':'), ','
		if dst, err = v.appendPlain(dst, object.member(field.Name), field.Type); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}
