package aggregate

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// Call is an aggregate as a query calls it.
type Call struct {
	// Name is one of the Names.
	Name string
	// Args is empty for COUNT(*).
	Args     []expr.Expr
	Distinct bool
	// OrderBy is the call's own order. RowOrder is that of the input, which breaks its ties.
	OrderBy, RowOrder expr.Order
}

func (c Call) String() string {
	text := strings.Join(expr.Strings(c.Args), ", ")
	if len(c.Args) == 0 {
		text = "*"
	} else if c.Distinct {
		text = "DISTINCT " + text
	}
	before := " ORDER BY "
	for _, key := range c.OrderBy {
		text, before = text+before+key.Expr.String()+key.String(), ", "
	}
	return strings.ToUpper(c.Name) + "(" + text + ")"
}

// Bind returns a call's function and the one value that it takes from each row, which is nil for COUNT(*).
func Bind(env expr.Env, c Call) (Function, expr.Expr, error) {
	if err := c.checkArgumentCount(); err != nil {
		return Function{}, nil, err
	}
	if len(c.Args) == 0 {
		fn, err := Resolve(c.Name, column.Null, false)
		return fn, nil, err
	}
	arg := c.Args[0]
	switch c.Name {
	case "first_value", "last_value":
		packed, err := pack(arg, c.order(), 1)
		return newPick(arg.Type(), c.Name == "last_value"), packed, err
	case "arg_min", "arg_max":
		key := expr.OrderKey{Expr: c.Args[1], Direction: column.Direction{Descending: c.Name == "arg_max"}}
		packed, err := pack(arg, append(expr.Order{key}, c.RowOrder...), 2)
		return newPick(arg.Type(), false), packed, err
	case "string_agg":
		return c.bindText(env)
	case "array_agg":
		packed, err := pack(arg, c.order(), 0)
		return newList(column.Array(arg.Type()), "", c.Distinct), packed, err
	case "percentile_cont", "approx_percentile":
		return c.bindPercentile(env)
	}
	fn, err := Resolve(c.Name, arg.Type(), c.Distinct)
	return fn, arg, err
}

func (c Call) checkArgumentCount() error {
	least, most, text := 1, 1, "one argument"
	switch c.Name {
	case "count":
		least = 0
	case "string_agg":
		most, text = 2, "one or two arguments"
	case "arg_min", "arg_max", "percentile_cont", "approx_percentile":
		least, most, text = 2, 2, "two arguments"
	}
	if len(c.Args) < least || len(c.Args) > most {
		return diag.Errorf("%s takes %s", strings.ToUpper(c.Name), text).Hintf("write %s", Docs[c.Name].Signature)
	}
	return nil
}

// order leaves out the rows' own order if only equal values can tie. Those are then just counted.
func (c Call) order() expr.Order {
	if slices.ContainsFunc(c.OrderBy, func(key expr.OrderKey) bool { return expr.Equal(key.Expr, c.Args[0]) }) {
		return c.OrderBy
	}
	return slices.Concat(c.OrderBy, c.RowOrder)
}

func (c Call) bindText(env expr.Env) (Function, expr.Expr, error) {
	separator, isText := ",", true
	if len(c.Args) > 1 {
		separator, isText = expr.ConstText(c.Args[1])
	}
	if !isText {
		return Function{}, nil, diag.Errorf("the separator of STRING_AGG must be a constant text, not %s", expr.Describe(c.Args[1])).
			Hintf("write one in single quotes, as in string_agg(x, ', ')")
	}
	text, err := expr.Cast(env, c.Args[0], column.Varchar)
	if err == nil {
		text, err = pack(text, c.order(), 1)
	}
	return newList(column.Varchar, separator, c.Distinct), text, err
}

func (c Call) bindPercentile(env expr.Env) (Function, expr.Expr, error) {
	arg := c.Args[0]
	fraction, ok := constFraction(env, c.Args[1])
	if !ok {
		name := strings.ToUpper(c.Name)
		return Function{}, nil, diag.Errorf("the fraction of %s must be a constant from 0 to 1, not %s", name, expr.Describe(c.Args[1])).
			Hintf("the 95th percentile is %s(x, 0.95)", name)
	}
	if err := requireNumber(c.Name, arg.Type()); err != nil || c.Name == "percentile_cont" {
		return newPercentile(arg.Type(), fraction, c.Distinct), arg, err
	}
	fn := newApproxPercentile(fraction)
	if c.Distinct {
		fn = newDistinct(fn, arg.Type())
	}
	return fn, arg, nil
}

func constFraction(env expr.Env, e expr.Expr) (float64, bool) {
	double, _ := expr.Cast(env, e, column.Double)
	c, isConst := double.(*expr.Const)
	if !isConst || c.IsNull() {
		return 0, false
	}
	fraction := c.Value.Floats[0]
	return fraction, 0 <= fraction && fraction <= 1
}
