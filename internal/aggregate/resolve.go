package aggregate

import (
	"strings"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Resolve returns an aggregate that needs no more than the type of its one argument. Bind gives any.
func Resolve(name string, arg column.Type, distinct bool) (Function, error) {
	var fn Function
	var err error
	switch name {
	case "min", "max":
		return Extreme(arg, name == "max"), nil
	case "bool_and", "bool_or":
		if arg != column.Boolean && arg != column.Null {
			return fn, diag.Errorf("%s needs a BOOLEAN, not %s", strings.ToUpper(name), arg).Hintf("compare it with something, as in x <> 0")
		}
		return Extreme(column.Boolean, name == "bool_or"), nil
	case "approx_count_distinct":
		return newApproxCount(), nil
	case "median":
		return newPercentile(arg, 0.5, distinct), requireNumber(name, arg)
	case "count":
		fn = Function{Result: column.BigInt, State: []column.Type{column.BigInt}, Retracts: true, New: func() Accumulator { return &count{} }}
	case "sum", "avg":
		fn, err = newSum(arg, name == "avg"), requireNumber(name, arg)
	case "variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop":
		fn, err = newVariance(arg, !strings.HasSuffix(name, "_pop"), strings.HasPrefix(name, "stddev")), requireNumber(name, arg)
	default:
		return fn, diag.Errorf("%s is not supported here yet", strings.ToUpper(name))
	}
	if distinct {
		fn = newDistinct(fn.Retracting(), arg)
	}
	return fn, err
}

func requireNumber(name string, arg column.Type) error {
	if arg.IsNumber() || arg == column.Null {
		return nil
	}
	return diag.Errorf("%s needs a number, not %s", strings.ToUpper(name), arg).
		Hintf("convert the argument with CAST(… AS DOUBLE), or with TRY_CAST if some values are no numbers")
}

func newSum(arg column.Type, mean bool) Function {
	if arg == column.Double {
		return Function{Result: column.Double, State: floatSumState, New: func() Accumulator { return &floatSum{mean: mean} }, retracting: newLongSum(mean)}
	}
	fn := Function{Result: column.BigInt, State: exactSumState, Retracts: true, New: func() Accumulator { return &exactSum{mean: mean, scale: arg.Scale} }}
	if mean {
		fn.Result = column.Double
	} else if arg.Kind == column.KindDecimal {
		fn.Result = column.Decimal(decimal.MaxDigits, arg.Scale)
	}
	return fn
}
