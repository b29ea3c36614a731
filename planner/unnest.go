package planner

import (
	"slices"

	"stsql/internal/expr"
)

// Unnest gives each row once for each element of an array.
type Unnest struct {
	Input Node
	Array *expr.Column
	// Kept are the input's columns that go on. Ordinal counts a row's elements from 1.
	Kept             []*expr.Column
	Element, Ordinal *expr.Column
	// Outer gives a row with no elements once, with NULLs.
	Outer bool
}

// Columns returns the kept columns, the element and its ordinal.
func (n *Unnest) Columns() []*expr.Column { return append(slices.Clip(n.Kept), n.Element, n.Ordinal) }

func (n *Unnest) inputs() []Node { return []Node{n.Input} }

func (n *Unnest) describe() string {
	if n.Outer {
		return "Unnest " + n.Array.String() + ", keeping rows with no elements"
	}
	return "Unnest " + n.Array.String()
}

func (n *Unnest) over(input Node, kept []*expr.Column) Node {
	unnest := *n
	unnest.Input, unnest.Kept = input, kept
	return &unnest
}

func (n *Unnest) pushThrough(conditions []expr.Expr) (Node, []expr.Expr) {
	below, above := divide(conditions, isSafeOver(n.Kept))
	return n.over(pushDown(n.Input, below), n.Kept), above
}

func (n *Unnest) pruned(needed columnSet) Node {
	return n.over(prune(n.Input, needed.with(n.Array)), needed.among(n.Kept))
}
