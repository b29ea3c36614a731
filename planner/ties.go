package planner

import (
	"encoding/binary"
	"math"
	"slices"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
)

// A job writes its rows as its partitions have them, so their positions in a local stream vary from run to
// run. Each therefore carries its place in the job's own order, and a reader goes by that before the position.
const tieName = "$tie"

// revisionBytes start a tie-breaker, since the keys of a query cannot be compared with those of one that it has replaced.
const revisionBytes = 2

// tieBreaker returns what a job stores beside each row of r. Readers go by relayed first, unless that is nil.
func (b *binder) tieBreaker(r *relation, relayed *EventTime) (expr.Expr, error) {
	keys := r.order
	source, _ := beforeLookups(r.node)
	// To decode a scan's time, which the query does not name, could make a row bad.
	if _, isScan := source.(*Scan); r.flow == sorted {
		keys = nil // the positions tell it
	} else if !isScan && r.hasWatermark() && (relayed == nil || relayed.Time != r.times[0].Time) {
		keys = r.rowOrder()
	}
	return orderOf(keys).AsBytes(binary.BigEndian.AppendUint16(nil, uint16(min(b.Revision, math.MaxUint16))))
}

func orderOf(keys []SortKey) (order expr.Order) {
	for _, key := range keys {
		order = append(order, expr.OrderKey{Expr: key.Column, Direction: key.direction()})
	}
	return order
}

// readTies puts the stored tie-breakers, if the source has any, first in the order of a scan's relation.
func (r *relation) readTies() {
	if source, ok := r.scan.Source.(connector.TieBreaking); ok && source.BreaksTies() {
		tie := expr.NewColumn(tieName, column.Bytes)
		tie.Relation = r.scan.Position.Relation
		r.scan.Tie, r.scan.Output = tie, append(r.scan.Output, tie)
		r.order = slices.Insert(r.order, 0, SortKey{Column: tie})
	}
}

// arrivalOrder is the relation's order for what takes rows as they arrive.
func (r *relation) arrivalOrder() []SortKey {
	if r.flow != asRead {
		return r.order
	}
	return slices.DeleteFunc(slices.Clone(r.order), func(key SortKey) bool { return key.Column.Name == tieName })
}

// comesInOrder reports whether the rows come in the relation's order, so that a stable sort keeps it.
func (r *relation) comesInOrder() bool {
	return r.flow <= sorted && len(r.arrivalOrder()) == len(r.order)
}

// describeOrder notes in a view how its rows are stored, and whether its keys start with the time that a
// RESEQUENCE has Reached. Readers can wait for that only if the view's watermark is never ahead of it.
func (r *relation) describeOrder(view *catalog.MaterializedView, carried handoff) {
	view.IsScattered = carried.order && r.flow > sorted
	n, t := r.resequenced(), carried.time
	view.IsResequenced = n != nil && n.hasWatermark() && carried.order && r.flow != sorted && t != nil && t.Low <= 0 && t.startOf == nil
	if view.Patience = 0; view.IsResequenced {
		view.Patience = n.Patience()
	}
}

// readSequence gives the scan of such a view the order of its RESEQUENCE.
func (r *relation) readSequence(view *catalog.MaterializedView, relayed EventTime) error {
	kernel := func(f *expr.Frame) {
		f.Out.Reset() // ReadOrdered appends
		for row := range f.Rows {
			f.Out.ReadOrdered(f.Args[0].Text(row)[connector.SplitBytes+revisionBytes:])
			// A statement or idleness may have put the watermark ahead.
			f.Out.Ints[row] = max(f.Out.Ints[row], f.Args[1].Ints[row])
		}
	}
	reached, err := expr.Apply(expr.Function{Name: "reached", Result: column.Timestamp, NewKernel: expr.Stateless(kernel)}, r.scan.Tie, relayed.Arrival)
	if err != nil {
		return err
	}
	var x extension
	r.scan.sequence = &Resequence{Turns: Turns{Turn: relayed}, Timeout: view.Patience, Reached: x.column("$reached", reached)}
	r.node, r.order = x.over(r.node), slices.Insert(r.order, 0, SortKey{Column: r.scan.sequence.Reached})
	return nil
}
