package aggregate

import (
	"encoding/binary"

	"stsql/internal/column"
	"stsql/internal/state"
)

// multiset counts how often each group has each value. It is all of an Accumulator but Finish.
//
// A group's partial result is its values, each as a varint count and then its binary form.
// A count may be negative.
type multiset struct {
	seen    *state.KeyTable // keys are (group, value)
	entries []entry         // one for each key of seen
	newest  []int32         // each group's newest entry, plus one
	live    int             // entries whose count is not 0
	watcher watcher

	groupKeys, values     *column.Vector
	counts, signs         []int64
	flipped, rows, groups []int32
	// touched has the entries that the latest add was given.
	touched []int32
}

var multisetState = []column.Type{column.Bytes}

type entry struct {
	count int64
	older int32 // the group's previous entry, plus one
}

// watcher follows which values a multiset has, that is, which counts are positive.
type watcher interface {
	// flip is told the entries that have come, with a sign of 1, or gone, with -1.
	flip(entries []int32, signs []int64)
	// renumbered is told that the entries have new numbers.
	renumbered()
}

// unwatched is the watcher of a multiset that is looked at only to Finish.
type unwatched struct{}

func (unwatched) flip([]int32, []int64) {}
func (unwatched) renumbered()           {}

func newMultiset(arg column.Type, w watcher) multiset {
	return multiset{
		seen: state.NewKeyTable([]column.Type{column.Int, arg}), watcher: w,
		groupKeys: column.NewVector(column.Int), values: column.NewVector(arg),
	}
}

// owners has the group of each entry, and held its value.
func (m *multiset) owners() []int64      { return m.seen.Keys.Columns[0].Ints }
func (m *multiset) held() *column.Vector { return m.seen.Keys.Columns[1] }

// members returns the entries of the values that a group has, reusing buffer.
func (m *multiset) members(buffer []int32, group int32) []int32 {
	buffer = buffer[:0]
	for next := m.newest[group]; next != 0; next = m.entries[next-1].older {
		if m.entries[next-1].count > 0 {
			buffer = append(buffer, next-1)
		}
	}
	return buffer
}

func (m *multiset) Grow(n int) { m.newest = column.Extend(m.newest, n) }
func (m *multiset) Bytes() int { return m.seen.Bytes() + bytesOf(m.entries) + bytesOf(m.newest) }

func (m *multiset) Reset() {
	m.seen.Reset()
	m.entries, m.newest, m.live = m.entries[:0], m.newest[:0], 0
}

func (m *multiset) Update(groups []int32, arg *column.Vector, weights []int64) {
	if len(arg.Nulls) > 0 {
		m.rows = arg.NotNull(m.rows)
		m.values.Reset()
		m.values.AppendRows(arg, m.rows)
		if len(weights) > 0 {
			m.counts = column.Gather(m.counts[:0], weights, m.rows)
			weights = m.counts
		}
		m.groups = column.Gather(m.groups[:0], groups, m.rows)
		groups, arg = m.groups, m.values
	}
	m.groupKeys.Resize(len(groups))
	for row, g := range groups {
		m.groupKeys.Ints[row] = int64(g)
	}
	m.add(arg, weights)
}

// add changes the counts of values, none of them NULL, whose groups are in groupKeys.
func (m *multiset) add(values *column.Vector, counts []int64) {
	flipped, signs := m.flipped[:0], m.signs[:0]
	m.touched = m.insert([]*column.Vector{m.groupKeys, values})
	for row, id := range m.touched {
		before := m.entries[id].count
		after := before + weight(counts, row)
		m.entries[id].count = after
		if before == 0 {
			m.live++
		}
		if after == 0 {
			m.live--
		}
		if before <= 0 && after > 0 {
			flipped, signs = append(flipped, id), append(signs, 1)
		} else if before > 0 && after <= 0 {
			flipped, signs = append(flipped, id), append(signs, -1)
		}
	}
	m.flipped, m.signs = flipped, signs
	m.watcher.flip(flipped, signs)
	const slack = 64
	if len(m.entries) > 2*m.live+len(m.newest)+slack {
		m.compact()
	}
}

func (m *multiset) insert(keys []*column.Vector) []int32 {
	known := len(m.entries)
	ids := m.seen.Insert(keys, keys[0].Len())
	m.entries = column.Extend(m.entries, m.seen.Len())
	for id, owners := known, m.owners(); id < len(owners); id++ {
		m.entries[id].older, m.newest[owners[id]] = m.newest[owners[id]], int32(id+1)
	}
	return ids
}

// compact frees the entries whose count is 0.
func (m *multiset) compact() {
	keys, old := m.seen.Keys, m.entries
	kept := make([]int32, 0, m.live)
	for id, e := range old {
		if e.count != 0 {
			kept = append(kept, int32(id))
		}
	}
	keys.Keep(kept)
	clear(m.newest)
	m.seen, m.entries = state.NewKeyTable(keys.Types()), nil
	for i, id := range m.insert(keys.Columns) {
		m.entries[id].count = old[kept[i]].count
	}
	m.watcher.renumbered()
}

func (m *multiset) Export(groups []int32, state []*column.Vector) {
	out, values := state[0], m.held()
	for _, g := range groups {
		for next := m.newest[g]; next != 0; next = m.entries[next-1].older {
			if id := int(next - 1); m.entries[id].count != 0 {
				out.Bytes = values.AppendBinary(binary.AppendVarint(out.Bytes, m.entries[id].count), id)
			}
		}
		out.EndText()
	}
}

func (m *multiset) Merge(groups []int32, state []*column.Vector, sign int64) {
	const valuesAtOnce = 2048
	reset := func() {
		m.groupKeys.Reset()
		m.values.Reset()
		m.counts = m.counts[:0]
	}
	reset()
	for row, g := range groups {
		for partial := state[0].Text(row); len(partial) > 0; {
			count, size := binary.Varint(partial)
			partial = m.values.ReadBinary(partial[size:])
			m.groupKeys.Ints, m.counts = append(m.groupKeys.Ints, int64(g)), append(m.counts, sign*count)
			if len(m.counts) == valuesAtOnce {
				m.add(m.values, m.counts)
				reset()
			}
		}
	}
	m.add(m.values, m.counts)
}
