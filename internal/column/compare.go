package column

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// OrderFloat maps a float to an integer with SQL's order: the zeros are equal, and NaN equals
// itself and is above all else.
func OrderFloat(f float64) int64 {
	if f != f {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f))
	if bits < 0 {
		return math.MinInt64 - bits
	}
	return bits
}

// Compare orders row i of a and row j of b, which have one type and are not NULL.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch a.Type.Layout() {
	case Floats:
		return cmp.Compare(OrderFloat(a.Floats[i]), OrderFloat(b.Floats[j]))
	case Wides:
		return a.Wides[i].Compare(b.Wides[j])
	case Texts:
		return bytes.Compare(a.Text(i), b.Text(j))
	}
	return cmp.Compare(a.Ints[i], b.Ints[j])
}

// Same reports whether two rows hold the same value or are both NULL.
func Same(a *Vector, i int, b *Vector, j int) bool {
	if a.IsNull(i) || b.IsNull(j) {
		return a.IsNull(i) == b.IsNull(j)
	}
	return Compare(a, i, b, j) == 0
}

// SameRow is Same for all the columns of a.
func SameRow(a *Batch, i int, b *Batch, j int) bool {
	for c, v := range a.Columns {
		if !Same(v, i, b.Columns[c], j) {
			return false
		}
	}
	return true
}

// MarkDifferent sets different[k] unless row aRows[k] of a is the Same as row bRows[k] of b.
func MarkDifferent(different []bool, a *Vector, aRows []int32, b *Vector, bRows []int32) {
	noNulls := len(a.Nulls)+len(b.Nulls) == 0
	switch layout := a.Type.Layout(); {
	case noNulls && layout == Ints:
		as, bs, bRows := a.Ints, b.Ints, bRows[:len(aRows)]
		for k, i := range aRows {
			if as[i] != bs[bRows[k]] {
				different[k] = true
			}
		}
	case noNulls && layout == Texts:
		for k, i := range aRows {
			if !bytes.Equal(a.Text(int(i)), b.Text(int(bRows[k]))) {
				different[k] = true
			}
		}
	default:
		for k, i := range aRows {
			if !Same(a, int(i), b, int(bRows[k])) {
				different[k] = true
			}
		}
	}
}

// OrderPrefix returns a number whose order agrees with that of the non-NULL rows wherever two
// numbers differ. Sorting compares these first.
func (v *Vector) OrderPrefix(row int) uint64 {
	switch v.Type.Layout() {
	case Floats:
		return uint64(OrderFloat(v.Floats[row])) ^ signBit
	case Wides:
		n, fits := v.Wides[row].Int64()
		if !fits {
			n = math.MaxInt64 ^ v.Wides[row].Hi>>63
		}
		return uint64(n) ^ signBit
	case Texts:
		return TextPrefix(v.Text(row))
	}
	return uint64(v.Ints[row]) ^ signBit
}

// TextPrefix is the OrderPrefix of a text: its first eight bytes, or zeros in their place.
func TextPrefix(text []byte) uint64 {
	if cap(text) >= 8 {
		return binary.BigEndian.Uint64(text[:8]) &^ (math.MaxUint64 >> (8 * min(len(text), 8)))
	}
	var head [8]byte
	copy(head[:], text)
	return binary.BigEndian.Uint64(head[:])
}
