package stats

import (
	"encoding/json"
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
func (h *Histogram) Add(amount int64) { h.add(amount, 1) }

func (h *Histogram) add(amount, count int64) {
	const precision = 4
	shift := max(bits.Len64(uint64(amount))-precision-1, 0)
	i := shift<<precision + int(amount>>shift)
	if i >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]bucket, i+1-len(h.buckets))...)
	}
	b := &h.buckets[i]
	b.count, b.greatest = b.count+count, max(b.greatest, amount)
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

// MarshalJSON writes pairs of an amount and how many are counted in its bucket.
func (h Histogram) MarshalJSON() ([]byte, error) {
	pairs := [][2]int64{{0, h.Zeros}}
	for _, b := range h.buckets {
		if b.count > 0 {
			pairs = append(pairs, [2]int64{b.greatest, b.count})
		}
	}
	return json.Marshal(pairs)
}

// UnmarshalJSON reads what MarshalJSON has written.
func (h *Histogram) UnmarshalJSON(data []byte) error {
	var pairs [][2]int64
	err := json.Unmarshal(data, &pairs)
	for _, pair := range pairs {
		if amount, count := pair[0], pair[1]; amount > 0 {
			h.add(amount, count)
		} else {
			h.Zeros += count
		}
	}
	return err
}
