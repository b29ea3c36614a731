package record

import (
	"bytes"

	"stsql/internal/simd"
)

// stripSize is how much text a decoder goes over again and again: little enough to stay in the processor's nearest cache.
const stripSize = 16 << 10

// FindInStrip appends the positions of the separators and the line feeds in the next strip of data: a few whole lines
// from start on, at least one. Data ends with a line feed.
func FindInStrip(positions []int32, data []byte, start int, separator byte) []int32 {
	end := min(start+stripSize, len(data))
	if last := bytes.LastIndexByte(data[start:end], '\n'); last >= 0 {
		end = start + last + 1
	} else if end += bytes.IndexByte(data[end:], '\n') + 1; separator == '\n' {
		return append(positions, int32(end-1))
	}
	// The room that a search needs is in proportion to its text, and one line can be long.
	for ; start < end; start += stripSize {
		positions = simd.Find(positions, data[:min(start+stripSize, end)], start, separator, '\n')
	}
	return positions
}
