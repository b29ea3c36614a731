package source

import "sync"

// freeList keeps values for reuse. Unlike a sync.Pool it survives garbage collections, which
// keeps memory flat.
type freeList[T any] struct {
	mu   sync.Mutex
	free []*T
}

func (f *freeList[T]) get() *T {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.free) == 0 {
		return new(T)
	}
	value := f.free[len(f.free)-1]
	f.free = f.free[:len(f.free)-1]
	return value
}

func (f *freeList[T]) put(value *T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.free = append(f.free, value)
}

func (f *freeList[T]) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.free = nil
}
