package planner

import (
	"slices"

	"stsql/internal/expr"
)

// optimise rewrites a plan. Constants were folded when its expressions were made.
func optimise(root *Project) Node {
	return withExactly(prune(pushDown(root, nil), setOf(root.Output...)), root.Output)
}

// pushDown returns node filtered by conditions, with each filter as near to its scan as it may go.
// A condition that can fail never moves to where it would see more rows.
func pushDown(node Node, conditions []expr.Expr) Node {
	switch n := node.(type) {
	case *Filter:
		return pushDown(n.Input, slices.Concat(n.Conditions, conditions))
	case *Scan:
		scan := *n
		if slices.ContainsFunc(conditions, expr.ReadsClock) {
			// A scan filters ahead of the step, whose time is not known then.
			scan.Filter, conditions = divide(conditions, func(c expr.Expr) bool { return isSafeOver(n.Fields)(c) && !expr.ReadsClock(c) })
		} else {
			scan.Filter, conditions = movable(conditions, n.Fields)
		}
		node = &scan
	case *Project:
		node, conditions = pushThroughProject(n, conditions)
	case *Windows:
		node, conditions = n.pushThrough(conditions)
	case *Unnest:
		node, conditions = n.pushThrough(conditions)
	case *Upsert:
		node, conditions = pushThroughUpsert(n, conditions)
	case *Fetch:
		node, conditions = pushThroughFetch(n, conditions)
	case *Union:
		union := &Union{}
		for _, branch := range n.Branches {
			union.Branches = append(union.Branches, Branch{projectOf(pushDown(branch.Project, conditions)), branch.Clock})
		}
		return union
	case *Join:
		node, conditions = pushIntoJoin(n, conditions)
	default:
		node = withInput(node, pushDown(node.inputs()[0], nil))
	}
	return newFilter(node, conditions)
}

func pushThroughProject(n *Project, conditions []expr.Expr) (Node, []expr.Expr) {
	renamed := map[expr.Expr]expr.Expr{}
	var uncomputed []*expr.Column
	for i, e := range n.Exprs {
		if _, computed := e.(*expr.Call); !computed {
			renamed[n.Output[i]], uncomputed = e, append(uncomputed, n.Output[i])
		}
	}
	below, above := movable(conditions, uncomputed)
	for i, c := range below {
		below[i] = expr.Replace(c, func(e expr.Expr) expr.Expr { return renamed[e] })
	}
	return withInput(n, pushDown(n.Input, below)), above
}

func pushIntoJoin(n *Join, conditions []expr.Expr) (Node, []expr.Expr) {
	join := *n
	into := func(input *JoinInput, padded, kept bool) {
		fits := isSafeOver(input.Columns())
		var fromAbove, fromOn []expr.Expr
		if !padded {
			fromAbove, conditions = divide(conditions, fits)
		}
		if !kept {
			fromOn, join.Conditions = divide(join.Conditions, fits)
		}
		input.Node = pushDown(input.Node, append(fromAbove, fromOn...))
	}
	into(&join.Left, n.Kind.KeepsRight(), n.Kind.KeepsLeft())
	// A filter above LAST n must not make way for earlier partners, nor any filter for earlier versions.
	into(&join.Right, n.Kind.KeepsLeft() || n.Last != nil, n.Kind.KeepsRight() || n.IsAsOf())
	return &join, conditions
}

// movable returns the conditions that can go down to where there are only these columns, and the
// others. If any must stay, so must those that can fail: it may be what shields them from a row.
func movable(conditions []expr.Expr, columns []*expr.Column) (below, above []expr.Expr) {
	if below, above = divide(conditions, func(c expr.Expr) bool { return readsOnly(c, columns) }); len(above) == 0 {
		return below, nil
	}
	return divide(conditions, isSafeOver(columns))
}

func isSafeOver(columns []*expr.Column) func(expr.Expr) bool {
	return func(c expr.Expr) bool { return readsOnly(c, columns) && !expr.CanFail(c) }
}

func divide(conditions []expr.Expr, test func(expr.Expr) bool) (passing, others []expr.Expr) {
	for _, c := range conditions {
		if test(c) {
			passing = append(passing, c)
		} else {
			others = append(others, c)
		}
	}
	return passing, others
}

func readsOnly(e expr.Expr, columns []*expr.Column) bool {
	return !slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool { return !slices.Contains(columns, c) })
}

// withInput returns a copy of a node that has one input.
func withInput(node, input Node) Node {
	switch n := node.(type) {
	case *Project:
		return &Project{input, n.Exprs, n.Output}
	case *Aggregate:
		aggregate := *n
		aggregate.Input = input
		return &aggregate
	case *Windows:
		return &Windows{input, n.Window, n.Keys}
	case *Top:
		return &Top{input, n.Keys, n.Start, n.End}
	case *Sort:
		sort := *n
		sort.Input = input
		return &sort
	case Keyed:
		return n.withInput(input)
	}
	limit := node.(*Limit)
	return &Limit{input, limit.Start, limit.End}
}

// projectOf returns node if that is a projection, and else one that changes nothing.
func projectOf(node Node) *Project {
	if project, ok := node.(*Project); ok {
		return project
	}
	return &Project{node, asExprs(node.Columns()), node.Columns()}
}
