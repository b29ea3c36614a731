package aggregate

import (
	"math"
	"math/big"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// variance keeps the exact sums of the values and of their squares, and rounds only the result. So
// nothing cancels however close together the values are, and their order does not matter.
//
// The unit of the digits is 2^leastExponent for DOUBLEs, and the last decimal place for exact numbers.
type variance struct {
	sums, squares longSum // only sums has a tally
	sample, root  bool
	// unit is what the result is to be divided by, as it was worked out from squared digits.
	unit *big.Float

	sum, spread, scratch            big.Int
	numerator, denominator, rounded big.Float
}

// exactDigits is the most digits in an exact number.
const exactDigits = (128 + digitBits - 1) / digitBits

func newVariance(arg column.Type, sample, root bool) Function {
	unit := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(100), big.NewInt(int64(arg.Scale)), nil))
	if arg == column.Double {
		unit.SetMantExp(unit, -2*leastExponent)
	}
	return Function{Result: column.Double, State: []column.Type{column.Bytes, column.Bytes}, Retracts: true, New: func() Accumulator {
		return &variance{sample: sample, root: root, unit: unit}
	}}
}

func (v *variance) Grow(n int) {
	v.sums.Grow(n)
	v.squares.Grow(n)
}

func (v *variance) Reset() {
	v.sums.Reset()
	v.squares.Reset()
}

func (v *variance) Bytes() int { return v.sums.Bytes() + v.squares.Bytes() }

func (v *variance) Update(groups []int32, arg *column.Vector, weights []int64) {
	for row, g := range groups {
		switch w := weight(weights, row); {
		case arg.IsNull(row):
		case arg.Type.Kind != column.KindDouble:
			digits := digitsOfExact(arg.Exact(row))
			v.add(g, 0, digits[:], w)
		case math.IsNaN(arg.Floats[row]) || math.IsInf(arg.Floats[row], 0):
			v.sums.groups[g].tally[notANumber] += w
		default:
			low, digits := digitsOf(arg.Floats[row])
			v.add(g, low, digits[:], w)
		}
	}
}

// digitsOfExact gives each digit the number's sign, as digitsOf does.
func digitsOfExact(n decimal.Int128) (digits [exactDigits]int64) {
	sign, size := int64(n.Sign()), n.Abs()
	lo, hi := size.Lo, uint64(size.Hi)
	for i := 0; lo|hi != 0; i++ {
		digits[i], lo, hi = sign*int64(lo&digitMask), lo>>digitBits|hi<<(64-digitBits), hi>>digitBits
	}
	return digits
}

// add takes a finite value, whose lowest digit has the place low.
func (v *variance) add(group, low int32, digits []int64, weight int64) {
	v.sums.groups[group].tally[finite] += weight
	if digits = withoutLeadingZeros(digits); len(digits) == 0 {
		return
	}
	var room [2 * exactDigits]int64
	square := room[:2*len(digits)]
	for i, a := range digits {
		for j, b := range digits {
			square[i+j] += a * b
		}
	}
	for i := range len(square) - 1 {
		square[i], square[i+1] = square[i]&digitMask, square[i+1]+square[i]>>digitBits
	}
	v.sums.add(&v.sums.groups[group], low, digits, weight)
	v.squares.add(&v.squares.groups[group], 2*low, square, weight)
}

func (v *variance) Export(groups []int32, state []*column.Vector) {
	v.sums.Export(groups, state[:1])
	v.squares.Export(groups, state[1:])
}

func (v *variance) Merge(groups []int32, state []*column.Vector, sign int64) {
	v.sums.Merge(groups, state[:1], sign)
	v.squares.Merge(groups, state[1:], sign)
}

func (v *variance) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		tally := &v.sums.groups[g].tally
		count := tally[finite] + tally[notANumber]
		freedom := count
		if v.sample {
			freedom--
		}
		switch {
		case freedom <= 0:
			out.SetNull(row)
		case tally[notANumber] > 0:
			out.Floats[row] = math.NaN()
		default:
			out.Floats[row] = v.result(g, count, freedom)
		}
	}
	return nil
}

// result is (count × Σx² − (Σx)²) / (count × freedom), or the root of that.
func (v *variance) result(group int32, count, freedom int64) float64 {
	const doubleBits = 53
	sums, squares := &v.sums.groups[group], &v.squares.groups[group]
	low := min(2*sums.low, squares.low)
	v.load(&v.sum, v.sums.digits(sums))
	v.load(&v.spread, v.squares.digits(squares))
	v.sum.Lsh(v.sum.Mul(&v.sum, &v.sum), uint(digitBits*(2*sums.low-low)))
	v.spread.Lsh(v.spread.Mul(&v.spread, v.scratch.SetInt64(count)), uint(digitBits*(squares.low-low)))
	v.numerator.SetPrec(0).SetInt(v.spread.Sub(&v.spread, &v.sum))

	v.sum.Mul(v.sum.SetInt64(count), v.scratch.SetInt64(freedom))
	v.denominator.SetPrec(128+v.unit.Prec()).Mul(v.denominator.SetInt(&v.sum), v.unit)
	// The exponent is kept apart, since a root may fit a DOUBLE when the variance does not.
	exponent := v.rounded.SetPrec(doubleBits).Quo(&v.numerator, &v.denominator).MantExp(&v.rounded) + digitBits*int(low)
	mantissa, _ := v.rounded.Float64()
	if v.root {
		mantissa, exponent = math.Sqrt(math.Ldexp(mantissa, exponent&1)), exponent>>1
	}
	return math.Ldexp(mantissa, exponent)
}

// load sets n to the number that has these digits, the lowest first.
func (v *variance) load(n *big.Int, digits []int64) {
	n.SetInt64(0)
	for i := len(digits) - 1; i >= 0; i-- {
		n.Add(n.Lsh(n, digitBits), v.scratch.SetInt64(digits[i]))
	}
}
