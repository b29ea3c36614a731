package spill

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

const maxInputs = 2

// Spec describes an operator whose results for a key depend only on that key's rows, and not on
// how they are cut into steps. The watermark that it passes on must depend only on those that it is given,
// unless it is an operator.Delayer.
type Spec struct {
	// New returns the inputs of an empty operator. Each is also an operator.Holder.
	New func(out operator.Emitter) []operator.Stateful
	// Keys has the key columns of each input. With none the state cannot be divided, and stays in memory.
	Keys [][]int
	// InOrder keeps the order of rows between the inputs, as a lookup needs.
	InOrder bool
	// Waits, if set, is asked at the end of each step whether no work may be done yet.
	Waits func() bool
}

// keyed divides an operator into buckets, of which only some are in memory. A step's rows go to the
// buckets' backlogs, and at its end some buckets are visited to work these off.
type keyed struct {
	Spec
	*Space
	logs
	context operator.Context
	outlet  *outlet
	// pilot is an operator with no rows. It is taken as far as all buckets have come, and passes the watermark on.
	pilot []operator.Stateful

	buckets []*bucket
	// directory has the bucket for each ending of a hash.
	directory []*bucket
	residents []*bucket // in the order in which they were loaded
	turn      int       // the bucket that is next considered for a visit

	now      watermarks
	deferred bool
	// received counts the bytes of all input, and settled is what it was after the last step.
	received, settled int
	// expansion is how many times larger rows were last found to be in an operator than when saved.
	expansion   float64
	indivisible int

	keys    []*column.Vector
	hashes  []uint64
	touched []*bucket
}

// input is one input of a keyed operator.
type input struct {
	*keyed
	number int
}

// NewKeyed returns the inputs of an operator that gives the results of the one that spec describes,
// some of them later, and keeps to the allowance of space.
func NewKeyed(out operator.Emitter, space *Space, spec Spec) []operator.Deferrer {
	const firstExpansion = 2.5
	k := &keyed{
		Spec: spec, Space: space, logs: logs{batchRows: out.BatchRows, inOrder: spec.InOrder},
		context: out.Context, outlet: &outlet{next: out.Next}, now: both(operator.Start), expansion: firstExpansion,
	}
	k.pilot = spec.New(operator.Emitter{Context: out.Context, Next: watermarkOnly{out.Next}})
	k.setBuckets(k.newRoot())
	inputs := make([]operator.Deferrer, len(spec.Keys))
	for i := range inputs {
		inputs[i] = input{k, i}
	}
	// An operator may have something to say at its first Advance, even with no rows.
	k.buckets[0].inner, k.residents = k.newInner(), []*bucket{k.buckets[0]}
	return inputs
}

func (k *keyed) newInner() []operator.Stateful {
	return k.New(operator.Emitter{Context: k.context, Next: k.outlet})
}

func (in input) Push(b *column.Batch) error {
	in.received, in.deferred = in.received+b.Bytes(), true
	in.route(in.number, b, in.directory, 0, func(to *bucket, rows []int32) { to.backlog.add(in.number, b, rows) })
	in.limitBuffers(0)
	return in.Err()
}

func (in input) Advance(watermark int64) error {
	if in.now[in.number] = watermark; in.number < len(in.Keys)-1 {
		return nil // the last input ends the step for both
	}
	return in.endStep()
}

// Save leaves out the backlogs, so the operator must not be Deferred.
func (in input) Save(emit func(*column.Batch)) {
	for _, b := range in.buckets {
		if b.eachSaved(in.number, func(_ int, saved *column.Batch) { emit(saved) }) != nil {
			return // Err has the reason
		}
	}
}

// Restore leaves the rows as they are until their bucket is next visited.
func (in input) Restore(b *column.Batch) {
	for len(in.residents) > 0 {
		in.evict(in.residents[0])
	}
	in.route(in.number, b, in.directory, 0, func(to *bucket, rows []int32) {
		to.saved.add(in.number, b, rows)
		to.due = both(operator.Start)
		if _, delays := in.pilot[0].(operator.Delayer); delays {
			to.holdsAt = operator.Start
		}
	})
	in.limitBuffers(0)
}

// Size gives the first input the bytes of all logs, which both share.
func (in input) Size() stats.Size {
	size := stats.Size{Indivisible: in.indivisible}
	for _, b := range in.buckets {
		if size.Rows += b.saved.rows[in.number] + b.backlog.rows[in.number]; b.inner != nil {
			size = size.Plus(b.inner[in.number].(operator.Holder).Size())
		}
	}
	if in.number == 0 {
		size.Bytes, size.Spilled = size.Bytes+in.allBuffered+int(in.live), int(in.live)
	}
	return size
}

func (in input) Due() int64 {
	due := operator.End
	for _, b := range in.buckets {
		if b.inner != nil {
			due = min(due, b.inner[in.number].(operator.Holder).Due())
		} else if !b.saved.isEmpty() {
			due = min(due, max(b.due[in.number], operator.Shift(b.at[in.number], 1)))
		}
	}
	return due
}

func (k *keyed) Deferred() bool { return k.deferred }

func (k *keyed) Close() {
	k.Space.Close()
	k.buckets, k.directory, k.residents, k.deferred, k.allBuffered = nil, nil, nil, false, 0
}

// outlet takes the output of the buckets. It passes on their rows, unless it is muted, and never their watermarks.
type outlet struct {
	next  operator.Operator
	muted bool
}

func (o *outlet) Push(b *column.Batch) error {
	if o.muted {
		return nil
	}
	return o.next.Push(b)
}

func (*outlet) Advance(int64) error { return nil }

type watermarkOnly struct{ operator.Operator }

func (watermarkOnly) Push(*column.Batch) error { return nil }
