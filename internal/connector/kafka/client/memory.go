package client

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// Memory holds fetched batches. It is used again once all who have held it have released it, which
// saves most of the garbage collector's work. It is no mistake never to release it.
type Memory struct {
	data    []byte
	holders atomic.Int32
}

// pools has memory by the power of two that is its capacity. What is larger is not kept.
var pools [23]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(max(size, 1) - 1)) }

func newMemory(size int) *Memory {
	class := sizeClass(size)
	if class >= len(pools) {
		return &Memory{data: make([]byte, size)}
	}
	m, ok := pools[class].Get().(*Memory)
	if !ok {
		m = &Memory{data: make([]byte, 1<<class)}
	}
	m.data = m.data[:size]
	return m
}

// Hold adds n holders. It is called once, before any of them can release m.
func (m *Memory) Hold(n int) { m.holders.Store(int32(n)) }

// Release ends one hold.
func (m *Memory) Release() {
	if class := sizeClass(cap(m.data)); m.holders.Add(-1) == 0 && class < len(pools) {
		pools[class].Put(m)
	}
}
