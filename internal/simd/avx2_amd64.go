//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// countAVX2 needs at least 32 bytes.
//
//go:noescape
func countAVX2(data []byte, a, b, c, d byte) int

// markTextEndsAVX2 fills marks, whose length is a positive multiple of 4.
//
//go:noescape
func markTextEndsAVX2(marks []byte, text *byte)

// findAVX2 needs a multiple of 64 bytes from start on.
//
//go:noescape
func findAVX2(positions []int32, data []byte, start int, a, b byte) int

//go:noescape
func passStringsAVX2(data []byte, cursors []Cursor, spans []Span, left []int32, gap [vectorSize]byte, gapSize int) int

//go:noescape
func passNumbersAVX2(data []byte, cursors []Cursor, spans []Span, left []int32, gap [vectorSize]byte, gapSize int) int
