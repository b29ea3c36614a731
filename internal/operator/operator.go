// Package operator is the contract that all operators keep, and those that need no state.
package operator

import (
	"cmp"
	"math"

	"stsql/internal/column"
	"stsql/internal/stats"
)

// The watermark before any time is known, and at the end of input.
const (
	Start int64 = math.MinInt64
	End   int64 = math.MaxInt64
)

// Operator is one input of an operator in one partition. It hands its results to the next
// Operator, which it was given when it was made. One goroutine calls it at a time.
type Operator interface {
	// Push takes a batch that is not empty. The batch is only borrowed, and must not be changed.
	Push(b *column.Batch) error
	// Advance ends a step. It promises that every later row has a time, or else an arrival
	// watermark, of at least watermark. The operator emits what that makes final and then advances
	// the next one. Watermarks never go back, but may repeat.
	Advance(watermark int64) error
}

// Stateful is an Operator that remembers rows between steps. Its state is batches that start with
// its input's columns, so the grouping that routes its input can also share out its state.
type Stateful interface {
	Operator
	// Save lends each batch of the state to emit. It is called between steps.
	Save(emit func(*column.Batch))
	// Restore takes saved rows. It is called on a new operator that has been advanced to the
	// watermark of the saved one.
	Restore(b *column.Batch)
}

// Holder is a Stateful that tells what it holds. Both methods are called between steps.
type Holder interface {
	// Size is the groups or rows that are held.
	Size() stats.Size
	// Due is the least watermark of this input at which the operator has a result to emit, or End.
	// It may be too early, but never too late. It is called after every step, so it must be cheap.
	Due() int64
}

// LateCounter is a Holder that finds some rows to be late only as they expire.
type LateCounter interface {
	// LateDue is like Due, for the counting of such a row.
	LateDue() int64
}

// Delayer is a Holder of one input whose rows may wait for any length of time.
type Delayer interface {
	// HoldsAt is the watermark beyond which it passes none on while they wait, or End.
	HoldsAt() int64
}

// Deferrer is a Holder that keeps state on disk, and may put work off until a later Advance.
// Meanwhile it holds its watermark back.
type Deferrer interface {
	Stateful
	Holder
	// Deferred reports whether there is such work. Save may be called only when there is none.
	Deferred() bool
	// Err returns the disk's first failure. After one, Save and Restore have left rows out.
	Err() error
	// Close drops the state.
	Close()
}

// Shift moves a watermark, except Start and End.
func Shift(watermark, by int64) int64 {
	if watermark == Start || watermark == End {
		return watermark
	}
	return watermark + by
}

// Context is what the operators of a stage share.
type Context struct {
	// BatchRows is the most rows that a batch may have.
	BatchRows int
	// FewerHeldRows, unless it is 0, lowers HeldRows to fit a memory limit.
	FewerHeldRows int
	// Skipped counts bad rows. If it is nil, the first bad row fails the query.
	Skipped *stats.Rows
	// Cancelled, if set, returns an error once the query should stop. Emitters ask it for every
	// batch, since one input batch can make any amount of output.
	Cancelled func() error
	// Now returns the clock's time at the start of the step. It never goes back.
	Now func() int64
}

// HeldRows is how many rows an operator may gather within a step, in which a join may give it any number.
func (c Context) HeldRows() int { return cmp.Or(c.FewerHeldRows, 1<<16) }

// Reject applies on_error to the sorted faults of b. It returns how many of b's rows lie before the
// one that fails the query, and that row's error; if none does, all rows and nil.
func (c Context) Reject(b *column.Batch, faults []column.Fault) (int, error) {
	if len(faults) == 0 {
		return b.Rows, nil
	}
	if c.Skipped == nil {
		return faults[0].Row, stats.Place(b, faults[0]).Fatal()
	}
	for _, fault := range faults {
		c.Skipped.Add(1, stats.Place(b, fault))
	}
	return b.Rows, nil
}

// Emitter pushes all or some rows of batches to the next operator.
type Emitter struct {
	Context
	Next Operator

	rows     []int32
	selected *column.Batch
}

// Emit pushes b without the rows that have one of the sorted faults. Rows before one that fails
// the query still go on, so that whether a LIMIT was reached first does not depend on batch size.
func (e *Emitter) Emit(b *column.Batch, faults []column.Fault) error {
	if len(faults) == 0 {
		return e.push(b)
	}
	e.rows = column.SoundRows(e.rows, b.Rows, faults)
	return e.EmitRows(b, e.rows, faults)
}

// EmitRows is Emit for ascending rows of b, none of which has a fault.
func (e *Emitter) EmitRows(b *column.Batch, rows []int32, faults []column.Fault) error {
	end, failure := e.Reject(b, faults)
	if rows = column.RowsBefore(rows, end); len(rows) < b.Rows {
		if e.selected == nil {
			e.selected = column.NewBatch(b.Types())
		}
		e.selected.Select(b, rows)
		b = e.selected
	}
	return cmp.Or(e.push(b), failure)
}

func (e *Emitter) push(b *column.Batch) error {
	if e.Cancelled != nil && e.Cancelled() != nil {
		return e.Cancelled()
	}
	if b.Rows == 0 {
		return nil
	}
	return e.Next.Push(b)
}

// Advance passes the watermark on.
func (e *Emitter) Advance(watermark int64) error { return e.Next.Advance(watermark) }
