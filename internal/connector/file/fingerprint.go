package file

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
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
	digest
	// head is missing or cut short if the content has not been seen since the scan was resumed.
	head []byte
}

// digest is the part of a fingerprint that is saved.
type digest struct {
	Size     int64  `json:"size"`
	HeadSize int    `json:"head_size,omitempty"`
	HeadHash uint64 `json:"head,omitempty,string"`
	EndHash  uint64 `json:"end,omitempty,string"`
}

// takeFingerprint reads that of the first size bytes of a file.
func takeFingerprint(file io.ReaderAt, size int64) (p fingerprint, err error) {
	if p.Size = size; size == 0 {
		return p, nil
	}
	// A second read is needed only if the first line is long.
	for want := 2 * headAfterLine; len(p.head) < int(min(int64(want), size)); want = headSize(p.head) {
		p.head = make([]byte, min(int64(want), size))
		if _, err := file.ReadAt(p.head, 0); err != nil {
			return p, err
		}
	}
	p.head = slices.Clone(trimHead(p.head))
	p.HeadSize, p.HeadHash = len(p.head), xxh3.Hash(p.head)
	p.EndHash, err = hashRange(file, max(size-endSize, 0), size)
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
func (d digest) isIn(file io.ReaderAt) (bool, error) {
	if d.Size == 0 {
		return true, nil
	}
	hash, err := hashRange(file, 0, int64(d.HeadSize))
	same := err == nil && hash == d.HeadHash
	if same {
		hash, err = hashRange(file, max(d.Size-endSize, 0), d.Size)
		same = err == nil && hash == d.EndHash
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return same, err
}

func hashRange(file io.ReaderAt, from, to int64) (uint64, error) {
	got := newBuffer(int(to - from))
	defer got.release()
	_, err := file.ReadAt(got.data[:to-from], from)
	return xxh3.Hash(got.data[:to-from]), err
}

// startsLike reports whether the head and another agree as far as both go.
func (p fingerprint) startsLike(head []byte) bool {
	switch {
	case len(head) < p.HeadSize:
		return bytes.HasPrefix(p.head, head)
	case len(p.head) == p.HeadSize:
		return bytes.HasPrefix(head, p.head)
	}
	return xxh3.Hash(head[:p.HeadSize]) == p.HeadHash
}
