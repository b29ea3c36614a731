package planner

import (
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// usualTypes are tried in turn for a parameter whose neighbours do not tell its type.
var usualTypes = []column.Type{column.Varchar, column.Double, column.BigInt, column.Timestamp, column.Boolean, column.Interval}

// openParameter returns e if it is a parameter that has no type yet, and else nil.
func openParameter(e ast.Expr) *ast.Parameter {
	if p, ok := e.(*ast.Parameter); ok && p.Type == column.Null {
		return p
	}
	return nil
}

// settleParameter gives e a type, if it is a parameter that has none yet.
func settleParameter(e ast.Expr, t column.Type) {
	if p := openParameter(e); p != nil {
		p.Type = t
	}
}

// parameter returns the constant that a parameter stands for.
func (x exprBinder) parameter(p *ast.Parameter) (expr.Expr, error) {
	switch settleParameter(p, column.Varchar); {
	case p.IsPending:
		return standIn(p.Type), nil
	case p.IsNull && p.Type == column.Interval:
		return nil, diag.Errorf("$%d is a duration, which cannot be NULL", p.Number)
	case p.IsNull:
		return expr.Null(p.Type), nil
	case p.Type == column.Interval:
		d, err := calendar.ParseDuration(p.Text)
		return expr.NewInterval(d), err
	case p.Type.Kind == column.KindDecimal:
		number, err := expr.Number(strings.TrimSpace(p.Text))
		if err != nil || !number.Type().IsInteger() {
			return number, diag.Classify(err, diag.BadText)
		}
		return expr.Cast(x.env, number, number.Type().AsDecimal())
	}
	cast, err := expr.Cast(x.env, expr.Text(p.Text), p.Type)
	if err != nil {
		return nil, err
	}
	return expr.Value(cast)
}

// standIn returns some constant of a type, with which to find the types of a statement.
func standIn(t column.Type) expr.Expr {
	if t == column.Interval {
		d, _ := calendar.ParseDuration("1 second") // that is one
		return expr.NewInterval(d)
	}
	return expr.Null(t)
}

// inferParameters binds the operands of e that args lacks. They are parameters, and each gets the first type
// with which e makes sense: that of a cast or of another operand, or else a usual one.
func (x exprBinder) inferParameters(e ast.Expr, operands []ast.Expr, args []expr.Expr) (err error) {
	candidates := likelyTypes(e, args)
	if _, isList := e.(*ast.In); isList { // it may be long, and all its values are alike
		for _, operand := range operands {
			settleParameter(operand, candidates[0])
		}
	}
	for i, operand := range operands {
		if args[i] != nil {
			continue
		}
		for _, t := range candidates {
			if openParameter(operand) != nil && x.accepts(e, args, i, t) {
				settleParameter(operand, t)
			}
		}
		if args[i], err = x.bind(operand); err != nil {
			return err
		}
	}
	return nil
}

func likelyTypes(e ast.Expr, args []expr.Expr) (types []column.Type) {
	switch e := e.(type) {
	case *ast.Cast:
		if t, err := Type(e.Type); err == nil {
			return []column.Type{t}
		}
	case *ast.Binary:
		if e.Op == "||" && !slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg != nil && arg.Type().IsArray() }) {
			return usualTypes
		}
		if (e.Op == "+" || e.Op == "-") && args[0] != nil && args[0].Type() == column.Timestamp {
			return []column.Type{column.Interval}
		}
	case *ast.Case:
		// The results come last, and are the better guide.
		args = slices.Clone(args)
		slices.Reverse(args)
	}
	_, isCase := e.(*ast.Case)
	for _, arg := range args {
		if arg != nil && arg.Type() != column.Null && !slices.Contains(types, arg.Type()) && (!isCase || arg.Type() != column.Boolean) {
			types = append(types, arg.Type())
		}
	}
	return append(types, usualTypes...)
}

// accepts reports whether e can have a value of some type as operand i. Other operands that are missing count as NULL.
func (x exprBinder) accepts(e ast.Expr, args []expr.Expr, i int, t column.Type) bool {
	trial := slices.Clone(args)
	for other, arg := range trial {
		if arg == nil {
			trial[other] = expr.Null(column.Null)
		}
	}
	trial[i] = standIn(t)
	_, err := x.apply(e, trial)
	return err == nil
}
