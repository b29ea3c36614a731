package file

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	// A fingerprint's head goes on after the first line, since files often share a header.
	headAfterLine = 1 << 10
	maxHead       = 64 << 10
	endSize       = 256
)

// fingerprint recognises the content of a file that only grows, by its first and last bytes.
// A file's identity is not enough for that: it survives truncation, and is used again after deletion.
type fingerprint struct {
	size      int64
	head, end []byte
}

// takeFingerprint reads that of the first size bytes of a file.
func takeFingerprint(file io.ReaderAt, size int64) (fingerprint, error) {
	p := fingerprint{size: size, end: make([]byte, min(size, endSize))}
	// A second read is needed only if the first line is long.
	for want := 2 * headAfterLine; len(p.head) < int(min(int64(want), size)); want = headSize(p.head) {
		p.head = make([]byte, min(int64(want), size))
		if _, err := file.ReadAt(p.head, 0); err != nil {
			return p, err
		}
	}
	p.head = slices.Clone(trimHead(p.head))
	_, err := file.ReadAt(p.end, size-int64(len(p.end)))
	return p, err
}

// headSize returns how long the head of a file that starts with data can get.
func headSize(data []byte) int {
	if lineEnd := bytes.IndexByte(data, '\n'); lineEnd >= 0 {
		return min(lineEnd+headAfterLine, maxHead)
	}
	return maxHead
}

func trimHead(data []byte) []byte { return data[:min(len(data), headSize(data))] }

// isIn reports whether a file still starts with the content.
func (p fingerprint) isIn(file io.ReaderAt) (bool, error) {
	if same, err := hasAt(file, 0, p.head); !same {
		return false, err
	}
	return hasAt(file, p.size-int64(len(p.end)), p.end)
}

func hasAt(file io.ReaderAt, offset int64, want []byte) (bool, error) {
	got := newBuffer(len(want))
	defer got.release()
	_, err := file.ReadAt(got.data[:len(want)], offset)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil && bytes.Equal(got.data[:len(want)], want), err
}

// startsLike reports whether the head and another agree as far as both go.
func (p fingerprint) startsLike(head []byte) bool {
	return bytes.HasPrefix(head, p.head) || bytes.HasPrefix(p.head, head)
}
