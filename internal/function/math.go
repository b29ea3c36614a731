package function

import (
	"math"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var mathFunctions = []definition{
	{
		name: "abs", forms: one("x NUMBER", abs),
		summary: "The number without its sign.",
		example: "abs(-1.50)", result: "1.50",
	},
	{
		name: "sign", forms: one("x NUMBER", sign),
		summary: "-1, 0 or 1.",
		example: "sign(-1.50)", result: "-1",
	},
	{
		name: "round", forms: one("x NUMBER [, digits BIGINT]", nearest.bind),
		summary: "Rounds to digits after the point, or before it if they are negative. Halves go away from zero.",
		example: "round(2.345, 2)", result: "2.35",
	},
	{
		name: "trunc", aliases: []string{"truncate"}, forms: one("x NUMBER [, digits BIGINT]", towardsZero.bind),
		summary: "Like round, but always towards zero.",
		example: "trunc(2.349, 2)", result: "2.34",
	},
	{
		name: "floor", forms: one("x NUMBER", down.bind),
		summary: "The greatest whole number that is not above x.",
		example: "floor(-2.5)", result: "-3",
	},
	{
		name: "ceil", aliases: []string{"ceiling"}, forms: one("x NUMBER", up.bind),
		summary: "The least whole number that is not below x.",
		example: "ceil(-2.5)", result: "-2",
	},
	{
		name: "mod", forms: one("x NUMBER, divisor NUMBER", mod),
		summary: "The remainder, with the sign of x. It is NULL if the divisor is 0.",
		example: "mod(-7, 3)", result: "-1",
	},
	{
		name: "power", aliases: []string{"pow"}, forms: one("x DOUBLE, exponent DOUBLE", ofDoubles(math.Pow)),
		summary: "x raised to the exponent.",
		example: "power(2, 10)", result: "1024",
	},
	{
		name: "sqrt", forms: one("x DOUBLE", ofDouble(math.Sqrt)),
		summary: "The square root.",
		example: "sqrt(2.25)", result: "1.5",
	},
	{
		name: "cbrt", forms: one("x DOUBLE", ofDouble(math.Cbrt)),
		summary: "The cube root.",
		example: "cbrt(-8)", result: "-2",
	},
	{
		name: "exp", forms: one("x DOUBLE", ofDouble(math.Exp)),
		summary: "e raised to x.",
		example: "round(exp(1), 3)", result: "2.718",
	},
	{
		name: "ln", forms: one("x DOUBLE", ofDouble(ln)),
		summary: "The natural logarithm.",
		example: "round(ln(10), 3)", result: "2.303",
	},
	{
		name: "log", forms: []form{takes("x DOUBLE", ofDouble(log10)), takes("base DOUBLE, x DOUBLE", logarithm)},
		summary: "The logarithm to a base, by default 10.",
		example: "log(3, 81)", result: "4",
	},
	{
		name: "log10", forms: one("x DOUBLE", ofDouble(log10)),
		summary: "The logarithm to base 10.",
		example: "log10(1000)", result: "3",
	},
	{
		name: "log2", forms: one("x DOUBLE", ofDouble(log2)),
		summary: "The logarithm to base 2.",
		example: "log2(1024)", result: "10",
	},
	{
		name: "pi", forms: one("", pi),
		summary: "The number π.",
		example: "pi()", result: "3.141592653589793",
	},
	{
		name: "isnan", forms: one("x DOUBLE", classify(math.IsNaN)),
		summary: "Whether x is NaN.",
		example: "isnan(CAST('NaN' AS DOUBLE))", result: "true",
	},
	{
		name: "isinf", forms: one("x DOUBLE", classify(func(x float64) bool { return math.IsInf(x, 0) })),
		summary: "Whether x is infinite.",
		example: "isinf(CAST('-Infinity' AS DOUBLE))", result: "true",
	},
	{
		name: "isfinite", forms: one("x DOUBLE", classify(isFinite)),
		summary: "Whether x is neither infinite nor NaN.",
		example: "isfinite(1e308)", result: "true",
	},
}

func abs(c call) (expr.Expr, error) {
	t := c.args[0].Type()
	if t == column.Double {
		return c.total(t, func(f *expr.Frame, row int) { f.Out.Floats[row] = math.Abs(f.Args[0].Floats[row]) })
	}
	return expr.Apply(c.function(t, t.IsInteger(), func(f *expr.Frame, row int) {
		n := f.Args[0].Exact(row).Abs()
		if f.Out.SetExact(row, n); !t.Holds(n) {
			c.overflow(f, row)
		}
	}), c.args...)
}

func (c call) overflow(f *expr.Frame, row int) {
	c.fail(f, row, "is out of range for "+f.Out.Type.String())
}

func sign(c call) (expr.Expr, error) {
	return c.total(column.Int, func(f *expr.Frame, row int) {
		if x := f.Args[0]; x.Type == column.Double {
			f.Out.Ints[row] = expr.Truth(x.Floats[row] > 0) - expr.Truth(x.Floats[row] < 0)
		} else {
			f.Out.Ints[row] = int64(x.Exact(row).Sign())
		}
	})
}

func mod(c call) (expr.Expr, error) { return expr.Arithmetic(c.env, "%", c.args[0], c.args[1]) }

func pi(call) (expr.Expr, error) {
	return &expr.Const{Value: &column.Vector{Type: column.Double, Floats: []float64{math.Pi}}}, nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func classify(holds func(float64) bool) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.Boolean, func(f *expr.Frame, row int) { f.Out.Ints[row] = expr.Truth(holds(f.Args[0].Floats[row])) })
	}
}

// setDouble sets a result. It may be NaN or infinite only if an argument already is.
func (c call) setDouble(f *expr.Frame, row int, result float64) {
	f.Out.Floats[row] = result
	if isFinite(result) {
		return
	}
	for _, arg := range f.Args {
		if arg.Type == column.Double && (math.IsNaN(arg.Floats[row]) || math.IsInf(arg.Floats[row], 0) && !math.IsNaN(result)) {
			return
		}
	}
	if math.IsNaN(result) {
		c.fail(f, row, "is not defined")
	} else {
		c.overflow(f, row)
	}
}

func ofDouble(of func(float64) float64) binder {
	return func(c call) (expr.Expr, error) {
		return c.partial(column.Double, func(f *expr.Frame, row int) { c.setDouble(f, row, of(f.Args[0].Floats[row])) })
	}
}

func ofDoubles(of func(x, y float64) float64) binder {
	return func(c call) (expr.Expr, error) {
		return c.partial(column.Double, func(f *expr.Frame, row int) { c.setDouble(f, row, of(f.Args[0].Floats[row], f.Args[1].Floats[row])) })
	}
}

func logarithm(c call) (expr.Expr, error) {
	return c.partial(column.Double, func(f *expr.Frame, row int) {
		if base := f.Args[0].Floats[row]; base == 1 {
			f.Out.SetNull(row) // a division by zero
		} else {
			c.setDouble(f, row, logTo(base, f.Args[1].Floats[row]))
		}
	})
}

// ln is math.Log, but not defined for 0.
func ln(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return math.Log(x)
}

func log2(x float64) float64 { return logTo(2, x) }

func log10(x float64) float64 { return logTo(10, x) }

// logTo is exact for powers of the base, which a quotient of logarithms is not: floor(log10(1000))
// must be 3.
func logTo(base, x float64) float64 {
	result := ln(x) / ln(base)
	whole := math.Round(result)
	if math.Abs(result-whole) < 1e-9 && (math.Pow(base, whole) == x || base == 10 && math.Pow10(int(whole)) == x) {
		return whole
	}
	return result
}
