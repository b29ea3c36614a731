package spill

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// watermarks has one for each input.
type watermarks [maxInputs]int64

func both(watermark int64) watermarks { return watermarks{watermark, watermark} }

// bucket is the keys whose hashes end in the same bits. Its state is in an operator of its own or,
// while it is cold, in the rows that this has saved.
type bucket struct {
	depth int // how many bits
	bits  int
	// ones and zeros have the bits that are 1, and those that are 0, in some hash that has come.
	ones, zeros uint64

	inner []operator.Stateful // nil while the bucket is cold
	// footprint is the most that inner has held, since operators keep their capacity.
	footprint int
	saved     log
	backlog   log
	// at is how far the state has been advanced, and due from where on that would have an effect.
	at, due watermarks
	// holdsAt is that of an operator.Delayer, or else End. It is Start from a restore or a split until the next visit.
	holdsAt int64
	// currentAt is how many bytes the operator had received when the bucket was last not behind.
	currentAt int

	selection []int32
}

// maxDepth bounds the number of buckets. They use the low bits of a hash, as partitions and hash tables do not.
const maxDepth = 14

func (b *bucket) canSplit() bool { return (b.ones&b.zeros&(1<<maxDepth-1))>>b.depth != 0 }

// isBehind reports whether a visit would have anything to do.
func (b *bucket) isBehind(now watermarks) bool {
	if !b.backlog.isEmpty() || b.holdsAt == operator.Start {
		return true
	}
	// An operator with no keys may have a result even with no state.
	if b.inner == nil && b.saved.isEmpty() && b.depth > 0 {
		return false
	}
	for input, watermark := range now {
		if watermark > b.at[input] && watermark >= b.due[input] {
			return true
		}
	}
	return false
}

// isUnseen reports whether a bucket has been restored and not loaded since, so that it cannot tell when it is due.
func (b *bucket) isUnseen() bool { return b.due == both(operator.Start) && !b.saved.isEmpty() }

// held returns the bytes in inner.
func (b *bucket) held() (bytes int) {
	for _, input := range b.inner {
		bytes += input.(operator.Holder).Size().Bytes
	}
	return bytes
}

// advance takes inner to some watermarks.
func (b *bucket) advance(to watermarks) error {
	if err := advanceAll(b.inner, to); err != nil {
		return err
	}
	b.at = to
	if delayer, ok := b.inner[0].(operator.Delayer); ok {
		b.holdsAt = delayer.HoldsAt()
	}
	for i, input := range b.inner {
		b.due[i] = input.(operator.Holder).Due()
		if counter, ok := input.(operator.LateCounter); ok {
			b.due[i] = min(b.due[i], counter.LateDue())
		}
	}
	return nil
}

func advanceAll(inputs []operator.Stateful, to watermarks) error {
	for i, input := range inputs {
		if err := input.Advance(to[i]); err != nil {
			return err
		}
	}
	return nil
}

// eachSaved lends the state of an input, or of allInputs, to visit.
func (b *bucket) eachSaved(input int, visit func(input int, saved *column.Batch)) error {
	for i, inner := range b.inner {
		if input == allInputs || input == i {
			inner.Save(func(saved *column.Batch) {
				if saved.Rows > 0 {
					visit(i, saved)
				}
			})
		}
	}
	return b.saved.each(input, func(i int, saved *column.Batch) error {
		visit(i, saved)
		return nil
	})
}
