package spill

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// endStep visits some buckets, and passes on the watermark that all have reached.
func (k *keyed) endStep() error {
	if k.Waits == nil || !k.Waits() {
		if err := k.work(); err != nil {
			return err
		}
	}
	least, wanted := k.now, 0
	k.deferred = false
	for _, b := range k.buckets {
		least[0] = min(least[0], b.holdsAt)
		if wanted += k.need(b); !b.isBehind(k.now) {
			b.at, b.currentAt = k.now, k.received
			continue
		}
		k.deferred, least = true, watermarks{min(least[0], b.at[0]), min(least[1], b.at[1])}
	}
	wanted += k.expanded(k.received - k.settled) // the next step may bring as much
	k.settled = k.received
	if k.Want(wanted); !k.deferred && len(k.buckets) > 1 && wanted < k.Allowance()/4 {
		k.reunite()
	}
	if err := k.Tidy(); err != nil {
		return err
	}
	return advanceAll(k.pilot, least)
}

// work visits the buckets that are in memory, and as many others as bound the step's output.
func (k *keyed) work() error {
	for _, b := range slices.Clone(k.residents) {
		if b.inner == nil {
			continue // it has made room for another
		}
		if err := k.visit(b); err != nil {
			return err
		}
	}
	quota := k.Allowance() / 4
	for tried := 0; tried < len(k.buckets) && quota >= 0; tried++ {
		k.turn = (k.turn + 1) % len(k.buckets)
		b := k.buckets[k.turn]
		if !b.isBehind(k.now) && !b.isUnseen() || !k.isWorthLoading(b) {
			continue
		}
		if !k.mustSplit(b) {
			quota -= k.need(b)
		}
		if err := k.visit(b); err != nil {
			return err
		}
	}
	k.makeRoom(0, nil)
	return k.Err()
}

// isWorthLoading reports whether a bucket is needed now, or input has paid for its
// visit: its own or, so that it does not hold the watermark for ever, that of the others.
func (k *keyed) isWorthLoading(b *bucket) bool {
	return k.budget.hurried || k.hasEnded() || len(k.buckets) == 1 ||
		b.backlog.bytes() >= b.saved.bytes() || k.received-b.currentAt >= 2*len(k.buckets)*b.saved.bytes()
}

func (k *keyed) hasEnded() bool { return slices.Min(k.now[:len(k.Keys)]) == operator.End }

// visit brings a bucket up to date or, if it would not fit in memory, splits it.
func (k *keyed) visit(b *bucket) error {
	if k.context.Cancelled != nil && k.context.Cancelled() != nil {
		return k.context.Cancelled()
	}
	if k.mustSplit(b) {
		return k.split(b)
	}
	taken := b.backlog.bytes()
	k.makeRoom(max(k.need(b)+buffersFor(taken)-b.footprint, 0), b)
	if b.inner == nil {
		if err := k.load(b); err != nil {
			return err
		}
	}
	if err := b.backlog.each(allInputs, func(input int, rows *column.Batch) error { return b.inner[input].Push(rows) }); err != nil {
		return err
	}
	b.backlog.clear()
	k.weigh(b, taken)
	if err := b.advance(k.now); err != nil {
		return err
	}
	if k.weigh(b, taken); k.hasEnded() {
		k.unload(b)
	}
	return nil
}

// load gives a cold bucket an operator again.
func (k *keyed) load(b *bucket) error {
	b.inner, k.residents = k.newInner(), append(k.residents, b)
	k.outlet.muted = true // what an empty operator emits was emitted when the first one was new
	err := advanceAll(b.inner, b.at)
	if k.outlet.muted = false; err != nil {
		return err
	}
	defer b.saved.clear()
	return b.saved.each(allInputs, func(input int, saved *column.Batch) error {
		b.inner[input].Restore(saved)
		return nil
	})
}

// unload drops a bucket's operator.
func (k *keyed) unload(b *bucket) {
	b.inner, b.footprint = nil, 0
	k.residents = slices.DeleteFunc(k.residents, func(other *bucket) bool { return other == b })
}
