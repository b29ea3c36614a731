//go:build !amd64 || purego

package simd

var hasAVX2 = false

// These are never called.
var (
	markTextEndsAVX2                 func(marks []byte, text *byte)
	countAVX2                        func(data []byte, a, b, c, d byte) int
	findAVX2                         func(positions []int32, data []byte, start int, a, b byte) int
	passStringsAVX2, passNumbersAVX2 kernel
)
