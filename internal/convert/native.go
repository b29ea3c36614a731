package convert

import (
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
)

// FromGo spells a Go value as a Parser reads it, and gives its type. That is column.Null if the value does not tell,
// as for a map or a struct, which is spelled as JSON.
func FromGo(value any) (text string, t column.Type, isNull bool, err error) {
	v := reflect.ValueOf(value)
	if !v.IsValid() || slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, v.Kind()) && v.IsNil() {
		return "", column.Null, true, nil
	}
	switch value := value.(type) {
	case time.Time:
		return value.UTC().Format("2006-01-02T15:04:05.999999Z"), column.Timestamp, false, nil
	case time.Duration:
		return calendar.Duration{Micros: value.Microseconds()}.String(), column.Interval, false, nil
	case json.RawMessage:
		return string(value), column.JSON, false, nil
	case []byte:
		return `\x` + hex.EncodeToString(value), column.Bytes, false, nil
	case driver.Valuer:
		plain, err := value.Value()
		if err != nil {
			return "", column.Null, false, err
		}
		return FromGo(plain)
	}
	switch {
	case v.Kind() == reflect.Pointer:
		return FromGo(v.Elem().Interface())
	case v.Kind() == reflect.String:
		return v.String(), column.Varchar, false, nil
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), column.Boolean, false, nil
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), column.BigInt, false, nil
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), column.BigInt, false, nil
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), column.Double, false, nil
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return fromGoSlice(v)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", column.Null, false, diag.Errorf("a Go value of type %T has no SQL type", value)
	}
	return string(encoded), column.Null, false, nil
}

func fromGoSlice(v reflect.Value) (text string, t column.Type, isNull bool, err error) {
	array := []byte{'['}
	for i := range v.Len() {
		text, element, isNull, err := FromGo(v.Index(i).Interface())
		if i > 0 {
			array = append(array, ',')
		}
		switch {
		case err != nil:
			return "", t, false, err
		case isNull:
			array = append(array, "null"...)
		case element == column.Null || element.IsNested():
			array = append(array, text...)
		default:
			array = AppendJSONString(array, []byte(text))
		}
		if element != column.Null && element != column.Interval {
			t = column.Array(element)
		}
	}
	return string(append(array, ']')), t, false, nil
}

// ToGo returns a row as nil, a bool, an int64, a float64, a string, a []byte, a time.Time, a json.RawMessage,
// a []any or a map[string]any. A DECIMAL is a string, and a DATE is midnight in UTC.
func ToGo(v *column.Vector, row int, zone *time.Location) any {
	if v.Type == column.Null || v.IsNull(row) {
		return nil
	}
	switch v.Type.Kind {
	case column.KindBoolean:
		return v.IsTrue(row)
	case column.KindInt, column.KindBigInt:
		return v.Ints[row]
	case column.KindDouble:
		return v.Floats[row]
	case column.KindBytes:
		return append([]byte{}, v.Text(row)...)
	case column.KindDate:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Ints[row]))
	case column.KindTimestamp:
		return time.UnixMicro(v.Ints[row]).In(zone)
	case column.KindJSON:
		return json.RawMessage(slices.Clone(v.Text(row)))
	case column.KindArray:
		elements := column.NewVector(v.Type.Element())
		elements.AppendElements(v, row)
		values := make([]any, elements.Len())
		for i := range values {
			values[i] = ToGo(elements, i, zone)
		}
		return values
	case column.KindRow:
		fields, values := v.Type.Fields(), map[string]any{}
		members := column.NewBatch(column.Types(fields)).Columns
		column.AppendFields(members, v, row)
		for i, field := range fields {
			values[field.Name] = ToGo(members[i], 0, zone)
		}
		return values
	}
	return String(v, row, zone)
}
