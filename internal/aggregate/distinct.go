package aggregate

import (
	"encoding/binary"

	"stsql/internal/column"
	"stsql/internal/state"
)

// distinct counts how often each group has each value. It hands a value to the inner aggregate when
// the first copy comes, and takes it back when the last one goes.
//
// A group's partial result is its values, each as a varint count and then its binary form.
type distinct struct {
	inner   Accumulator
	seen    *state.KeyTable // keys are (group, value)
	entries []entry         // one for each key of seen
	newest  []int32         // each group's newest entry, plus one

	groupKeys, values, changed *column.Vector
	counts, changedSigns       []int64
	changedRows, changedGroups []int32
}

type entry struct {
	count int64
	older int32 // the group's previous entry, plus one
}

func newDistinct(inner Function, arg column.Type) Function {
	return Function{inner.Result, []column.Type{column.Bytes}, inner.Retracts, func() Accumulator {
		return &distinct{
			inner:     inner.New(),
			seen:      state.NewKeyTable([]column.Type{column.Int, arg}),
			groupKeys: column.NewVector(column.Int),
			values:    column.NewVector(arg),
			changed:   column.NewVector(arg),
		}
	}}
}

func (d *distinct) Grow(n int) {
	d.newest = column.Extend(d.newest, n)
	d.inner.Grow(n)
}

func (d *distinct) Reset() {
	d.seen.Reset()
	d.entries, d.newest = d.entries[:0], d.newest[:0]
	d.inner.Reset()
}

func (d *distinct) Update(groups []int32, arg *column.Vector, weights []int64) {
	d.groupKeys.Resize(len(groups))
	for row, g := range groups {
		d.groupKeys.Ints[row] = int64(g)
	}
	d.add(arg, weights)
}

// add changes the counts of values, whose groups are in groupKeys.
func (d *distinct) add(values *column.Vector, counts []int64) {
	known := len(d.entries)
	ids := d.seen.Insert([]*column.Vector{d.groupKeys, values}, values.Len())
	d.entries = column.Extend(d.entries, d.seen.Len())
	for id, owners := known, d.seen.Keys.Columns[0].Ints; id < len(owners); id++ {
		d.entries[id].older, d.newest[owners[id]] = d.newest[owners[id]], int32(id+1)
	}
	rows, groups, signs := d.changedRows[:0], d.changedGroups[:0], d.changedSigns[:0]
	for row, id := range ids {
		before := d.entries[id].count
		after := before + weight(counts, row)
		d.entries[id].count = after
		if (before == 0) != (after == 0) {
			rows, groups = append(rows, int32(row)), append(groups, int32(d.groupKeys.Ints[row]))
			signs = append(signs, min(after, 1)-min(before, 1))
		}
	}
	d.changed.Reset()
	d.changed.AppendRows(values, rows)
	d.inner.Update(groups, d.changed, signs)
	d.changedRows, d.changedGroups, d.changedSigns = rows, groups, signs
}

func (d *distinct) Export(groups []int32, state []*column.Vector) {
	out, values := state[0], d.seen.Keys.Columns[1]
	for _, g := range groups {
		for next := d.newest[g]; next != 0; next = d.entries[next-1].older {
			if id := int(next - 1); d.entries[id].count != 0 && !values.IsNull(id) {
				out.Bytes = values.AppendBinary(binary.AppendVarint(out.Bytes, d.entries[id].count), id)
			}
		}
		out.EndText()
	}
}

func (d *distinct) Merge(groups []int32, state []*column.Vector, sign int64) {
	const valuesAtOnce = 2048
	flush := func() {
		d.add(d.values, d.counts)
		d.groupKeys.Reset()
		d.values.Reset()
		d.counts = d.counts[:0]
	}
	d.groupKeys.Reset()
	for row, g := range groups {
		for partial := state[0].Text(row); len(partial) > 0; {
			count, size := binary.Varint(partial)
			partial = d.values.ReadBinary(partial[size:])
			d.groupKeys.Ints, d.counts = append(d.groupKeys.Ints, int64(g)), append(d.counts, sign*count)
			if len(d.counts) == valuesAtOnce {
				flush()
			}
		}
	}
	flush()
}

func (d *distinct) Finish(groups []int32, out *column.Vector) []column.Fault {
	return d.inner.Finish(groups, out)
}
