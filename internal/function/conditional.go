package function

import (
	"stsql/internal/column"
	"stsql/internal/expr"
)

var conditionalFunctions = []definition{
	{
		name: "coalesce", forms: one("value ANY, ...", coalesce),
		summary: "The first value that is not NULL.",
		example: "coalesce(NULL, 2, 3)", result: "2",
	},
	{
		name: "ifnull", aliases: []string{"nvl"}, forms: one("value ANY, otherwise ANY", coalesce),
		summary: "The first value or, if that is NULL, the second.",
		example: "ifnull(NULL, 'none')", result: "none",
	},
	{
		name: "nullif", forms: one("value ANY, other ANY", nullIf),
		summary: "NULL if the two are equal, else the first.",
		example: "nullif(0, 0)", result: "NULL",
	},
	{
		name: "if", forms: one("condition BOOLEAN, then ANY, otherwise ANY", choose),
		summary: "The second argument if the condition is true, else the third.",
		example: "if(2 > 1, 'yes', 'no')", result: "yes",
	},
	{
		name: "greatest", forms: one("value ANY, ...", extreme(1)),
		summary: "The greatest of the values that are not NULL.",
		example: "greatest(1, NULL, 3)", result: "3",
	},
	{
		name: "least", forms: one("value ANY, ...", extreme(-1)),
		summary: "The least of the values that are not NULL.",
		example: "least(1, NULL, 3)", result: "1",
	},
}

var typeFunctions = []definition{
	{
		name: "typeof", forms: one("value ANY", typeOf),
		summary: "The name of the value's type.",
		example: "typeof(12.50)", result: "DECIMAL(4,2)",
	},
}

func coalesce(c call) (expr.Expr, error) { return expr.Coalesce(c.env, c.args...) }

func choose(c call) (expr.Expr, error) { return expr.Case(c.env, c.args[:1], c.args[1:]) }

func nullIf(c call) (expr.Expr, error) {
	equal, err := expr.Compare(c.env, "=", c.args[0], c.args[1])
	if err != nil {
		return nil, err
	}
	return expr.Case(c.env, []expr.Expr{equal}, []expr.Expr{expr.Null(column.Null), c.args[0]})
}

// extreme picks the argument that lies furthest in a direction: 1 for up, -1 for down.
func extreme(direction int) binder {
	chosen := func(f *expr.Frame, row int) int {
		best := 0
		for i := 1; i < len(f.Args); i++ {
			if arg := f.Args[i]; !arg.IsNull(row) && (f.Args[best].IsNull(row) || column.Compare(arg, row, f.Args[best], row) == direction) {
				best = i
			}
		}
		return best
	}
	return func(c call) (expr.Expr, error) {
		args, err := expr.Unify(c.env, "compare", c.args...)
		if err != nil {
			return nil, err
		}
		return expr.Apply(expr.Function{Name: c.name, Result: args[0].Type(), SeesNulls: true, NewKernel: expr.Stateless(expr.Choose(chosen))}, args...)
	}
}

func typeOf(c call) (expr.Expr, error) { return expr.Text(c.args[0].Type().String()), nil }
