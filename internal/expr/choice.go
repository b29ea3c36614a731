package expr

import (
	"slices"
	"strings"

	"stsql/internal/column"
)

// Case applies CASE. It has one result more than conditions: that of ELSE.
func Case(env Env, conditions, results []Expr) (Expr, error) {
	results, err := Unify(env, "choose between", results...)
	if err != nil {
		return nil, err
	}
	var args []Expr // condition, result, condition, result, …, else
	for i, condition := range conditions {
		if condition, err = Condition(condition, "WHEN"); err != nil {
			return nil, err
		}
		args = append(args, condition, results[i])
	}
	args = append(args, results[len(conditions)])
	chosen := func(f *Frame, row int) int {
		arg := 0
		for ; arg+1 < len(f.Args); arg += 2 {
			if f.Args[arg].IsTrue(row) {
				return arg + 1
			}
		}
		return arg
	}
	kernel := Choose(chosen)
	if otherwise, ok := args[len(args)-1].(*Const); ok && otherwise.IsNull() && len(conditions) == 1 {
		kernel = nullUnless
	}
	return Apply(Function{
		Name: "CASE", Template: "CASE" + strings.Repeat(" WHEN %s THEN %s", len(conditions)) + " ELSE %s END",
		Result: results[0].Type(), SeesNulls: true, NewKernel: Stateless(kernel),
		Needs: func(f *Frame, arg, row int) bool {
			result := chosen(f, row)
			return arg == result || arg < result && arg%2 == 0
		},
	}, args...)
}

// nullUnless is a CASE with one WHEN and no ELSE, which is also what an aggregate's FILTER becomes.
func nullUnless(f *Frame) {
	condition, out := f.Args[0], f.Out
	out.Reset()
	out.AppendRange(f.Args[1], 0, f.Rows)
	nulls := column.Extend(out.Nulls, f.Rows)
	for row, truth := range condition.Ints {
		nulls[row] = Truth(nulls[row])|Truth(truth == 0) != 0
	}
	out.Nulls = nulls
	addNulls(out, condition)
}

// Coalesce returns the first of its operands that is not NULL.
func Coalesce(env Env, operands ...Expr) (Expr, error) {
	args, err := Unify(env, "choose between", operands...)
	if err != nil {
		return nil, err
	}
	chosen := func(f *Frame, row int) int {
		return max(slices.IndexFunc(f.Args, func(v *column.Vector) bool { return !v.IsNull(row) }), 0)
	}
	return Apply(Function{
		Name: "coalesce", Result: args[0].Type(), SeesNulls: true, NewKernel: Stateless(Choose(chosen)),
		Needs: func(f *Frame, arg, row int) bool { return f.Out.IsNull(row) || arg < chosen(f, row) },
	}, args...)
}

// Choose returns a kernel that copies, for each row, the argument that chosen names.
// Its function must see NULLs.
func Choose(chosen func(f *Frame, row int) int) Kernel {
	return func(f *Frame) {
		out, layout := f.Out, f.Out.Type.Layout()
		for row := range f.Rows {
			arg := f.Args[chosen(f, row)]
			switch layout {
			case column.Ints:
				out.Ints[row] = arg.Ints[row]
			case column.Floats:
				out.Floats[row] = arg.Floats[row]
			case column.Wides:
				out.Wides[row] = arg.Wides[row]
			case column.Texts:
				out.AppendText(arg.Text(row))
			}
			if arg.IsNull(row) {
				out.SetNull(row)
			}
		}
	}
}

// Required is operand, with err as the error of each row where that is NULL.
func Required(operand Expr, err error) (Expr, error) {
	return Apply(Function{Name: "not_null", Result: operand.Type(), SeesNulls: true, CanFail: true, NewKernel: Stateless(func(f *Frame) {
		f.Out.Reset()
		f.Out.AppendRange(f.Args[0], 0, f.Rows)
		for row, null := range f.Out.Nulls {
			if null {
				f.faults = append(f.faults, column.Fault{Row: row, Err: err})
			}
		}
	})}, operand)
}
