//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// countAVX2 needs at least 32 bytes.
//
//go:noescape
func countAVX2(data []byte, a, b, c, d byte) int

// textEndAVX2 looks at 32 bytes, and returns that number if the text goes on.
//
//go:noescape
func textEndAVX2(text *byte) int

// findAVX2 needs a multiple of 64 bytes from start on.
//
//go:noescape
func findAVX2(positions []int32, data []byte, start int, a, b byte) int

//go:noescape
func passStringsAVX2(data []byte, cursors []Cursor, spans []Span, left []int32, gap [vectorSize]byte, gapSize int) int

//go:noescape
func passNumbersAVX2(data []byte, cursors []Cursor, spans []Span, left []int32, gap [vectorSize]byte, gapSize int) int
