package source

import "sync"

// Cores leaves to decoding the cores that a step's operators are not using. So decoding ahead
// fills the gaps in a step, as when one partition has finished a stage and another has not.
type Cores struct {
	mu    sync.Mutex
	freed sync.Cond
	total int
	free  int // negative while operators have claimed cores on which blocks are still being decoded
}

// NewCores returns n free cores.
func NewCores(n int) *Cores {
	c := &Cores{total: n, free: n}
	c.freed.L = &c.mu
	return c
}

// Claim takes a core for an operator, without waiting.
func (c *Cores) Claim() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.free--
}

// await takes a core once one is free.
func (c *Cores) await() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.free <= 0 {
		c.freed.Wait()
	}
	c.free--
}

// Release gives a core back.
func (c *Cores) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.free++; c.free > 0 {
		c.freed.Signal()
	}
}
