// Package column holds SQL types and the vectors and batches in which rows travel.
package column

import (
	"maps"
	"slices"
	"unique"

	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Kind is a SQL type without its parameters.
type Kind uint8

// The kinds of type. KindNull is the type of a bare NULL; KindInterval exists only while planning.
const (
	KindNull Kind = iota
	KindBoolean
	KindInt
	KindBigInt
	KindDecimal
	KindDouble
	KindVarchar
	KindBytes
	KindDate
	KindTimestamp
	KindInterval
	KindArray
	KindRow
	KindJSON
)

// Type is a SQL type. Only DECIMAL has a precision and a scale. Equal types are ==.
type Type struct {
	Kind             Kind
	Precision, Scale int
	members          unique.Handle[member] // of an ARRAY or a ROW
}

// The types that have no parameters.
var (
	Null      = Type{Kind: KindNull}
	Boolean   = Type{Kind: KindBoolean}
	Int       = Type{Kind: KindInt}
	BigInt    = Type{Kind: KindBigInt}
	Double    = Type{Kind: KindDouble}
	Varchar   = Type{Kind: KindVarchar}
	Bytes     = Type{Kind: KindBytes}
	Date      = Type{Kind: KindDate}
	Timestamp = Type{Kind: KindTimestamp}
	Interval  = Type{Kind: KindInterval}
	// JSON is well-formed text with no white space between its tokens.
	JSON = Type{Kind: KindJSON}
)

// Decimal returns DECIMAL(precision, scale), with the precision cut to the most there can be.
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: min(precision, decimal.MaxDigits), Scale: scale}
}

// IsInteger reports whether t is INT or BIGINT.
func (t Type) IsInteger() bool { return t.Kind == KindInt || t.Kind == KindBigInt }

// IsExact reports whether t is an integer or a DECIMAL.
func (t Type) IsExact() bool { return t.IsInteger() || t.Kind == KindDecimal }

// IsNumber reports whether t is exact or DOUBLE.
func (t Type) IsNumber() bool { return t.IsExact() || t.Kind == KindDouble }

// IsTime reports whether t is DATE or TIMESTAMP.
func (t Type) IsTime() bool { return t.Kind == KindDate || t.Kind == KindTimestamp }

// AsDecimal returns the smallest DECIMAL that holds every value of an exact type.
func (t Type) AsDecimal() Type {
	switch t.Kind {
	case KindInt:
		return Decimal(10, 0)
	case KindBigInt:
		return Decimal(19, 0)
	}
	return t
}

// WholeDigits returns the most digits that an exact type has before the point.
func (t Type) WholeDigits() int { return t.AsDecimal().Precision - t.Scale }

// Holds reports whether an exact type has room for a number at its scale.
func (t Type) Holds(n decimal.Int128) bool {
	if t.Kind == KindDecimal {
		return n.Fits(t.Precision)
	}
	narrow, ok := n.Int64()
	return ok && (t.Kind == KindBigInt || narrow == int64(int32(narrow)))
}

// Layout says which slices of a Vector hold a type's values.
type Layout uint8

// The layouts. Ints holds booleans as 0 and 1, integers, dates, instants and narrow decimals.
const (
	Ints Layout = iota
	Floats
	Wides
	Texts
)

// Layout returns where a Vector keeps values of type t.
func (t Type) Layout() Layout {
	switch {
	case t.Kind == KindDouble:
		return Floats
	case t.Kind == KindVarchar || t.Kind == KindBytes || t.Kind >= KindArray:
		return Texts
	case t.Precision > decimal.NarrowDigits:
		return Wides
	}
	return Ints
}

var typesByName = map[string]Type{
	"BOOLEAN": Boolean, "BOOL": Boolean,
	"INT": Int, "INTEGER": Int, "SMALLINT": Int, "TINYINT": Int, "BIGINT": BigInt,
	"DOUBLE": Double, "DOUBLE PRECISION": Double, "FLOAT": Double, "REAL": Double,
	"DECIMAL": Decimal(18, 3), "NUMERIC": Decimal(18, 3),
	"VARCHAR": Varchar, "STRING": Varchar, "TEXT": Varchar, "CHAR": Varchar, "CHARACTER VARYING": Varchar,
	"BYTES": Bytes, "BYTEA": Bytes, "BLOB": Bytes, "VARBINARY": Bytes,
	"JSON": JSON, "JSONB": JSON,
	"DATE":      Date,
	"TIMESTAMP": Timestamp, "DATETIME": Timestamp, "TIMESTAMPTZ": Timestamp, "TIMESTAMP_LTZ": Timestamp,
	"TIMESTAMP WITH TIME ZONE": Timestamp, "TIMESTAMP WITHOUT TIME ZONE": Timestamp, "TIMESTAMP WITH LOCAL TIME ZONE": Timestamp,
}

// ParseType resolves a scalar type's name, in upper case, and its arguments.
func ParseType(name string, args []int) (Type, error) {
	t, known := typesByName[name]
	switch {
	case name == "TIME" || name == "INTERVAL":
		return t, diag.Errorf("the type %s is not supported yet", name).OfKind(diag.Unsupported).Hintf("use VARCHAR to keep its text")
	case !known:
		return t, diag.Errorf("unknown type %s", name).OfKind(diag.UnknownName).
			Hintf("the types are BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL(p,s), VARCHAR, BYTES, DATE, TIMESTAMP, JSON, ARRAY<T> and ROW<name T, …>").
			Suggest(name, slices.Sorted(maps.Keys(typesByName)))
	case len(args) == 0 || len(args) == 1 && (t.Layout() == Texts || t == Timestamp):
		return t, nil
	case t.Kind != KindDecimal || len(args) > 2:
		return t, diag.Errorf("too many arguments for the type %s", name)
	}
	precision, scale := args[0], 0
	if len(args) == 2 {
		scale = args[1]
	}
	if precision < 1 || precision > decimal.MaxDigits || scale < 0 || scale > precision {
		return t, diag.Errorf("there is no type DECIMAL(%d,%d)", precision, scale).
			Hintf("the precision is from 1 to %d, and the scale from 0 to the precision", decimal.MaxDigits)
	}
	return Decimal(precision, scale), nil
}

// Field is a named column of a stream or a result.
type Field struct {
	Name string
	Type Type
}

// Names returns the name of each field.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Types returns the type of each field.
func Types(fields []Field) []Type {
	types := make([]Type, len(fields))
	for i, field := range fields {
		types[i] = field.Type
	}
	return types
}
