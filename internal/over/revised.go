package over

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// revised gives the calls' results for rows that come in any order, and corrects them. It has the
// in-order operator work out the stretch of a key that a change can reach, as it was and as it is.
// Rows at the stretch's start lack a part of their frames, but do so both times, and so cancel.
type revised struct {
	sorted
	spec      Spec
	withPeers bool
	// before and after work out the two versions of the stretches, into changes.
	before, after operator.Operator
	changes       *state.Bag

	stretches, version []int32
	batch              *column.Batch
}

// NewRevised returns the operator that appends a column for each call, as an updating result. It is also an operator.Holder.
func NewRevised(out operator.Emitter, in Input, peers []order.Key, calls []Call) operator.Stateful {
	spec := Spec{Types: in.Types, Keys: in.Keys, Order: peers, Time: -1, Keep: Forever, Calls: slices.Clone(calls)}
	r := &revised{sorted: newSorted(out, in), spec: spec, changes: state.NewBag(spec.outputTypes()), batch: column.NewBatch(in.Types)}
	for i, call := range calls {
		if r.withPeers = r.withPeers || call.Frame.WithPeers; call.Kind == Aggregate {
			spec.Calls[i].Function = call.Function.Retracting() // which is exact, so that a result comes out the same again
		}
	}
	again := out.Context
	again.Skipped = new(stats.Rows) // a row that fails has done so before, and was not shown
	r.before = New(operator.Emitter{Context: again, Next: &collector{Bag: r.changes, sign: -1}}, spec)
	r.after = New(operator.Emitter{Context: out.Context, Next: &collector{Bag: r.changes, sign: +1}}, spec)
	return r
}

// collector adds rows to a bag, or takes them from it.
type collector struct {
	*state.Bag
	sign    int64
	weights []int64
}

func (c *collector) Push(b *column.Batch) error {
	for len(c.weights) < b.Rows {
		c.weights = append(c.weights, c.sign)
	}
	c.Add(&column.Batch{Columns: b.Columns, Rows: b.Rows, Weights: c.weights[:b.Rows]})
	return nil
}

func (*collector) Advance(int64) error { return nil }

func (r *revised) Push(b *column.Batch) error {
	r.selection = column.Sequence(r.selection, 0, b.Rows)
	r.add(b, r.keysOf(b), r.selection)
	for _, row := range r.added {
		r.touch(row)
		if t := &r.trees[r.nodes[row].key]; r.compare(row, t.to) > 0 {
			t.to = row
		} else if r.compare(row, t.from) < 0 {
			t.from = row
		}
	}
	return nil
}

func (r *revised) Advance(watermark int64) error {
	for i, key := range r.touched {
		if r.addStretch(&r.trees[key]); len(r.stretches) >= r.BatchRows || i == len(r.touched)-1 {
			if err := r.emitStretches(); err != nil {
				return err
			}
		}
	}
	r.settle()
	for key, _, ok := r.nextExpired(watermark); ok; key, _, ok = r.nextExpired(watermark) {
		r.drop(key)
	}
	r.tidy()
	return r.pass(watermark)
}

// addStretch lists in order the rows whose results may have changed, and those in their frames.
func (r *revised) addStretch(t *tree) {
	start, first, between := len(r.stretches), t.from, int64(0)
	r.walk.beyond(&r.forest, t.root, t.from, earlier)
	for row := r.walk.next(); row != 0; row = r.walk.next() {
		if r.sharesFrame(row, first) {
			first = row
		} else if r.isInFrame(row, first, between) {
			between += r.unchanged(row)
		} else {
			break
		}
		r.stretches = append(r.stretches, row)
	}
	slices.Reverse(r.stretches[start:])

	r.walk.beyond(&r.forest, t.root, t.from, later)
	for row := t.from; row != t.to; row = r.walk.next() {
		r.stretches = append(r.stretches, row)
	}
	r.stretches, between = append(r.stretches, t.to), 0
	for last, row := t.to, r.walk.next(); row != 0 && (r.isInFrame(t.to, row, between) || r.sharesFrame(last, row)); last, row = row, r.walk.next() {
		r.stretches, between = append(r.stretches, row), between+r.unchanged(row)
	}
}

func (r *revised) unchanged(row int32) int64 { return int64(max(r.nodes[row].copies, 0)) }

func (r *revised) sharesFrame(a, b int32) bool {
	return r.withPeers && r.compareBy(r.spec.Order, a, b) == 0
}

// isInFrame reports whether a row is in any frame of a later one, with so many rows between the two.
func (r *revised) isInFrame(row, of int32, between int64) bool {
	page, place := r.rows.at(row)
	ofPage, ofPlace := r.rows.at(of)
	for i := range r.spec.Calls {
		switch f := &r.spec.Calls[i].Frame; {
		case f.Start == FirstRow, f.Start == RowsBefore && between < f.Rows, f.Start == AtEdge && !f.isBeforeEdge(page, place, ofPage, ofPlace):
			return true
		}
	}
	return false
}

func (r *revised) emitStretches() error {
	for _, op := range []operator.Operator{r.before, r.after} {
		r.version = r.version[:0]
		for _, row := range r.stretches {
			copies := r.nodes[row].copies
			if op == r.before {
				copies = r.nodes[row].was
			}
			for range copies {
				r.version = append(r.version, row)
			}
		}
		if err := r.evaluate(op); err != nil {
			return err
		}
	}
	defer r.changes.Reset()
	r.stretches = r.stretches[:0]
	return r.changes.Emit(r.changes.Live(r.version), r.BatchRows, func(b *column.Batch) error { return r.Emit(b, nil) })
}

func (r *revised) evaluate(op operator.Operator) error {
	for rows := range slices.Chunk(r.version, r.BatchRows) {
		r.rows.selectRows(r.batch, rows)
		if err := op.Push(r.batch); err != nil {
			return err
		}
	}
	return op.Advance(operator.End) // which leaves it empty
}
