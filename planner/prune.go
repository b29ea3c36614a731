package planner

import (
	"maps"
	"slices"

	"stsql/internal/expr"
)

type columnSet map[*expr.Column]bool

func setOf(columns ...*expr.Column) columnSet { return columnSet{}.with(columns...) }

// with returns a new set that also has columns.
func (s columnSet) with(columns ...*expr.Column) columnSet {
	set := maps.Clone(s)
	for _, c := range columns {
		set[c] = true
	}
	return set
}

// among returns the columns that are in the set, in their order.
func (s columnSet) among(columns []*expr.Column) []*expr.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *expr.Column) bool { return !s[c] })
}

// prune returns node without the work that only other columns than the needed ones call for.
// What is not needed at a scan is not even decoded.
func prune(node Node, needed columnSet) Node {
	switch n := node.(type) {
	case *Scan:
		return pruneScan(n, needed)
	case *Filter:
		return &Filter{prune(n.Input, needed.with(expr.Columns(n.Conditions...)...)), n.Conditions, needed.among(n.Output)}
	case *Project:
		project := pruneProject(n, needed)
		if slices.Equal(project.Exprs, asExprs(project.Output)) && len(project.Input.Columns()) == len(project.Output) {
			return project.Input
		}
		return project
	case *Aggregate:
		return pruneAggregate(n, needed)
	case *Windows:
		needed = needed.with(n.Keys...).with(n.Window.Of.columns()...)
	case *Unnest:
		return n.pruned(needed)
	case *Join:
		return pruneJoin(n, needed)
	case *Union:
		union := &Union{}
		for _, branch := range n.Branches {
			union.Branches = append(union.Branches, Branch{pruneProject(branch.Project, needed), branch.Clock})
		}
		return union
	case *Upsert:
		return &Upsert{pruneToOnly(n.Input, needed.with(n.Keys...)), n.Keys}
	case *Top:
		for _, key := range n.Keys {
			needed = needed.with(key.Column)
		}
	case Keyed:
		return n.pruned(needed)
	case *Sort:
		needed = needed.with(n.Within...)
		for _, key := range n.Keys {
			needed = needed.with(key.Column)
		}
		if n.ByTime != nil {
			needed = needed.with(n.ByTime.columns()...)
		}
	}
	return withInput(node, pruneToOnly(node.inputs()[0], needed))
}

// pruneToOnly is prune for an input whose rows are stored, where a spare column costs memory.
func pruneToOnly(node Node, needed columnSet) Node {
	node = prune(node, needed)
	return withExactly(node, needed.among(node.Columns()))
}

// withExactly returns a node that has just these of node's columns, in this order.
func withExactly(node Node, columns []*expr.Column) Node {
	if slices.Equal(node.Columns(), columns) {
		return node
	}
	return &Project{node, asExprs(columns), columns}
}

func pruneScan(n *Scan, needed columnSet) Node {
	scan := *n
	scan.Output = needed.among(n.Output)
	decoded := needed.with(expr.Columns(n.Filter...)...)
	if w := n.Watermark; w != nil && (needed[w.Arrival] || needed[w.Time] && w.Time != w.Of) {
		decoded = decoded.with(expr.Columns(w.Of)...)
		if !needed[w.Record] {
			plain := *w
			plain.Record, scan.Watermark = nil, &plain
		}
	} else {
		scan.Watermark = nil
	}
	if !needed[n.Position] {
		scan.Position = nil
	}
	if !needed[n.Tie] {
		scan.Tie = nil
	}
	scan.Fields = decoded.among(n.Fields)
	return &scan
}

func pruneProject(n *Project, needed columnSet) *Project {
	project := &Project{}
	for i, c := range n.Output {
		if needed[c] {
			project.Exprs, project.Output = append(project.Exprs, n.Exprs[i]), append(project.Output, c)
		}
	}
	project.Input = prune(n.Input, setOf(expr.Columns(project.Exprs...)...))
	return project
}

func pruneAggregate(n *Aggregate, needed columnSet) Node {
	aggregate, read := *n, setOf(n.Keys...).with(n.Expiry.Time, n.Expiry.Arrival)
	aggregate.Calls = nil
	for i, call := range n.Calls {
		// With no call at all, a key that expires would not be taken back.
		if needed[call.Output] || n.TTL > 0 && i == 0 {
			aggregate.Calls, read[call.Arg] = append(aggregate.Calls, call), true
		}
	}
	if n.Window != nil {
		read = read.with(n.Window.Of.columns()...)
	}
	aggregate.Input = prune(n.Input, read)
	return &aggregate
}

func pruneJoin(n *Join, needed columnSet) Node {
	join := *n
	join.Output = needed.among(n.Output)
	read := needed.with(expr.Columns(n.Conditions...)...)
	if n.Last != nil {
		read[n.Last.Deleted] = true
		for _, tie := range n.Last.Ties {
			read[tie.Column] = true
		}
	}
	for _, input := range []*JoinInput{&join.Left, &join.Right} {
		input.Node = pruneToOnly(input.Node, read.with(input.Keys...).with(input.columns()...))
	}
	return &join
}
