package function

import (
	"cmp"
	"strings"

	"stsql/internal/column"
	"stsql/internal/expr"
)

// binder makes the expression of a call whose arguments have the types of its form.
type binder func(c call) (expr.Expr, error)

// form is one list of parameters that a function accepts.
type form struct {
	text     string
	params   []parameter
	required int
	variadic bool
	bind     binder
}

// parameter converts an argument as expr.Coerce does.
type parameter func(env expr.Env, arg expr.Expr) (coerced expr.Expr, ok bool, err error)

// takes reads a form from the text that documents it, so that the two cannot disagree. In
// "a VARCHAR [, b NUMBER]" b is optional; a closing ", ..." repeats the last parameter.
func takes(text string, bind binder) form {
	f := form{text: text, bind: bind}
	optional := false
	for _, word := range strings.Fields(text) {
		if p := parameterOf(strings.TrimRight(word, ",]")); p != nil {
			if f.params = append(f.params, p); !optional {
				f.required++
			}
		}
		optional = optional || word == "[,"
		f.variadic = word == "..."
	}
	return f
}

// one is the forms of a function that has only one.
func one(text string, bind binder) []form { return []form{takes(text, bind)} }

// parameterOf returns nil for a word that is no type.
func parameterOf(word string) parameter {
	switch word {
	case "ANY":
		return func(_ expr.Env, arg expr.Expr) (expr.Expr, bool, error) { return arg, true, nil }
	case "DURATION":
		return func(_ expr.Env, arg expr.Expr) (expr.Expr, bool, error) {
			return arg, arg.Type() == column.Interval, nil
		}
	case "ARRAY":
		return func(_ expr.Env, arg expr.Expr) (expr.Expr, bool, error) {
			if arg.Type() == column.Null {
				return expr.Null(column.Array(column.Null)), true, nil
			}
			return arg, arg.Type().IsArray(), nil
		}
	case "JSON":
		// Text is read as JSON, and an array or a ROW is written as such.
		return func(env expr.Env, arg expr.Expr) (expr.Expr, bool, error) {
			if _, isLiteral := expr.ConstText(arg); isLiteral || arg.Type() != column.Varchar && !arg.Type().IsNested() {
				return expr.Coerce(env, arg, column.JSON)
			}
			cast, err := expr.Cast(env, arg, column.JSON)
			return cast, true, err
		}
	case "NUMBER":
		return func(env expr.Env, arg expr.Expr) (expr.Expr, bool, error) {
			if arg.Type().IsNumber() {
				return arg, true, nil
			}
			if text, ok := expr.ConstText(arg); ok {
				number, err := expr.Number(text)
				return number, true, err
			}
			return expr.Coerce(env, arg, column.Int)
		}
	}
	for _, t := range []column.Type{column.Boolean, column.BigInt, column.Double, column.Varchar, column.Bytes, column.Date, column.Timestamp} {
		if word == t.String() {
			return func(env expr.Env, arg expr.Expr) (expr.Expr, bool, error) { return expr.Coerce(env, arg, t) }
		}
	}
	return nil
}

// accept converts the arguments if their types suit f. The error is that of an unreadable literal.
func (f form) accept(env expr.Env, args []expr.Expr) (coerced []expr.Expr, ok bool, unreadable error) {
	if len(args) < f.required || len(args) > len(f.params) && !f.variadic {
		return nil, false, nil
	}
	for i, arg := range args {
		arg, ok, err := f.params[min(i, len(f.params)-1)](env, arg)
		if !ok {
			return nil, false, nil
		}
		coerced, unreadable = append(coerced, arg), cmp.Or(unreadable, err)
	}
	return coerced, true, unreadable
}
