//go:build !amd64 || purego

package simd

var hasAVX2 = false

// These are never called.
var (
	findAVX2                         func(positions []int32, data []byte, start int, a, b byte) int
	passStringsAVX2, passNumbersAVX2 kernel
)
