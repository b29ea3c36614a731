package record

import (
	"bytes"
	"testing"
)

func TestCutLines(t *testing.T) {
	for _, length := range []int{1, 100, 2048, 5000} {
		line := append(bytes.Repeat([]byte{'x'}, length-1), '\n')
		data := append(bytes.Repeat(line, 50), "unfinished"...)
		for limit := 1; limit < 53; limit++ {
			if size, lines := CutLines(data, limit); lines != min(limit, 50) || size != lines*length {
				t.Errorf("lines of %d bytes, at most %d: got %d lines in %d bytes", length, limit, lines, size)
			}
		}
	}
}

func BenchmarkCutLines(b *testing.B) {
	data := bytes.Repeat(append(bytes.Repeat([]byte{'x'}, 127), '\n'), 2048)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		CutLines(data, 2000)
	}
}
