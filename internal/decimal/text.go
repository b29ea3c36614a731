package decimal

import (
	"bytes"
	"math"
	"strconv"
)

// Number is the text of a number, taken apart: Whole.Fraction × 10^Exponent.
type Number struct {
	Negative        bool
	Whole, Fraction []byte
	Exponent        int
}

// Scan takes apart text such as -12.50 or 1e3.
func Scan(text []byte) (n Number, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.Negative, text = text[0] == '-', text[1:]
	}
	n.Whole, text = cutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		n.Fraction, text = cutDigits(text[1:])
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(string(text[1:]), 10, 16)
		if err != nil {
			return n, false
		}
		n.Exponent, text = int(exponent), nil
	}
	return n, len(text) == 0 && len(n.Whole)+len(n.Fraction) > 0
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// Scaled returns the number at a scale, rounding halves away from zero. It reports whether
// no digit was lost, and whether the result has at most MaxDigits.
func (n Number) Scaled(scale int) (value Int128, exact, fits bool) {
	keep := len(n.Whole) + n.Exponent + scale
	exact, roundUp, i := true, false, 0
	for _, part := range [][]byte{n.Whole, n.Fraction} {
		for _, digit := range part {
			if i < keep {
				if !value.Fits(MaxDigits - 1) {
					return Int128{}, false, false
				}
				value, _ = value.Mul(From(10))
				value = value.Add(From(int64(digit - '0')))
			} else {
				exact = exact && digit == '0'
				roundUp = roundUp || i == keep && digit >= '5'
			}
			i++
		}
	}
	value, fits = value.Shift(max(keep-i, 0))
	if roundUp {
		value = value.Add(From(1))
	}
	return value.negIf(n.Negative), exact, fits && value.Fits(MaxDigits)
}

// Append writes a with scale digits after the point.
func (a Int128) Append(dst []byte, scale int) []byte {
	if n, fits := a.Int64(); fits && scale == 0 {
		return AppendInt(dst, n)
	} else if fits && n >= 0 && scale <= 8 {
		return appendShort(dst, n, scale)
	}
	var buffer [MaxDigits + 2]byte
	var digits []byte
	if magnitude := a.Abs(); magnitude.Hi == 0 {
		digits = strconv.AppendUint(buffer[:0], magnitude.Lo, 10)
	} else {
		digits = bytes.TrimPrefix(a.Big().Append(nil, 10), []byte("-"))
	}
	if a.Hi < 0 {
		dst = append(dst, '-')
	}
	whole := len(digits) - scale
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
	}
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// Float returns the float64 nearest to a at a scale.
func (a Int128) Float(scale int) float64 {
	// One division rounds correctly when both of its operands are exact.
	const exactInteger, exactPower = 1 << 53, 22
	if n, ok := a.Int64(); ok && -exactInteger <= n && n <= exactInteger && scale <= exactPower {
		return float64(n) / math.Pow10(scale)
	}
	f, _ := strconv.ParseFloat(string(a.Append(nil, scale)), 64)
	return f
}

// FromFloat returns the shortest decimal form of f, rounded to a scale, and whether it fits.
func FromFloat(f float64, scale int) (Int128, bool) {
	var buffer [32]byte
	number, ok := Scan(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64))
	value, _, fits := number.Scaled(scale)
	return value, ok && fits
}
