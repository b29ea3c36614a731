// Package pgvalue maps stsql's types and values to PostgreSQL's: as text, in binary, and in the formats of COPY.
package pgvalue

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// Type is a type as PostgreSQL describes it.
type Type struct {
	Name string
	OID  uint32
	// Size is -1 if it varies, and Modifier if the type has no parameters.
	Size     int16
	Modifier int32
}

type scalar struct {
	ours       column.Type
	name       string
	oid, array uint32
	size       int16
}

// scalars has first the type that each of ours is shown as, and then others that a parameter may have.
var scalars = []scalar{
	{column.Varchar, "text", pgtype.TextOID, pgtype.TextArrayOID, -1},
	{column.JSON, "json", pgtype.JSONOID, pgtype.JSONArrayOID, -1},
	{column.Boolean, "boolean", pgtype.BoolOID, pgtype.BoolArrayOID, 1},
	{column.Int, "integer", pgtype.Int4OID, pgtype.Int4ArrayOID, 4},
	{column.BigInt, "bigint", pgtype.Int8OID, pgtype.Int8ArrayOID, 8},
	{column.Double, "double precision", pgtype.Float8OID, pgtype.Float8ArrayOID, 8},
	{column.Decimal(decimal.MaxDigits, 18), "numeric", pgtype.NumericOID, pgtype.NumericArrayOID, -1},
	{column.Bytes, "bytea", pgtype.ByteaOID, pgtype.ByteaArrayOID, -1},
	{column.Date, "date", pgtype.DateOID, pgtype.DateArrayOID, 4},
	{column.Timestamp, "timestamp with time zone", pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, 8},
	{column.Interval, "interval", pgtype.IntervalOID, 0, 16},

	{ours: column.Int, oid: pgtype.Int2OID, array: pgtype.Int2ArrayOID},
	{ours: column.Double, oid: pgtype.Float4OID, array: pgtype.Float4ArrayOID},
	{ours: column.Timestamp, oid: pgtype.TimestampOID, array: pgtype.TimestampArrayOID},
	{ours: column.JSON, oid: pgtype.JSONBOID, array: pgtype.JSONBArrayOID},
	{ours: column.Varchar, oid: pgtype.VarcharOID, array: pgtype.VarcharArrayOID},
	{ours: column.Varchar, oid: pgtype.BPCharOID, array: pgtype.BPCharArrayOID},
	{ours: column.Varchar, oid: pgtype.UUIDOID, array: pgtype.UUIDArrayOID},
}

// isPlainArray reports whether t is shown as an array. An array of arrays or of ROWs is JSON, like a ROW.
func isPlainArray(t column.Type) bool { return t.IsArray() && !t.Element().IsNested() }

func scalarOf(t column.Type) scalar {
	if t.IsNested() {
		t = column.JSON
	}
	for _, s := range scalars {
		if s.ours.Kind == t.Kind {
			return s
		}
	}
	return scalars[0] // a bare NULL
}

// OID returns the number by which clients know a type.
func OID(t column.Type) uint32 {
	if isPlainArray(t) {
		return scalarOf(t.Element()).array
	}
	return scalarOf(t).oid
}

// Describe returns what a type is shown as.
func Describe(t column.Type) Type {
	if isPlainArray(t) {
		element := Describe(t.Element())
		return Type{element.Name + "[]", OID(t), -1, element.Modifier}
	}
	s := scalarOf(t)
	if t.Kind == column.KindDecimal {
		const header = 4
		return Type{fmt.Sprintf("%s(%d,%d)", s.name, t.Precision, t.Scale), s.oid, s.size, int32(t.Precision<<16|t.Scale) + header}
	}
	return Type{s.name, s.oid, s.size, -1}
}

// IsOpen reports whether a client has left the type of a parameter to the server.
func IsOpen(oid uint32) bool { return oid == 0 || oid == pgtype.UnknownOID }

// TypeOf returns the type of a parameter: column.Null if that is open, and VARCHAR if we have none like it.
func TypeOf(oid uint32) column.Type {
	if IsOpen(oid) {
		return column.Null
	}
	for _, s := range scalars {
		switch oid {
		case s.oid:
			return s.ours
		case s.array:
			return column.Array(s.ours)
		}
	}
	return column.Varchar
}
