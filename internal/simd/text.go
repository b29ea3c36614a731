package simd

import (
	"math/bits"
	"slices"
)

// TextEnds finds where plain text in JSON strings ends: at quotes, backslashes and control characters.
// It looks them up in a stretch of text that has been marked, and searches for them elsewhere. The zero value has no marks.
type TextEnds struct {
	start int
	// marks has a bit for each byte from start on.
	marks []byte
}

// Mark replaces the marks with those of data[start:end]. They hold until data changes.
func (t *TextEnds) Mark(data []byte, start, end int) {
	const blockSize = 2 * vectorSize
	// A look-up loads a word of marks, so it needs those of a further block.
	size := min(end-start+2*blockSize, len(data)-start) &^ (blockSize - 1)
	if t.start, t.marks = start, t.marks[:0]; hasAVX2 && size > 0 {
		t.marks = slices.Grow(t.marks, size/8)[:size/8]
		markTextEndsAVX2(t.marks, &data[start])
	}
}

// Forget drops the marks.
func (t *TextEnds) Forget() { t.marks = t.marks[:0] }

// Next returns the position of the first end from i on. There must be one.
func (t *TextEnds) Next(data []byte, i int) int {
	const sureBits = 56 // of a word that has been shifted
	for at := i - t.start; at >= 0 && at/8+WordSize <= len(t.marks); at += sureBits {
		if found := uint64(Load(t.marks, at/8)) >> (at & 7); found != 0 {
			return i + bits.TrailingZeros64(found)
		}
		i += sureBits
	}
	return textEndPortable(data, i)
}

func textEndPortable(data []byte, i int) int {
	for ; i+WordSize <= len(data); i += WordSize {
		if marks := Load(data, i).TextEnds(); marks != 0 {
			return i + marks.First()
		}
	}
	for data[i] >= ' ' && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}
