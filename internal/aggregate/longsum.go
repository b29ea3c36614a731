package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"

	"stsql/internal/column"
)

// longSum is SUM or AVG of DOUBLEs that can be taken back. It rounds only the result, so a value
// that was taken back leaves no trace, however large it was.
//
// Every finite DOUBLE is a whole multiple of 2^-1074. A total is that multiple in digits of 26
// bits, of which a group keeps just the range that it has used. Each digit is a signed word, with
// room for the carries of 2^37 rows, so adding never carries.
//
// A partial result is varints: the tally, the place of the lowest digit, and the digits.
type longSum struct {
	states[longTotal]
	slab    []int64
	mean    bool
	scratch []int64
}

const (
	digitBits     = 26
	digitMask     = 1<<digitBits - 1
	leastExponent = -1074
)

type longTotal struct {
	tally       [kinds]int64
	start       int   // of the digits in the slab
	low, length int32 // the place of the lowest digit, and the number of digits
}

// The kinds of value in a tally.
const (
	finite = iota
	notANumber
	plusInfinity
	minusInfinity
	kinds
)

func newLongSum(mean bool) *Function {
	return &Function{Result: column.Double, State: []column.Type{column.Bytes}, Retracts: true, New: func() Accumulator {
		return &longSum{mean: mean}
	}}
}

func (s *longSum) Reset()     { s.groups, s.slab = s.groups[:0], s.slab[:0] }
func (s *longSum) Bytes() int { return bytesOf(s.groups) + bytesOf(s.slab) }

func (s *longSum) digits(t *longTotal) []int64 { return s.slab[t.start:][:t.length] }

// add adds a multiple of digits, the lowest of which has the place low.
func (s *longSum) add(t *longTotal, low int32, digits []int64, factor int64) {
	if high := low + int32(len(digits)); low < t.low || high > t.low+t.length {
		s.widen(t, low, high)
	}
	held := s.digits(t)[low-t.low:]
	for i, digit := range digits {
		held[i] += factor * digit
	}
}

// widen moves a total to a room that also has the places from low up to high. The room grows by at
// least half, which bounds the space that is left behind.
func (s *longSum) widen(t *longTotal, low, high int32) {
	old := *t
	if old.length > 0 {
		margin := (old.length + 3) / 4
		low, high = min(low, old.low-margin), max(high, old.low+old.length+margin)
	}
	t.start, t.low, t.length = len(s.slab), low, high-low
	s.slab = column.Extend(s.slab, t.start+int(t.length))
	if old.length > 0 {
		copy(s.digits(t)[old.low-low:], s.digits(&old))
	}
}

func (s *longSum) Update(groups []int32, arg *column.Vector, weights []int64) {
	for row, g := range groups {
		t, f, w := &s.groups[g], arg.Floats[row], weight(weights, row)
		switch {
		case arg.IsNull(row):
		case math.IsNaN(f):
			t.tally[notANumber] += w
		case math.IsInf(f, 1):
			t.tally[plusInfinity] += w
		case math.IsInf(f, -1):
			t.tally[minusInfinity] += w
		default:
			if t.tally[finite] += w; f != 0 {
				low, digits := digitsOf(f)
				s.add(t, low, digits[:], w)
			}
		}
	}
}

// digitsOf returns a finite number's digits, and the place of the lowest.
func digitsOf(f float64) (int32, [3]int64) {
	const fractionBits = 52
	word := math.Float64bits(math.Abs(f))
	mantissa, shift := word&(1<<fractionBits-1), word>>fractionBits
	if shift > 0 {
		mantissa, shift = mantissa|1<<fractionBits, shift-1
	}
	within := shift % digitBits
	upper := int64(mantissa >> (digitBits - within))
	digits := [3]int64{int64(mantissa << within & digitMask), upper & digitMask, upper >> digitBits}
	if f < 0 {
		digits = [3]int64{-digits[0], -digits[1], -digits[2]}
	}
	return int32(shift / digitBits), digits
}

func (s *longSum) Export(groups []int32, state []*column.Vector) {
	out := state[0]
	for _, g := range groups {
		t := &s.groups[g]
		low, digits := int64(t.low), s.digits(t)
		for len(digits) > 0 && digits[0] == 0 {
			low, digits = low+1, digits[1:]
		}
		out.Bytes = appendVarints(binary.AppendVarint(appendVarints(out.Bytes, t.tally[:]), low), withoutLeadingZeros(digits))
		out.EndText()
	}
}

func appendVarints(dst []byte, numbers []int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func withoutLeadingZeros(digits []int64) []int64 {
	for len(digits) > 0 && digits[len(digits)-1] == 0 {
		digits = digits[:len(digits)-1]
	}
	return digits
}

func (s *longSum) Merge(groups []int32, state []*column.Vector, sign int64) {
	for row, g := range groups {
		t, numbers := &s.groups[g], s.scratch[:0]
		for partial := state[0].Text(row); len(partial) > 0; {
			n, size := binary.Varint(partial)
			numbers, partial = append(numbers, n), partial[size:]
		}
		for kind := range t.tally {
			t.tally[kind] += sign * numbers[kind]
		}
		if low, digits := numbers[kinds], numbers[kinds+1:]; len(digits) > 0 {
			s.add(t, int32(low), digits, sign)
		}
		s.scratch = numbers
	}
}

func (s *longSum) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		switch t := &s.groups[g]; {
		case t.tally[notANumber] > 0 || t.tally[plusInfinity] > 0 && t.tally[minusInfinity] > 0:
			out.Floats[row] = math.NaN()
		case t.tally[plusInfinity] > 0:
			out.Floats[row] = math.Inf(1)
		case t.tally[minusInfinity] > 0:
			out.Floats[row] = math.Inf(-1)
		case t.tally[finite] == 0:
			out.SetNull(row)
		case s.mean:
			out.Floats[row] = s.round(t) / float64(t.tally[finite])
		default:
			out.Floats[row] = s.round(t)
		}
	}
	return nil
}

// round returns the DOUBLE that is nearest to a total.
func (s *longSum) round(t *longTotal) float64 {
	sign := int64(1)
	if !s.carry(t, sign) {
		sign = -1
		s.carry(t, sign)
	}
	// The head is the first 64 bits. Setting its last one if any further bit is set breaks a tie as they would.
	var head uint64
	exponent := leastExponent + digitBits*(int(t.low)+len(s.scratch))
	for i := len(s.scratch) - 1; i >= 0; i-- {
		digit, taken := uint64(s.scratch[i]), min(digitBits, bits.LeadingZeros64(head))
		head, exponent = head<<taken|digit>>(digitBits-taken), exponent-taken
		if digit<<taken&digitMask != 0 {
			head |= 1
		}
	}
	return float64(sign) * math.Ldexp(float64(head), exponent)
}

// carry writes a total times sign to scratch in digits that fit digitBits, unless that is negative.
func (s *longSum) carry(t *longTotal, sign int64) bool {
	s.scratch = s.scratch[:0]
	var carried int64
	for _, digit := range s.digits(t) {
		carried += sign * digit
		s.scratch, carried = append(s.scratch, carried&digitMask), carried>>digitBits
	}
	for ; carried > 0; carried >>= digitBits {
		s.scratch = append(s.scratch, carried&digitMask)
	}
	return carried == 0
}
