// Package aggregate holds the aggregate functions. Each keeps the state of many groups side by side.
package aggregate

import (
	"unsafe"

	"stsql/internal/column"
)

// Accumulator is one aggregate's state for groups numbered from 0. In every method,
// row i of a vector belongs to groups[i].
type Accumulator interface {
	// Grow makes sure that there are n groups. New ones are empty.
	Grow(n int)
	// Reset drops all groups.
	Reset()
	// Update takes rows, leaving out NULLs. For weights, see column.Batch.
	Update(groups []int32, arg *column.Vector, weights []int64)
	// Export appends the groups' partial results to vectors of the function's State types.
	Export(groups []int32, state []*column.Vector)
	// Merge adds exported partial results or, if sign is -1, takes them away.
	Merge(groups []int32, state []*column.Vector, sign int64)
	// Finish fills the empty vector out with the groups' results, and returns those that overflow.
	// A result stays the same, to the last bit, when its group is exported and merged into an empty one.
	Finish(groups []int32, out *column.Vector) []column.Fault
	// Bytes returns about how much memory the groups take.
	Bytes() int
}

// Function is an aggregate, resolved for its argument's type.
type Function struct {
	Result column.Type
	State  []column.Type
	// Retracts says that rows can be taken away again exactly. Only then may a weight or a sign be -1.
	Retracts bool
	// Collects says that a group keeps all its values, and so can grow without bound.
	Collects bool
	New      func() Accumulator

	retracting *Function // set unless Retracts is
}

// Retracting returns the form of f that Retracts, which may need more memory and another State.
// A row may be taken back before it is added, but not across a call of Finish.
func (f Function) Retracting() Function {
	if f.Retracts {
		return f
	}
	return *f.retracting
}

// wrapped returns f, in both its forms, with each of its accumulators wrapped.
func (f Function) wrapped(result column.Type, wrap func(Accumulator) Accumulator) Function {
	inner := f.New
	f.Result, f.New = result, func() Accumulator { return wrap(inner()) }
	if !f.Retracts {
		f.retracting = new(f.retracting.wrapped(result, wrap))
	}
	return f
}

// reducing returns f for an argument that reduce turns into values of type t, leaving its NULLs alone.
func (f Function) reducing(t column.Type, reduce func(out, arg *column.Vector)) Function {
	return f.wrapped(f.Result, func(inner Accumulator) Accumulator { return &reducer{inner, reduce, column.NewVector(t)} })
}

type reducer struct {
	Accumulator
	reduce  func(out, arg *column.Vector)
	reduced *column.Vector
}

func (r *reducer) Update(groups []int32, arg *column.Vector, weights []int64) {
	r.reduced.Resize(len(groups))
	r.reduced.Nulls = arg.Nulls
	r.reduce(r.reduced, arg)
	r.Accumulator.Update(groups, r.reduced, weights)
}

// states is the part of an Accumulator that is the same for all whose groups each have one T.
type states[T any] struct{ groups []T }

func (s *states[T]) Grow(n int) { s.groups = column.Extend(s.groups, n) }
func (s *states[T]) Reset()     { s.groups = s.groups[:0] }
func (s *states[T]) Bytes() int { return bytesOf(s.groups) }

func bytesOf[T any](s []T) int { return len(s) * int(unsafe.Sizeof(s[0])) }

func weight(weights []int64, row int) int64 {
	if row < len(weights) {
		return weights[row]
	}
	return 1
}

func oneUnless(condition bool) int64 {
	if condition {
		return 0
	}
	return 1
}

type count struct{ states[int64] }

// Update counts every row if arg is nil.
func (c *count) Update(groups []int32, arg *column.Vector, weights []int64) {
	if counts := c.groups; len(weights) == 0 {
		if arg != nil {
			for row, isNull := range arg.Nulls[:min(len(arg.Nulls), len(groups))] {
				counts[groups[row]] += oneUnless(isNull)
			}
			groups = groups[min(len(arg.Nulls), len(groups)):]
		}
		for _, g := range groups {
			counts[g]++
		}
		return
	}
	for row, g := range groups {
		if arg == nil || !arg.IsNull(row) {
			c.groups[g] += weight(weights, row)
		}
	}
}

func (c *count) Export(groups []int32, state []*column.Vector) {
	state[0].Ints = column.Gather(state[0].Ints, c.groups, groups)
}

func (c *count) Merge(groups []int32, state []*column.Vector, sign int64) {
	for row, g := range groups {
		c.groups[g] += sign * state[0].Ints[row]
	}
}

func (c *count) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Ints = column.Gather(out.Ints, c.groups, groups)
	return nil
}
