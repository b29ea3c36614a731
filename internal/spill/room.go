package spill

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// need estimates the memory that a visit to a bucket takes.
func (k *keyed) need(b *bucket) int { return b.held() + k.expanded(b.saved.bytes()+b.backlog.bytes()) }

func (k *keyed) expanded(bytes int) int { return int(float64(bytes) * k.expansion) }

// buffersFor estimates what an operator needs, and does not count, to take so many bytes in one step.
func buffersFor(taken int) int { return 2 * taken }

// weigh brings up to date the footprint of a bucket in memory, which has just taken some bytes.
func (k *keyed) weigh(b *bucket, taken int) {
	const mostForABatch = 1 << 19
	held := b.held()
	if b.footprint = max(b.footprint, held+min(held, mostForABatch)+buffersFor(taken)); k.isPinned(b) {
		k.indivisible = max(k.indivisible, held)
	}
}

// isPinned reports whether a bucket is one key that is larger than the whole limit. It would have
// to be loaded whole for every visit, so it stays in memory, outside the budget.
func (k *keyed) isPinned(b *bucket) bool {
	const negligible = 1 << 20
	return !b.canSplit() && b.held() > max(k.budget.limit, negligible)
}

// isOver reports whether extra more bytes would exceed the allowance. Buffers grow by doubling.
func (k *keyed) isOver(extra int) bool {
	used := 2*k.allBuffered + extra
	for _, b := range k.residents {
		if b.footprint <= k.budget.limit || !k.isPinned(b) {
			used += b.footprint
		}
	}
	return used > k.Allowance()
}

// limitBuffers writes all logs out if memory is short, unless their batches would be too small to be worth it.
func (k *keyed) limitBuffers(extra int) {
	if k.allBuffered <= k.Allowance()/8 || !k.isOver(extra) {
		return
	}
	for _, b := range k.buckets {
		b.saved.flush()
		b.backlog.flush()
	}
}

// makeRoom frees memory for extra more bytes, as far as it can without evicting spared.
func (k *keyed) makeRoom(extra int, spared *bucket) {
	k.limitBuffers(extra)
	for len(k.buckets) > 1 && k.isOver(extra) {
		i := slices.IndexFunc(k.residents, func(b *bucket) bool { return b != spared && !k.isPinned(b) })
		if i < 0 {
			return
		}
		b := k.residents[i]
		k.evict(b)
		b.saved.flush()
	}
}

// evict makes a bucket cold.
func (k *keyed) evict(b *bucket) {
	const fullBuffer, mostExpansion = 1 << 16, 8
	for i, input := range b.inner {
		input.Save(func(saved *column.Batch) {
			if saved.Rows > 0 {
				b.saved.add(i, saved, nil)
			}
			if b.saved.buffered >= fullBuffer {
				b.saved.flush()
			}
		})
	}
	if saved := b.saved.bytes(); saved >= fullBuffer {
		k.expansion = (k.expansion + min(max(float64(b.held())/float64(saved), 1), mostExpansion)) / 2
	}
	k.unload(b)
}

// reunite makes one bucket of all, none of which is behind.
func (k *keyed) reunite() {
	root := k.newRoot()
	for _, b := range k.buckets {
		k.evict(b)
		if !b.saved.isEmpty() {
			root.due = watermarks{min(root.due[0], b.due[0]), min(root.due[1], b.due[1])}
		}
		root.holdsAt = min(root.holdsAt, b.holdsAt)
		root.saved.takeOver(&b.saved)
	}
	k.setBuckets(root)
}

// newRoot returns an empty bucket for all keys. Rows are not hashed to get there, so they are taken to differ.
func (k *keyed) newRoot() *bucket {
	root := k.newBucket(&bucket{at: k.now, due: both(operator.End), holdsAt: operator.End, currentAt: k.received}, 0, 0)
	if len(k.Keys[0]) > 0 {
		root.ones, root.zeros = ^uint64(0), ^uint64(0)
	}
	return root
}
