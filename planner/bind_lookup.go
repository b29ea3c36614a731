package planner

import (
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// looksUp reports whether a join with no WITHIN can take the rows of r as they come, and find
// their partners in table. That is so for a table, and for a file that ends beside a stream that does not.
func (b *binder) looksUp(r, table *relation) bool {
	if table.scan == nil || r.scan != nil && r.scan.IsTable || Updates(r.node) {
		return false
	}
	return table.scan.IsTable || b.isEndless(r.node) && !b.isEndless(table.node)
}

// chooseLookup makes the join a lookup if it can be one, with the table as its right side.
func (j *joinBuilder) chooseLookup() {
	left, right := j.sides[0].relation, j.sides[1].relation
	switch n := j.node; {
	case !n.Kind.KeepsRight() && j.looksUp(left, right):
	case !n.Kind.KeepsLeft() && j.looksUp(right, left):
		if left, right = right, left; n.Kind == ast.Right {
			n.Kind = ast.Left
		}
	default:
		return
	}
	j.node.Lookup, right.scan.LoadsFirst = true, true
	j.setSides(left, right)
}

// timeContinuous completes a join of a continuous query: when unmatched rows come, and what bounds the state.
func (j *joinBuilder) timeContinuous() {
	n, left, right := j.node, &j.sides[0], &j.sides[1]
	if j.mode == Bounded || n.Lookup || n.Last != nil {
		return
	}
	isBounded := n.Left.Watermarked && n.Right.Watermarked
	n.Early = n.Kind != ast.Inner && (j.mode == Early || j.mode == Prompt && !isBounded)
	if n.Left.Time != nil || j.StateTTL == 0 || Updates(left.node) || Updates(right.node) {
		return
	}
	n.Left.Reach, n.Right.Reach, n.ByTTL = j.StateTTL, j.StateTTL, true
	for _, side := range []*joinSide{left, right} {
		if left.hasWatermark() && right.hasWatermark() {
			side.input.EventTime = side.times[0]
		} else {
			side.input.EventTime = byClock(side.computed.column("$time", expr.ProcessingTime(j.Expr)))
		}
	}
}
