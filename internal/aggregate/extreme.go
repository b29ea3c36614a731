package aggregate

import (
	"bytes"
	"cmp"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// Extreme returns MIN or MAX. The partial result of either is just the result so far.
func Extreme(t column.Type, greatest bool) Function {
	better := -1
	if greatest {
		better = 1
	}
	return Function{Result: t, State: []column.Type{t}, retracting: newRanking(t, better), New: func() Accumulator {
		switch t.Layout() {
		case column.Floats:
			return &extreme[float64]{better: better, compare: func(a, b float64) int {
				return cmp.Compare(column.OrderFloat(a), column.OrderFloat(b))
			}}
		case column.Wides:
			return &extreme[decimal.Int128]{better: better, compare: decimal.Int128.Compare}
		case column.Texts:
			return &extremeText{better: better}
		}
		return &extremeInt{extreme[int64]{better: better}}
	}}
}

type extreme[T column.Fixed] struct {
	states[best[T]]
	compare func(a, b T) int
	better  int // what compare gives when its first argument wins
}

type best[T any] struct {
	value T
	set   bool
}

func (e *extreme[T]) Update(groups []int32, arg *column.Vector, _ []int64) {
	for row, value := range column.Values[T](arg) {
		if held := &e.groups[groups[row]]; !arg.IsNull(row) && (!held.set || e.compare(value, held.value) == e.better) {
			*held = best[T]{value, true}
		}
	}
}

func (e *extreme[T]) Export(groups []int32, state []*column.Vector) {
	out := state[0]
	start := out.Len()
	out.Resize(start + len(groups))
	values := column.Values[T](out)
	for i, g := range groups {
		if values[start+i] = e.groups[g].value; !e.groups[g].set {
			out.SetNull(start + i)
		}
	}
}

func (e *extreme[T]) Merge(groups []int32, state []*column.Vector, _ int64) {
	e.Update(groups, state[0], nil)
}

func (e *extreme[T]) Finish(groups []int32, out *column.Vector) []column.Fault {
	e.Export(groups, []*column.Vector{out})
	return nil
}

// extremeInt compares without a call.
type extremeInt struct{ extreme[int64] }

func (e *extremeInt) Update(groups []int32, arg *column.Vector, _ []int64) {
	// The greatest of some numbers is the complement of the least of their complements.
	all, nulls, flip := e.groups, arg.Nulls, -int64(max(e.better, 0))
	for row, value := range arg.Ints {
		if row < len(nulls) && nulls[row] {
			continue
		}
		held := &all[groups[row]]
		if held.set {
			value = min(value^flip, held.value^flip) ^ flip
		}
		*held = best[int64]{value, true}
	}
}

func (e *extremeInt) Merge(groups []int32, state []*column.Vector, _ int64) {
	e.Update(groups, state[0], nil)
}

// extremeText keeps its texts in one slab. A group that outgrows its room gets at least twice as
// much, which bounds the space that is left behind.
type extremeText struct {
	states[best[room]]
	slab   []byte
	better int
}

type room struct{ start, length, size int }

func (e *extremeText) Reset() { e.groups, e.slab = e.groups[:0], e.slab[:0] }

func (e *extremeText) Bytes() int { return bytesOf(e.groups) + len(e.slab) }

func (e *extremeText) text(r room) []byte { return e.slab[r.start : r.start+r.length] }

func (e *extremeText) Update(groups []int32, arg *column.Vector, _ []int64) {
	for row, g := range groups {
		held, text := &e.groups[g], arg.Text(row)
		if arg.IsNull(row) || held.set && bytes.Compare(text, e.text(held.value)) != e.better {
			continue
		}
		if len(text) > held.value.size {
			held.value = room{start: len(e.slab), size: max(len(text), 2*held.value.size)}
			e.slab = column.Resize(e.slab, len(e.slab)+held.value.size)
		}
		held.set, held.value.length = true, copy(e.slab[held.value.start:], text)
	}
}

func (e *extremeText) Export(groups []int32, state []*column.Vector) {
	for _, g := range groups {
		if held := e.groups[g]; held.set {
			state[0].AppendText(e.text(held.value))
		} else {
			state[0].AppendNulls(1)
		}
	}
}

func (e *extremeText) Merge(groups []int32, state []*column.Vector, _ int64) {
	e.Update(groups, state[0], nil)
}

func (e *extremeText) Finish(groups []int32, out *column.Vector) []column.Fault {
	e.Export(groups, []*column.Vector{out})
	return nil
}
