package simd

import "math/bits"

// Count returns how many bytes of data are one of a set.
func Count(data []byte, set [4]byte) int {
	if hasAVX2 && len(data) >= vectorSize {
		return countAVX2(data, set[0], set[1], set[2], set[3])
	}
	return countPortable(data, set)
}

func countPortable(data []byte, set [4]byte) (n int) {
	for a, b, c, d := Repeat(set[0]), Repeat(set[1]), Repeat(set[2]), Repeat(set[3]); len(data) >= WordSize; data = data[WordSize:] {
		w := Load(data, 0)
		n += bits.OnesCount64(uint64(w.EachEqual(a) | w.EachEqual(b) | w.EachEqual(c) | w.EachEqual(d)))
	}
	for _, c := range data {
		if c == set[0] || c == set[1] || c == set[2] || c == set[3] {
			n++
		}
	}
	return n
}
