package spill

import (
	"math/bits"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// mustSplit reports whether a bucket has outgrown its share. Of several, each leaves room for others.
func (k *keyed) mustSplit(b *bucket) bool {
	share := k.Allowance() / 2
	if len(k.buckets) == 1 {
		share = k.Allowance() * 3 / 4
	}
	return b.canSplit() && k.need(b) > share
}

// split shares a bucket out among new cold ones, with room to grow. It needs no operator, since
// saved rows start with the same columns as the input.
func (k *keyed) split(parent *bucket) error {
	const mostBits = 6
	more := min(bits.Len(uint(k.need(parent)/max(k.Allowance()/8, 1))), mostBits, maxDepth-parent.depth)
	children := make([]*bucket, 1<<more)
	for i := range children {
		children[i] = k.newBucket(parent, parent.depth+more, parent.bits|i<<parent.depth)
		if parent.holdsAt != operator.End {
			children[i].holdsAt = operator.Start // any of them may have the row that waits
		}
	}
	// The parent leaves the list first, so that its logs are not flushed while they are read.
	k.setBuckets(append(slices.DeleteFunc(k.buckets, func(b *bucket) bool { return b == parent }), children...)...)
	k.allBuffered -= parent.saved.buffered + parent.backlog.buffered
	parent.saved.buffered, parent.backlog.buffered = 0, 0
	defer parent.backlog.clear()
	defer parent.saved.clear()
	err := parent.eachSaved(allInputs, func(input int, saved *column.Batch) {
		k.route(input, saved, children, parent.depth, func(to *bucket, rows []int32) { to.saved.add(input, saved, rows) })
		k.limitBuffers(0)
	})
	if k.unload(parent); err != nil {
		return err
	}
	return parent.backlog.each(allInputs, func(input int, b *column.Batch) error {
		k.route(input, b, children, parent.depth, func(to *bucket, rows []int32) { to.backlog.add(input, b, rows) })
		k.limitBuffers(0)
		return k.Err()
	})
}

// newBucket returns an empty cold bucket that has come as far as like.
func (k *keyed) newBucket(like *bucket, depth, ending int) *bucket {
	return &bucket{
		depth: depth, bits: ending, at: like.at, due: like.due, holdsAt: like.holdsAt, currentAt: like.currentAt,
		saved: log{logs: &k.logs, pile: k.NewPile()}, backlog: log{logs: &k.logs, pile: k.NewPile()},
	}
}

func (k *keyed) setBuckets(buckets ...*bucket) {
	depth := 0
	for _, b := range buckets {
		depth = max(depth, b.depth)
	}
	k.buckets, k.directory = buckets, column.Resize(k.directory, 1<<depth)
	if depth == 0 {
		k.directory = []*bucket{nil} // the old entries would keep their buckets alive
	}
	for _, b := range buckets {
		for i := b.bits; i < len(k.directory); i += 1 << b.depth {
			k.directory[i] = b
		}
	}
}

// route calls give with the rows of b for each bucket that gets some; nil is all. Table has the
// buckets by the bits of a hash that come after the first skipped.
func (k *keyed) route(input int, b *column.Batch, table []*bucket, skipped int, give func(to *bucket, rows []int32)) {
	if len(table) == 1 {
		give(table[0], nil)
		return
	}
	k.keys = column.Pick(k.keys, b.Columns, k.Keys[input])
	k.hashes = state.Hash(k.hashes, k.keys, b.Rows)
	touched, mask := k.touched[:0], uint64(len(table)-1)
	for row, hash := range k.hashes {
		to := table[hash>>skipped&mask]
		if len(to.selection) == 0 {
			touched = append(touched, to)
		}
		to.selection, to.ones, to.zeros = append(to.selection, int32(row)), to.ones|hash, to.zeros|^hash
	}
	for _, to := range touched {
		give(to, to.selection)
		to.selection = to.selection[:0]
	}
	k.touched = touched
}
