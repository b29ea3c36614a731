package function

import (
	"math"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/expr"
)

// rounding is a way to drop digits.
type rounding int

const (
	nearest rounding = iota
	towardsZero
	down
	up
)

// bind gives the result its argument's type, but a DECIMAL loses the places that are known to be zero.
func (r rounding) bind(c call) (expr.Expr, error) {
	t := c.args[0].Type()
	digits, known := int64(0), true
	if len(c.args) > 1 {
		constant, isConst := c.args[1].(*expr.Const)
		if known = isConst && !constant.IsNull(); known {
			digits = constant.Value.Ints[0]
		}
	}
	canFail := r == nearest && (!known || digits < 0)
	if t == column.Double {
		return expr.Apply(c.function(t, canFail, func(f *expr.Frame, row int) {
			c.setDouble(f, row, r.double(f.Args[0].Floats[row], count(f, 1, row, 0)))
		}), c.args...)
	}
	if known && digits >= int64(t.Scale) {
		return c.args[0], nil
	}
	result := t
	if t.Kind == column.KindDecimal {
		scale := t.Scale
		if known {
			scale = int(max(digits, 0))
		}
		result = column.Decimal(max(t.Precision, t.WholeDigits()+1+scale), scale) // 9.9 may become 10
	}
	return expr.Apply(c.function(result, canFail, func(f *expr.Frame, row int) {
		digits := min(count(f, 1, row, 0), t.Scale)
		n, fits := r.exact(f.Args[0].Exact(row), t.Scale-digits).Shift(result.Scale - digits)
		if f.Out.SetExact(row, n); !fits || !result.Holds(n) {
			c.overflow(f, row)
		}
	}), c.args...)
}

// exact divides n by 10^places.
func (r rounding) exact(n decimal.Int128, places int) decimal.Int128 {
	rounded, _ := n.Shift(-places)
	if r == nearest {
		return rounded
	}
	back, _ := rounded.Shift(places)
	if side := back.Compare(n); r == down && side > 0 || r == up && side < 0 || r == towardsZero && side == n.Sign() {
		return rounded.Add(decimal.From(int64(-side)))
	}
	return rounded
}

func (r rounding) double(x float64, digits int) float64 {
	whole := [...]func(float64) float64{nearest: math.Round, towardsZero: math.Trunc, down: math.Floor, up: math.Ceil}[r]
	factor := math.Pow10(max(digits, -digits))
	switch scaled := x * factor; {
	case math.IsNaN(x) || math.IsInf(x, 0) || x == 0:
		return x
	case digits < 0 && math.IsInf(factor, 0):
		return 0
	case digits < 0:
		return whole(x/factor) * factor
	case math.IsInf(scaled, 0):
		return x
	default:
		return whole(scaled) / factor
	}
}
