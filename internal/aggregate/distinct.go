package aggregate

import "stsql/internal/column"

// distinct hands a value to the inner aggregate when its first copy comes, and takes it back when
// the last one goes.
type distinct struct {
	multiset
	inner   Accumulator
	changed *column.Vector
	groups  []int32
}

// newDistinct needs an inner function that Retracts.
func newDistinct(inner Function, arg column.Type) Function {
	return Function{Result: inner.Result, State: multisetState, Retracts: true, Collects: true, New: func() Accumulator {
		d := &distinct{inner: inner.New(), changed: column.NewVector(arg)}
		d.multiset = newMultiset(arg, d)
		return d
	}}
}

func (d *distinct) Grow(n int) {
	d.multiset.Grow(n)
	d.inner.Grow(n)
}

func (d *distinct) Reset() {
	d.multiset.Reset()
	d.inner.Reset()
}

func (d *distinct) Bytes() int { return d.multiset.Bytes() + d.inner.Bytes() }

func (d *distinct) flip(entries []int32, signs []int64) {
	d.groups = column.Resize(d.groups, len(entries))
	owners := d.owners()
	for i, id := range entries {
		d.groups[i] = int32(owners[id])
	}
	d.changed.Reset()
	d.changed.AppendRows(d.held(), entries)
	d.inner.Update(d.groups, d.changed, signs)
}

func (d *distinct) renumbered() {}

func (d *distinct) Finish(groups []int32, out *column.Vector) []column.Fault {
	return d.inner.Finish(groups, out)
}
