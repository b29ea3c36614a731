package stats

import (
	"math"
	"math/bits"
	"slices"
)

// Histogram summarises amounts that are not negative, in buckets a sixteenth of their size wide.
type Histogram struct {
	// Zeros counts the amounts that are 0. As most are, callers add to it themselves.
	Zeros   int64
	buckets []bucket
}

type bucket struct{ count, greatest int64 }

// Add counts an amount above 0.
func (h *Histogram) Add(amount int64) {
	const precision = 4
	shift := max(bits.Len64(uint64(amount))-precision-1, 0)
	i := shift<<precision + int(amount>>shift)
	if i >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]bucket, i+1-len(h.buckets))...)
	}
	b := &h.buckets[i]
	b.count, b.greatest = b.count+1, max(b.greatest, amount)
}

// Count returns the number of amounts.
func (h Histogram) Count() int64 {
	n := h.Zeros
	for _, b := range h.buckets {
		n += b.count
	}
	return n
}

// Quantile returns a counted amount that at least this share of all do not exceed.
func (h Histogram) Quantile(share float64) int64 {
	const roundingError = 1e-9
	missing := int64(math.Ceil(share*float64(h.Count())-roundingError)) - h.Zeros
	var amount int64
	for _, b := range h.buckets {
		if missing > 0 && b.count > 0 {
			amount, missing = b.greatest, missing-b.count
		}
	}
	return amount
}

// Clone returns a copy that later amounts leave alone.
func (h Histogram) Clone() Histogram { return Histogram{h.Zeros, slices.Clone(h.buckets)} }
