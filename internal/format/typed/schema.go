package typed

import (
	"slices"
	"strconv"
	"strings"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// Named gives fields names that SQL can tell apart: a repeated one gets a number, as in id_2, and an
// empty one is called by its place. It changes fields and returns it.
func Named(fields []column.Field) []column.Field {
	uses := make(map[string]int, len(fields))
	for i, field := range fields {
		given := strings.ToValidUTF8(field.Name, "\uFFFD")
		if given == "" {
			given = "column" + strconv.Itoa(i+1)
		}
		name := given
		for uses[strings.ToLower(name)] > 0 {
			uses[strings.ToLower(given)]++
			name = given + "_" + strconv.Itoa(uses[strings.ToLower(given)])
		}
		fields[i].Name, uses[strings.ToLower(name)] = name, 1
	}
	return fields
}

// Merge returns the columns of two schemas, in the order in which they are first seen, with types that
// hold the values of both.
func Merge(known, more []column.Field) []column.Field {
	if slices.Equal(known, more) {
		return known
	}
	known = slices.Clone(known)
	for _, field := range more {
		if i := column.FindField(known, field.Name); i >= 0 {
			known[i].Type = widen(known[i].Type, field.Type)
		} else {
			known = append(known, field)
		}
	}
	return known
}

func widen(a, b column.Type) column.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a == column.Null, a.IsInteger() && b.IsInteger(), a.IsNumber() && b == column.Double, a.IsTime() && b.IsTime():
		return b
	case a.IsExact() && b.IsExact():
		scale := max(a.Scale, b.Scale)
		return column.Decimal(min(max(a.WholeDigits(), b.WholeDigits())+scale, decimal.MaxDigits), scale)
	case a.IsArray() && b.IsArray():
		return column.Array(widen(a.Element(), b.Element()))
	case a.IsRow() && b.IsRow():
		return column.Row(Merge(a.Fields(), b.Fields())...)
	case a == column.Varchar && b == column.Bytes:
		return column.Bytes
	}
	return column.Varchar
}

// Declarable returns fields as a stream can have them: what has only ever been NULL is VARCHAR.
func Declarable(fields []column.Field) []column.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = DeclarableType(fields[i].Type)
	}
	return fields
}

// DeclarableType is Declarable for one type.
func DeclarableType(t column.Type) column.Type {
	switch {
	case t == column.Null:
		return column.Varchar
	case t.IsArray():
		return column.Array(DeclarableType(t.Element()))
	case t.IsRow():
		return column.Row(Declarable(t.Fields())...)
	}
	return t
}
