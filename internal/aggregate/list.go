package aggregate

import (
	"bytes"
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/state"
)

// list is STRING_AGG or ARRAY_AGG: a multiset of packed rows, which are sorted for each result.
type list struct {
	multiset
	separator string
	// met is set for DISTINCT, and numbers the values of the group that is being finished.
	met *state.KeyTable

	sorted  []int32
	scratch *column.Vector
}

const maxListBytes = 16 << 20

var errListTooLong = diag.Errorf("the result of STRING_AGG or ARRAY_AGG would be longer than %d MiB", maxListBytes>>20).
	Hintf("make the groups smaller, or add a window")

func newList(result column.Type, separator string, distinct bool) Function {
	return Function{Result: result, State: multisetState, Retracts: true, Collects: true, New: func() Accumulator {
		l := &list{multiset: newMultiset(column.Bytes, unwatched{}), separator: separator, scratch: column.NewVector(column.Bytes)}
		if distinct {
			l.met = state.NewKeyTable([]column.Type{column.Bytes})
		}
		return l
	}}
}

func (l *list) Finish(groups []int32, out *column.Vector) (faults []column.Fault) {
	for row, g := range groups {
		switch start := len(out.Bytes); {
		case !l.sort(g):
			out.AppendNulls(1)
		case l.write(out):
			out.EndText()
		default:
			out.Bytes = out.Bytes[:start]
			out.AppendNulls(1)
			faults = append(faults, column.Fault{Row: row, Err: errListTooLong})
		}
	}
	return faults
}

// sort puts a group's entries in order, and reports whether it has any.
func (l *list) sort(group int32) bool {
	held := l.held()
	l.sorted = l.members(l.sorted, group)
	slices.SortFunc(l.sorted, func(a, b int32) int { return bytes.Compare(held.Text(int(a)), held.Text(int(b))) })
	if l.met != nil {
		l.dropRepeats()
	}
	return len(l.sorted) > 0
}

// dropRepeats keeps the first of the sorted entries that have one value.
func (l *list) dropRepeats() {
	l.scratch.Reset()
	for _, id := range l.sorted {
		l.scratch.AppendText(packedValue(l.held().Text(int(id))))
	}
	l.met.Reset()
	numbers := l.met.Insert([]*column.Vector{l.scratch}, len(l.sorted))
	kept, isKept := l.sorted[:0], make([]bool, l.met.Len())
	for i, number := range numbers {
		if !isKept[number] {
			kept, isKept[number] = append(kept, l.sorted[i]), true
		}
	}
	l.sorted = kept
}

// write appends the sorted values to the bytes of out, and reports whether they fit.
func (l *list) write(out *column.Vector) bool {
	limit, separator := len(out.Bytes)+maxListBytes, ""
	for _, id := range l.sorted {
		value, copies := packedValue(l.held().Text(int(id))), l.entries[id].count
		if !out.Type.IsArray() { // whose elements stay in their ordered form
			l.scratch.Reset()
			l.scratch.ReadOrdered(value)
			value = l.scratch.Text(0)
		}
		if l.met != nil {
			copies = 1
		}
		for range copies {
			out.Bytes, separator = append(append(out.Bytes, separator...), value...), l.separator
			if len(out.Bytes) > limit {
				return false
			}
		}
	}
	return true
}
