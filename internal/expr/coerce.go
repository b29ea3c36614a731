package expr

import (
	"math"
	"strconv"
	"strings"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Number returns the constant that a numeric literal spells, in the smallest type that holds it
// exactly. With an exponent, or more than 38 digits, it is a DOUBLE.
func Number(text string) (*Const, error) {
	number, ok := decimal.Scan([]byte(text))
	if !ok {
		return nil, diag.Errorf("%s is not a number", diag.Quote(text))
	}
	scale := len(number.Fraction)
	precision := max(len(strings.TrimLeft(string(number.Whole), "0")), 1) + scale
	value, _, fits := number.Scaled(scale)
	if !fits || scale > decimal.MaxDigits || strings.ContainsAny(text, "eE") {
		f, _ := strconv.ParseFloat(text, 64)
		if math.IsInf(f, 0) {
			return nil, diag.Errorf("%s is out of range for DOUBLE", diag.Quote(text))
		}
		return &Const{&column.Vector{Type: column.Double, Floats: []float64{f}}}, nil
	}
	for _, t := range []column.Type{column.Int, column.BigInt} {
		if !strings.Contains(text, ".") && t.Holds(value) {
			return Integer(t, int64(value.Lo)), nil
		}
	}
	v := column.NewVector(column.Decimal(precision, scale))
	v.Resize(1)
	v.SetExact(0, value)
	return &Const{v}, nil
}

// commonType returns the type to which values of a and b both widen.
func commonType(a, b column.Type) (column.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a == column.Null:
		return b, true
	case a.Kind == b.Kind && a.IsNested():
		return commonNestedType(a, b)
	case a.IsExact() && b.Kind == column.KindDecimal:
		scale := max(a.Scale, b.Scale)
		return column.Decimal(max(a.WholeDigits(), b.WholeDigits())+scale, scale), true
	}
	return b, a.IsNumber() && b.IsNumber() || a.IsTime() && b.IsTime()
}

// Widens reports whether a value of one type is converted to another when it is compared with that.
func Widens(from, to column.Type) bool {
	common, ok := commonType(from, to)
	return ok && common == to
}

// Unify converts expressions to their common type. A string literal takes the type of the others,
// as in PostgreSQL. The error reads "cannot <verb> A and B".
func Unify(env Env, verb string, exprs ...Expr) ([]Expr, error) {
	unified := make([]Expr, len(exprs))
	common, err := widest(verb, exprs, true)
	for i := 0; i < len(exprs) && err == nil; i++ {
		unified[i], err = adoptLiteral(env, exprs[i], common)
	}
	if err == nil {
		common, err = widest(verb, unified, false)
	}
	for i := 0; i < len(exprs) && err == nil; i++ {
		unified[i], err = Cast(env, unified[i], common)
	}
	return unified, err
}

func widest(verb string, exprs []Expr, skipStrings bool) (column.Type, error) {
	common := column.Null
	var witness Expr
	for _, e := range exprs {
		if _, isString := ConstText(e); isString && skipStrings || e.Type() == column.Null {
			continue
		}
		if err := RequireValue(e); err != nil {
			return common, err
		}
		wider, ok := commonType(common, e.Type())
		if !ok {
			err := diag.Errorf("cannot %s %s and %s", verb, Describe(witness), Describe(e)).OfKind(diag.WrongType)
			if common == column.JSON || e.Type() == column.JSON {
				return common, err.Hintf("take the value out of the JSON with ->> for text, or CAST(… AS type)")
			}
			return common, err.Hintf("convert one of them with CAST(… AS type)")
		}
		common, witness = wider, e
	}
	return common, nil
}

// Describe names an expression and its type for a message.
func Describe(e Expr) string {
	return diag.Shorten(e.String(), 60) + " (" + diag.Shorten(e.Type().String(), 80) + ")"
}

// adoptLiteral reads a string literal as a value like those of type t, losing no digit of it.
// It returns any other expression as it is.
func adoptLiteral(env Env, e Expr, t column.Type) (Expr, error) {
	text, isString := ConstText(e)
	if !isString || t == column.Null {
		return e, nil
	}
	if t.IsExact() {
		if number, err := Number(strings.TrimSpace(text)); err == nil {
			return number, nil
		}
	}
	if t == column.Date && strings.Contains(text, ":") {
		t = column.Timestamp
	}
	cast, err := Cast(env, e, t)
	if err != nil {
		return nil, err
	}
	return Value(cast)
}

// Coerce converts e to t where SQL does so unasked: NULL, a string literal, a narrower number or
// a DATE. It reports false for any other expression of another type.
func Coerce(env Env, e Expr, t column.Type) (coerced Expr, ok bool, err error) {
	if e, err = adoptLiteral(env, e, t); err != nil {
		return nil, true, err
	}
	if common, ok := commonType(e.Type(), t); !ok || common.Kind != t.Kind {
		return nil, false, nil
	}
	coerced, err = Cast(env, e, t)
	return coerced, true, err
}

// Condition makes sure that e is a BOOLEAN. For the error, where names the clause or operator.
func Condition(e Expr, where string) (Expr, error) {
	switch e.Type() {
	case column.Boolean:
		return e, nil
	case column.Null:
		return Null(column.Boolean), nil
	}
	return nil, diag.Errorf("%s needs a BOOLEAN, not %s", where, Describe(e)).OfKind(diag.WrongType).Hintf("compare it with something, as in x <> 0")
}
