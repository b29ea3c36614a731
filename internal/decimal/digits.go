package decimal

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

const (
	eightDigits = 100_000_000
	// ZeroDigits turns the values in a word into digits.
	ZeroDigits = 0x3030303030303030
)

// Spread returns the values of the eight digits of n, the first in the lowest byte. It halves all parts at once, three times.
func Spread(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	hundreds := fours * 10_486 >> 20 & 0x0000007f0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f000f000f000f
	return tens | (pairs-10*tens)<<8
}

// appendLast writes the last size digits of a spread number.
func appendLast(dst []byte, digits uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, (digits|ZeroDigits)>>(uint(-8*size)&63))[:len(dst)+size]
}

// AppendInt is strconv.AppendInt in base 10, eight digits at a time. It may overwrite the spare capacity of dst.
func AppendInt(dst []byte, n int64) []byte {
	if n <= -eightDigits*eightDigits || n >= eightDigits*eightDigits {
		return strconv.AppendInt(dst, n, 10)
	} else if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	first := uint64(n)
	if n >= eightDigits {
		first /= eightDigits
	}
	digits := Spread(first)
	if dst = appendLast(dst, digits, 8-bits.TrailingZeros64(digits|1<<56)/8); n >= eightDigits {
		return appendLast(dst, Spread(uint64(n)%eightDigits), 8)
	}
	return dst
}

// appendShort is Append for a number that is not negative, with one to eight places.
func appendShort(dst []byte, n int64, scale int) []byte {
	whole := n / Pow10(scale)
	return appendLast(append(AppendInt(dst, whole), '.'), Spread(uint64(n-whole*Pow10(scale))), scale)
}
