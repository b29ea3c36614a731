package simd

import "slices"

// Find appends the position in data of each byte from start on that is a or b.
func Find(positions []int32, data []byte, start int, a, b byte) []int32 {
	const (
		stride  = 2 * vectorSize
		surplus = 4 // positions are written in fours, wanted or not
	)
	if whole := (len(data) - start) / stride * stride; hasAVX2 && whole > 0 {
		known := len(positions)
		positions = slices.Grow(positions, whole+surplus)
		found := findAVX2(positions[known:known+whole+surplus], data[:start+whole], start, a, b)
		positions, start = positions[:known+found], start+whole
	}
	return findPortable(positions, data, start, a, b)
}

func findPortable(positions []int32, data []byte, i int, a, b byte) []int32 {
	for as, bs := Repeat(a), Repeat(b); i+WordSize <= len(data); i += WordSize {
		w := Load(data, i)
		for marks := w.EachEqual(as) | w.EachEqual(bs); marks != 0; marks &= marks - 1 {
			positions = append(positions, int32(i+marks.First()))
		}
	}
	for ; i < len(data); i++ {
		if data[i] == a || data[i] == b {
			positions = append(positions, int32(i))
		}
	}
	return positions
}
