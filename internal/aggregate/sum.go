package aggregate

import (
	"math"
	"math/big"
	"math/bits"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// exactSum adds integers and decimals in 192 bits, so only the result can overflow, whatever
// the order of the rows.
type exactSum struct {
	states[exactTotal]
	mean  bool
	scale int
}

type exactTotal struct {
	lo, mid, hi uint64
	count       int64
}

var exactSumState = []column.Type{column.BigInt, column.BigInt, column.BigInt, column.BigInt}

func (t *exactTotal) add(other exactTotal, sign int64) {
	flip := uint64(sign >> 63) // subtracting is adding the complement and one
	var carry uint64
	t.lo, carry = bits.Add64(t.lo, other.lo^flip, flip&1)
	t.mid, carry = bits.Add64(t.mid, other.mid^flip, carry)
	t.hi += (other.hi ^ flip) + carry
	t.count += sign * other.count
}

func (s *exactSum) Update(groups []int32, arg *column.Vector, weights []int64) {
	if totals := s.groups; len(weights)+len(arg.Nulls)+len(arg.Wides) == 0 {
		for row, n := range arg.Ints[:len(groups)] {
			t, extension := &totals[groups[row]], uint64(n>>63)
			lo, carry := bits.Add64(t.lo, uint64(n), 0)
			mid, carry := bits.Add64(t.mid, extension, carry)
			hi, _ := bits.Add64(t.hi, extension, carry)
			*t = exactTotal{lo, mid, hi, t.count + 1}
		}
		return
	}
	for row, g := range groups {
		if !arg.IsNull(row) {
			n := arg.Exact(row)
			s.groups[g].add(exactTotal{n.Lo, uint64(n.Hi), uint64(n.Hi >> 63), 1}, weight(weights, row))
		}
	}
}

func (s *exactSum) Export(groups []int32, state []*column.Vector) {
	var added [4][]int64
	for i, v := range state {
		v.Resize(len(v.Ints) + len(groups))
		added[i] = v.Ints[len(v.Ints)-len(groups):]
	}
	for row, g := range groups {
		t := &s.groups[g]
		added[0][row], added[1][row], added[2][row], added[3][row] = int64(t.lo), int64(t.mid), int64(t.hi), t.count
	}
}

func (s *exactSum) Merge(groups []int32, state []*column.Vector, sign int64) {
	lo, mid, hi, count := state[0].Ints, state[1].Ints, state[2].Ints, state[3].Ints
	for row, g := range groups {
		s.groups[g].add(exactTotal{uint64(lo[row]), uint64(mid[row]), uint64(hi[row]), count[row]}, sign)
	}
}

func (s *exactSum) Finish(groups []int32, out *column.Vector) (faults []column.Fault) {
	out.Resize(len(groups))
	for row, g := range groups {
		t := s.groups[g]
		sum := decimal.Int128{Lo: t.lo, Hi: int64(t.mid)}
		switch fits := int64(t.hi) == sum.Hi>>63; {
		case t.count == 0:
			out.SetNull(row)
		case s.mean:
			out.Floats[row] = t.mean(s.scale)
		case fits && out.Type.Holds(sum):
			out.SetExact(row, sum)
		default:
			out.SetNull(row)
			err := diag.Errorf("overflow: a SUM does not fit %s", out.Type).OfKind(diag.OutOfRange).Hintf("CAST its argument to DECIMAL(38,0) or DOUBLE")
			faults = append(faults, column.Fault{Row: row, Err: err})
		}
	}
	return faults
}

// mean rounds once, so that the mean of 0.10 and 0.20 is 0.15.
func (t exactTotal) mean(scale int) float64 {
	const exactInteger = 1 << 53
	sum, extension := int64(t.lo), uint64(int64(t.lo)>>63)
	divisor := float64(t.count) * math.Pow10(scale)
	if t.mid == extension && t.hi == extension && -exactInteger < sum && sum < exactInteger && divisor < exactInteger {
		return float64(sum) / divisor
	}
	total := decimal.Int128{Lo: t.mid, Hi: int64(t.hi)}.Big()
	total.Add(total.Lsh(total, 64), new(big.Int).SetUint64(t.lo))
	count := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	mean, _ := new(big.Rat).SetFrac(total, count.Mul(count, big.NewInt(t.count))).Float64()
	return mean
}

// floatSum carries each addition's rounding error along, which makes the result all but
// independent of the order of the rows.
type floatSum struct {
	states[floatTotal]
	mean bool
}

type floatTotal struct {
	sum, lost float64
	count     int64
}

var floatSumState = []column.Type{column.Double, column.Double, column.BigInt}

func (t *floatTotal) add(other floatTotal) {
	sum := t.sum + other.sum
	added := sum - t.sum
	t.lost += (t.sum - (sum - added)) + (other.sum - added) + other.lost
	t.sum = sum
	t.count += other.count
}

func (s *floatSum) Update(groups []int32, arg *column.Vector, _ []int64) {
	for row, g := range groups {
		if !arg.IsNull(row) {
			s.groups[g].add(floatTotal{arg.Floats[row], 0, 1})
		}
	}
}

func (s *floatSum) Export(groups []int32, state []*column.Vector) {
	for _, g := range groups {
		t := &s.groups[g]
		state[0].Floats = append(state[0].Floats, t.sum)
		state[1].Floats = append(state[1].Floats, t.lost)
		state[2].Ints = append(state[2].Ints, t.count)
	}
}

func (s *floatSum) Merge(groups []int32, state []*column.Vector, _ int64) {
	for row, g := range groups {
		s.groups[g].add(floatTotal{state[0].Floats[row], state[1].Floats[row], state[2].Ints[row]})
	}
}

func (s *floatSum) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		t := s.groups[g]
		if !math.IsInf(t.sum, 0) {
			t.sum += t.lost
		}
		if t.count == 0 {
			out.SetNull(row)
		} else if s.mean {
			t.sum /= float64(t.count)
		}
		out.Floats[row] = t.sum
	}
	return nil
}
