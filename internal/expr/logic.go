package expr

import (
	"slices"
	"strings"

	"stsql/internal/column"
)

// escapeTemplate lists texts so that they stand for themselves in a Function's Template.
func escapeTemplate(texts ...string) string {
	return strings.ReplaceAll(strings.Join(texts, ", "), "%", "%%")
}

// Logic applies AND or OR to one or more operands. An operand that settles the result also
// hides errors in the others, whichever comes first.
func Logic(op string, operands ...Expr) (Expr, error) {
	settling := Truth(op == "OR")
	var args []Expr
	for _, operand := range operands {
		arg, err := Condition(operand, op)
		if err != nil {
			return nil, err
		}
		if !Equal(arg, Bool(settling == 0)) {
			args = append(args, arg)
		}
	}
	switch {
	case len(args) == 0:
		return Bool(settling == 0), nil
	case len(args) == 1:
		return args[0], nil
	case slices.ContainsFunc(args, func(arg Expr) bool { return Equal(arg, Bool(settling == 1)) }):
		return Bool(settling == 1), nil
	}
	return Apply(Function{
		Name: op, Template: "%s" + strings.Repeat(" "+op+" %s", len(args)-1), Result: column.Boolean, SeesNulls: true,
		NewKernel: Stateless(logicKernel(settling)),
		Needs:     func(f *Frame, _, row int) bool { return f.Out.IsNull(row) },
	}, args...)
}

func logicKernel(settling int64) Kernel {
	return func(f *Frame) {
		out := f.Out.Ints
		for row := range out {
			out[row] = 1 - settling
		}
		for _, arg := range f.Args {
			addNulls(f.Out, arg)
			for row, value := range arg.Ints {
				if value == settling && !arg.IsNull(row) {
					out[row] = settling
				}
			}
		}
		for row := range f.Out.Nulls {
			f.Out.Nulls[row] = f.Out.Nulls[row] && out[row] != settling
		}
	}
}

// Conjuncts returns the conditions that e joins with AND. TRUE has none.
func Conjuncts(e Expr) []Expr {
	call, ok := e.(*Call)
	if Equal(e, Bool(true)) {
		return nil
	} else if !ok || call.Name != "AND" {
		return []Expr{e}
	}
	var all []Expr
	for _, arg := range call.Args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// Not applies NOT.
func Not(operand Expr) (Expr, error) {
	arg, err := Condition(operand, "NOT")
	if err != nil {
		return nil, err
	}
	return Apply(Function{Name: "NOT", Template: "NOT %s", Result: column.Boolean, NewKernel: Stateless(func(f *Frame) {
		for row, value := range f.Args[0].Ints {
			f.Out.Ints[row] = value ^ 1
		}
	})}, arg)
}

// Is applies IS NULL, IS TRUE or IS FALSE; what is the last word.
func Is(operand Expr, what string) (arg Expr, err error) {
	if arg = operand; what != "NULL" {
		if arg, err = Condition(operand, "IS "+what); err != nil {
			return nil, err
		}
	}
	wantsNull, wanted := what == "NULL", Truth(what == "TRUE")
	return Apply(Function{Name: "IS", Template: "%s IS " + what, Fixed: what, Result: column.Boolean, SeesNulls: true, NewKernel: Stateless(func(f *Frame) {
		for row := range f.Rows {
			null := f.Args[0].IsNull(row)
			f.Out.Ints[row] = Truth(null == wantsNull && (null || f.Args[0].Ints[row] == wanted))
		}
	})}, arg)
}
