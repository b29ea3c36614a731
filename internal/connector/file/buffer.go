package file

import "sync"

const (
	// firstBlockSize is small because the engine peeks at the first rows of many files.
	firstBlockSize = 16 << 10
	blockSize      = 256 << 10
	maxRecordSize  = 64 << 20
)

// buffer is the memory of a block. It has a spare byte, for the line feed that an input may lack.
type buffer struct {
	data []byte
	// room is the size that it was made for. Decoding may have given it more capacity since.
	room int
}

var smallBuffers, largeBuffers sync.Pool

// newBuffer returns an empty buffer with room for size bytes.
func newBuffer(size int) *buffer {
	pool, room := poolFor(size)
	if pool != nil {
		if b, ok := pool.Get().(*buffer); ok {
			return b
		}
	}
	return &buffer{make([]byte, 0, room+1), room}
}

func poolFor(size int) (pool *sync.Pool, room int) {
	switch {
	case size <= firstBlockSize:
		return &smallBuffers, firstBlockSize
	case size <= blockSize:
		return &largeBuffers, blockSize
	}
	return nil, size
}

// release gives b, which may be nil, back to its pool.
func (b *buffer) release() {
	if b == nil {
		return
	}
	if pool, _ := poolFor(b.room); pool != nil {
		b.data = b.data[:0]
		pool.Put(b)
	}
}
