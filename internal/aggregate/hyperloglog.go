package aggregate

import (
	"math"
	"math/bits"

	"stsql/internal/column"
	"stsql/internal/state"
)

// A value's token is the first bits of its hash, and then the rank of the other bits: one more than
// their leading zeros. APPROX_COUNT_DISTINCT depends only on the set of a group's tokens. Up to
// maxTokens it is their number, and beyond that the estimate of a HyperLogLog.
const (
	prefixBits   = 26
	rankBits     = 6
	maxRank      = 64 - prefixBits + 1
	registerBits = 13
	maxTokens    = 1024
)

// tokenize sets the token of each row.
func tokenize(tokens, arg *column.Vector) {
	for row := range tokens.Ints {
		// The table's hash is even only in its high bits, so it is mixed once more.
		hash := state.HashValue(arg, row)
		hash = state.Mix(hash, hash>>32)
		hash ^= hash >> 32
		rank := min(bits.LeadingZeros64(hash<<prefixBits)+1, maxRank)
		tokens.Ints[row] = int64(hash>>(64-prefixBits))<<rankBits | int64(rank)
	}
}

// registers has, for each start of a prefix, the greatest rank of its tokens.
type registers [1 << registerBits]byte

func (r *registers) add(token uint32) {
	i := token >> (prefixBits + rankBits - registerBits)
	r[i] = max(r[i], byte(token&(1<<rankBits-1)))
}

// estimate is Ertl's improved estimator, which needs no table of biases. Its correction for full
// registers is left out, as that matters only near 2^51 values.
func (r *registers) estimate() int64 {
	const m = float64(len(r))
	var counts [1 << rankBits]int
	for _, rank := range r {
		counts[rank]++
	}
	sum := 0.0
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + float64(counts[rank])) / 2
	}
	empty := float64(counts[0]) / m
	sigma := empty
	for factor := 1.0; empty > 0 && empty < 1; factor *= 2 {
		empty *= empty
		sigma += float64(empty * factor) // converted, as in interpolate
	}
	return max(int64(math.Round(m*m/(2*math.Ln2)/(sum+float64(m*sigma)))), maxTokens+1)
}
