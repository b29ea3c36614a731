package parquet

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/format/typed"
)

// interpreter appends to out what the i-th of some stored values stands for, or a NULL and an error.
// Zone is that of times which have none.
type interpreter func(out, stored *column.Vector, i int, zone *time.Location) error

// intervalType stands in for the logical type that the format lacks.
type intervalType struct{}

// annotationOf returns an element's logical type, which older files give as a converted type, or nil.
func annotationOf(e *format.SchemaElement) any {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum:
		return &format.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint32:
		return &format.IntType{BitWidth: 32}
	case deprecated.Uint64:
		return &format.IntType{BitWidth: 64}
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.Interval:
		return intervalType{}
	}
	return nil
}

// scalarOf returns the type of a leaf and how to read it. An annotation that does not suit the stored type is ignored.
func scalarOf(p physical, annotation any) (column.Type, interpreter) {
	if _, isNull := annotation.(*format.NullType); isNull {
		return column.Null, func(out, _ *column.Vector, _ int, _ *time.Location) error { out.AppendNulls(1); return nil }
	}
	switch p.kind {
	case format.Boolean:
		return column.Boolean, fromNumber(appendInt)
	case format.Int32, format.Int64:
		return integerOf(p, annotation)
	case format.Float:
		return column.Double, fromNumber(func(out *column.Vector, bits int64) error {
			return appendFloat(out, float64(math.Float32frombits(uint32(bits))))
		})
	case format.Double:
		return column.Double, fromNumber(func(out *column.Vector, bits int64) error {
			return appendFloat(out, math.Float64frombits(uint64(bits)))
		})
	case format.Int96:
		return column.Timestamp, fromBytes(appendInt96)
	}
	return bytesOf(p, annotation)
}

func integerOf(p physical, annotation any) (column.Type, interpreter) {
	switch a := annotation.(type) {
	case *format.DateType:
		return column.Date, fromNumber(typed.AppendDate)
	case *format.TimeType:
		if unit, known := unitOf(a.Unit); known {
			return column.Varchar, fromNumber(func(out *column.Vector, n int64) error { return typed.AppendTimeOfDay(out, n, unit) })
		}
	case *format.TimestampType:
		if unit, known := unitOf(a.Unit); known {
			return column.Timestamp, func(out, stored *column.Vector, i int, zone *time.Location) error {
				if a.IsAdjustedToUTC {
					zone = nil
				}
				return typed.AppendInstant(out, stored.Ints[i], unit, zone)
			}
		}
	case *format.DecimalType:
		if t, ok := typed.DecimalType(int(a.Precision), int(a.Scale)); ok {
			return t, fromNumber(func(out *column.Vector, n int64) error { return typed.AppendExact(out, decimal.From(n)) })
		}
		return column.Null, nil
	case *format.IntType:
		if !a.IsSigned && p.kind == format.Int64 {
			return column.Decimal(20, 0), fromNumber(func(out *column.Vector, n int64) error { return typed.AppendExact(out, decimal.Int128{Lo: uint64(n)}) })
		} else if !a.IsSigned && a.BitWidth == 32 {
			return column.BigInt, fromNumber(func(out *column.Vector, n int64) error { return appendInt(out, int64(uint32(n))) })
		}
	}
	if p.kind == format.Int32 {
		return column.Int, fromNumber(appendInt)
	}
	return column.BigInt, fromNumber(appendInt)
}

func bytesOf(p physical, annotation any) (column.Type, interpreter) {
	infallible := func(add func(*column.Vector, []byte)) interpreter {
		return fromBytes(func(out *column.Vector, data []byte) error { add(out, data); return nil })
	}
	switch a := annotation.(type) {
	case *format.StringType, *format.EnumType:
		return column.Varchar, fromBytes(typed.AppendVarchar)
	case *format.JsonType:
		return column.JSON, fromBytes(newJSONAppender())
	case *format.DecimalType:
		if t, ok := typed.DecimalType(int(a.Precision), int(a.Scale)); ok {
			return t, fromBytes(typed.AppendUnscaled)
		}
		return column.Null, nil
	case *format.UUIDType:
		if p.size == 16 {
			return column.Varchar, infallible(typed.AppendUUID)
		}
	case intervalType:
		if p.size == 12 {
			return column.Varchar, infallible(typed.AppendDuration)
		}
	case *format.Float16Type:
		if p.size == 2 {
			return column.Double, fromBytes(appendFloat16)
		}
	}
	return column.Bytes, infallible((*column.Vector).AppendText)
}

func unitOf(unit format.TimeUnit) (_ typed.Unit, known bool) {
	if unit.Value == nil {
		return 0, false
	}
	return typed.Unit(time.Second / unit.Value.Duration()), true
}

func fromNumber(add func(*column.Vector, int64) error) interpreter {
	return func(out, stored *column.Vector, i int, _ *time.Location) error { return add(out, stored.Ints[i]) }
}

func fromBytes(add func(*column.Vector, []byte) error) interpreter {
	return func(out, stored *column.Vector, i int, _ *time.Location) error { return add(out, stored.Text(i)) }
}

func appendInt(out *column.Vector, n int64) error {
	out.Ints = append(out.Ints, n)
	return nil
}

func appendFloat(out *column.Vector, f float64) error {
	out.Floats = append(out.Floats, f)
	return nil
}

func appendFloat16(out *column.Vector, data []byte) error {
	bits := binary.LittleEndian.Uint16(data)
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return appendFloat(out, sign*math.Ldexp(fraction, -24))
	case exponent < 0x1f:
		return appendFloat(out, sign*math.Ldexp(1024+fraction, exponent-25))
	case fraction == 0:
		return appendFloat(out, math.Inf(int(sign)))
	}
	return appendFloat(out, math.NaN())
}

// appendInt96 reads the nanoseconds of a day in UTC, and then its Julian number.
func appendInt96(out *column.Vector, data []byte) error {
	const julian1970, farOff = 2_440_588, 10_000_000 // days that are out of range, and yet do not overflow
	days := min(int64(binary.LittleEndian.Uint32(data[8:]))-julian1970, farOff)
	return typed.AppendInstant(out, days*calendar.Day+calendar.FloorDiv(int64(binary.LittleEndian.Uint64(data)), 1000), typed.Micros, nil)
}

// newJSONAppender returns a function that checks a text, and drops its white space.
func newJSONAppender() func(*column.Vector, []byte) error {
	parser, value := convert.NewParser(time.UTC), column.NewVector(column.JSON)
	return func(out *column.Vector, text []byte) error {
		faults := parser.Column(value, text, []convert.Span{{End: int32(len(text))}}, nil)
		if out.AppendRange(value, 0, 1); len(faults) > 0 {
			return faults[0].Err
		}
		return nil
	}
}
