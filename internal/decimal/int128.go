// Package decimal does exact arithmetic on numbers of up to 38 digits. A decimal is an integer
// whose scale, the number of digits after the point, is kept by its type.
package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// The most digits that an int64 and an Int128 always hold.
const (
	NarrowDigits = 18
	MaxDigits    = 38
)

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

var powers = func() (p [MaxDigits + 1]Int128) {
	p[0] = From(1)
	for i := 1; i < len(p); i++ {
		p[i], _ = p[i-1].Mul(From(10))
	}
	return p
}()

// Pow10 returns 10^n for n up to NarrowDigits.
func Pow10(n int) int64 { return int64(powers[n].Lo) }

// From widens an int64.
func From(n int64) Int128 { return Int128{uint64(n), n >> 63} }

// Int64 narrows a and reports whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Add wraps around on overflow. The wrapped sum of two decimals never Fits MaxDigits.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{lo, a.Hi + b.Hi + int64(carry)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{^a.Lo, ^a.Hi}.Add(From(1)) }

// Abs returns a without its sign.
func (a Int128) Abs() Int128 { return a.negIf(a.Hi < 0) }

func (a Int128) negIf(negative bool) Int128 {
	if negative {
		return a.Neg()
	}
	return a
}

// Compare returns -1, 0 or 1.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Compare(Int128{}) }

// Fits reports whether a has at most that many digits.
func (a Int128) Fits(digits int) bool {
	a = a.Abs()
	return a.Hi >= 0 && a.Compare(powers[digits]) < 0
}

// Mul multiplies and reports whether the product fits.
func (a Int128) Mul(b Int128) (Int128, bool) {
	x, y := a.Abs(), b.Abs()
	if x.Hi != 0 {
		x, y = y, x
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	spill, middle := bits.Mul64(x.Lo, uint64(y.Hi))
	hi, carry := bits.Add64(hi, middle, 0)
	fits := x.Hi == 0 && spill == 0 && carry == 0 && int64(hi) >= 0
	return Int128{lo, int64(hi)}.negIf(a.Hi^b.Hi < 0), fits
}

// QuoRem divides by a number that is not zero, rounding towards zero.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	x, y := a.Abs(), b.Abs()
	if y.Hi == 0 {
		quotient.Hi = int64(uint64(x.Hi) / y.Lo)
		quotient.Lo, remainder.Lo = bits.Div64(uint64(x.Hi)%y.Lo, x.Lo, y.Lo)
	} else {
		quotient.Lo = new(big.Int).Quo(x.Big(), y.Big()).Uint64()
		product, _ := quotient.Mul(y)
		remainder = x.Add(product.Neg())
	}
	return quotient.negIf(a.Hi^b.Hi < 0), remainder.negIf(a.Hi < 0)
}

// Shift multiplies by 10^places, rounding halves away from zero, and reports whether that fits.
func (a Int128) Shift(places int) (Int128, bool) {
	switch {
	case places == 0 || a == Int128{}:
		return a, true
	case places > MaxDigits:
		return Int128{}, false
	case places > 0:
		return a.Mul(powers[places])
	case places < -MaxDigits:
		return Int128{}, true
	}
	divisor := powers[-places]
	quotient, remainder := a.QuoRem(divisor)
	if remainder = remainder.Abs(); remainder.Compare(divisor.Add(remainder.Neg())) >= 0 {
		quotient = quotient.Add(From(int64(a.Sign())))
	}
	return quotient, true
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	n := big.NewInt(a.Hi)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(a.Lo))
}
