package client

import (
	"bufio"
	"encoding/binary"
	"io"
	"iter"
)

// answerReader reads an answer as it arrives. After an error it gives zeros.
type answerReader struct {
	in   *bufio.Reader
	left int
	// isFlexible says that lengths are varints, and that each structure ends with tagged fields.
	isFlexible bool
	err        error
	scratch    [8]byte
}

// has reports whether size more bytes belong to the answer.
func (r *answerReader) has(size int) bool {
	if r.err == nil && (size < 0 || size > r.left) {
		r.err = errNotKafka
	}
	return r.err == nil
}

func (r *answerReader) fill(into []byte) []byte {
	if r.has(len(into)) {
		r.left -= len(into)
		_, r.err = io.ReadFull(r.in, into)
	}
	if r.err != nil {
		clear(into)
	}
	return into
}

func (r *answerReader) skip(size int) {
	if r.has(size) {
		r.left -= size
		_, r.err = r.in.Discard(size)
	}
}

func (r *answerReader) int16() int16 { return int16(binary.BigEndian.Uint16(r.fill(r.scratch[:2]))) }
func (r *answerReader) int32() int32 { return int32(binary.BigEndian.Uint32(r.fill(r.scratch[:4]))) }
func (r *answerReader) int64() int64 { return int64(binary.BigEndian.Uint64(r.fill(r.scratch[:8]))) }

// ReadByte implements io.ByteReader.
func (r *answerReader) ReadByte() (byte, error) {
	b := r.fill(r.scratch[:1])[0]
	return b, r.err
}

func (r *answerReader) uvarint() int {
	n, err := binary.ReadUvarint(r)
	if r.err == nil && (err != nil || n > maxAnswer) {
		r.err = errNotKafka
	}
	if r.err != nil {
		return 0
	}
	return int(n)
}

// length reads the number of elements or bytes that follow, which is 0 for null.
func (r *answerReader) length() (n int) {
	if r.isFlexible {
		n = r.uvarint() - 1
	} else {
		n = int(r.int32())
	}
	if n < 0 || !r.has(n) {
		return 0
	}
	return n
}

func (r *answerReader) skipString() {
	if r.isFlexible {
		r.skip(r.length())
	} else {
		r.skip(int(r.int16()))
	}
}

// tags gives the number of each tagged field, and then skips what has not been read of it.
func (r *answerReader) tags() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !r.isFlexible {
			return
		}
		for n := r.uvarint(); n > 0 && r.err == nil; n-- {
			tag, size := r.uvarint(), r.uvarint()
			after := r.left - size
			if !yield(tag) {
				return
			}
			r.skip(r.left - after)
		}
	}
}

func (r *answerReader) skipTags() {
	for range r.tags() {
		continue
	}
}
