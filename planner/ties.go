package planner

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
)

// A job writes its rows as its partitions have them, so their positions in a local stream vary from run to
// run. Each therefore carries its place in the job's own order, and a reader goes by that before the position.
const tieName = "$tie"

// tieBreaker returns what a job stores beside each row of r.
func (r *relation) tieBreaker() (expr.Expr, error) {
	if r.flow == sorted {
		return expr.Order{}.AsBytes() // the positions tell it
	}
	return orderOf(r.order).AsBytes()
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
