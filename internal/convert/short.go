package convert

import (
	"math/bits"

	"stsql/internal/simd"
)

// shortNumber is plainNumber for at most 16 bytes with the point, if any, among the last eight. It works on whole
// words that end where the number does, so it has no branch that depends on the number of digits.
func shortNumber(data []byte, span Span) (digits int64, places int, ok bool) {
	start, end := int(span.Start), int(span.End)
	if start < simd.WordSize || start >= end {
		return 0, 0, false
	}
	sign := int64(1)
	if data[start] == '-' {
		start, sign = start+1, -1
	}
	size := end - start
	if uint(size-1) >= 2*simd.WordSize || data[start] == '0' && size > 1 && data[start+1] != '.' {
		return 0, 0, false
	}
	low, lowWorth := lastDigits(data, end, min(size, simd.WordSize)), int64(1e8)
	if others := nonDigits(low); others != 0 {
		at := uint(bits.TrailingZeros64(others)) & 56
		if others&(others-1) != 0 || byte(low>>at) != '.'^'0' || at == 56 {
			return 0, 0, false
		}
		whole := low & (1<<at - 1)
		low, lowWorth, places = whole<<8|low>>at>>8<<8<<at, 1e7, 7-int(at/8)
	}
	if digits = eightDigits(low); size > simd.WordSize {
		high := lastDigits(data, end-simd.WordSize, size-simd.WordSize)
		if nonDigits(high) != 0 {
			return 0, 0, false
		}
		digits += eightDigits(high) * lowWorth
	}
	return sign * digits, places, true
}

// lastDigits returns a word that ends with the values of the size digits before end, and starts with zeros.
func lastDigits(data []byte, end, size int) uint64 {
	before := uint(-8*size) & 63
	return uint64(simd.Load(data, end-simd.WordSize)^simd.Repeat('0')) >> before << before
}

// nonDigits sets the top bit of each byte that is above 9, and perhaps of the one after it.
func nonDigits(word uint64) uint64 { return (word + 0x7676767676767676 | word) & 0x8080808080808080 }

// eightDigits adds up neighbours three times: into pairs, fours and the whole.
func eightDigits(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}
