package planner

import (
	"slices"

	"stsql/internal/expr"
)

// ranking is a rank among a relation's columns, which a later condition may still give a limit.
type ranking struct {
	node   Node
	rank   *expr.Column
	limit  int64
	replan func(limit int64) (*relation, error)
}

// planRank plans a node with one call, a rank, of which only the rows up to a limit are wanted.
func (b *binder) planRank(r *relation, over Over, limit int64) (*relation, error) {
	call := over.Calls[0]
	isInTurn := !over.Closes && b.mode != Bounded && b.followsStream(r, &over)
	switch {
	case limit == unlimited && (isInTurn || !b.showsEarly(r, &over.Partitions)):
		return b.planOver(r, over, true)
	case isInTurn && call.Name == "row_number":
		return b.keepFirst(r, over, limit)
	}
	n := &Rank{Partitions: over.Partitions, Name: call.Name, Limit: limit, Output: call.Output}
	if n.Updates = b.showsEarly(r, &n.Partitions); n.Updates && b.StateTTL > 0 && !n.Closes && len(n.Keys) > 0 && !Updates(r.node) {
		if err := b.expireRank(n, r); err != nil {
			return nil, err
		}
	}
	result := n.result(n, r)
	if !n.Updates {
		result.flow = grouped
	}
	if !b.keepStream(result, r, &over) {
		result.order = thenBy(keyOf(n.Keys).sortKeys(asExprs(n.Keys)), n.Sequence)
	}
	if n.Name == "row_number" {
		if result.spareKey, result.key = result.key, n.keyParts(nil, r.key); limit > 1 {
			result.key = append(result.key, []*expr.Column{n.Output})
		}
	}
	return result, nil
}

// keepFirst passes each key's first rows in the stream's order. No later row can displace them.
func (b *binder) keepFirst(r *relation, over Over, limit int64) (*relation, error) {
	result, err := b.overInTurn(r, over, false)
	if err != nil {
		return nil, err
	}
	rank := over.Calls[0].Output
	isFirst, err := expr.Compare(b.Expr, "<=", rank, expr.Integer(rank.Type(), limit))
	if result.node = newFilter(result.node, []expr.Expr{isFirst}); limit == 1 && b.StateTTL == 0 {
		result.key = over.keyParts(nil, r.key)
	}
	return result, err
}

func (b *binder) expireRank(n *Rank, r *relation) (err error) {
	var x extension
	n.TTL = b.StateTTL
	n.Time, err = b.turnOf(b.timeForTTL(r, &x), &x)
	n.Input = x.over(n.Input)
	return err
}

// limitOf returns the greatest rank that can meet all conditions, as far as it is plain to see.
func limitOf(rank *expr.Column, conditions []expr.Expr) int64 {
	limit := int64(unlimited)
	for _, condition := range conditions {
		most, _ := rankBound(rank, condition)
		limit = min(limit, most)
	}
	return max(limit, 1)
}

// rankBound returns the greatest rank that meets a condition, and whether all before it do.
func rankBound(rank *expr.Column, condition expr.Expr) (most int64, isExact bool) {
	call, ok := condition.(*expr.Call)
	if !ok || len(call.Args) != 2 {
		return unlimited, false
	}
	op, left, right := call.Name, call.Args[0], call.Args[1]
	if right == rank {
		op, left, right = map[string]string{">": "<", ">=": "<=", "=": "="}[op], right, left
	}
	n, ok := constantInteger(right)
	switch {
	case !ok || left != rank:
	case op == "<=" || op == "=":
		return n, op == "<=" || n == 1
	case op == "<":
		return max(n, 0) - 1, true
	}
	return unlimited, false
}

// limitRank plans r's rank anew if conditions give it a limit. It returns those that still have to be applied.
func (r *relation) limitRank(conditions []expr.Expr) ([]expr.Expr, error) {
	if r.ranking == nil || !isAbove(r.node, r.ranking.node) {
		return conditions, nil
	}
	k := *r.ranking
	if limit := limitOf(k.rank, conditions); limit < k.limit {
		limited, err := k.replan(limit)
		if err != nil {
			return nil, err
		}
		old := k.node
		k.node, k.limit = limited.node, limit
		limited.node, limited.scope, limited.ranking = replaced(r.node, old, limited.node), r.scope, &k
		*r = *limited
		r.chooseKey()
	}
	return slices.DeleteFunc(slices.Clone(conditions), func(condition expr.Expr) bool {
		most, isExact := rankBound(k.rank, condition)
		return isExact && most >= k.limit
	}), nil
}

// limitRankBy takes the conditions of where that limit a rank of r, which is a part of FROM.
func (b *binder) limitRankBy(r *relation, where *whereClause) error {
	if r.ranking == nil || where == nil {
		return nil
	}
	for _, condition := range where.conditions {
		// A condition that does not bind here is about another part of FROM.
		if bound, err := b.in("WHERE", r.scope).bind(condition); err == nil && !where.taken[condition] {
			parts := expr.Conjuncts(bound)
			rest, err := r.limitRank(parts)
			if err != nil {
				return err
			}
			where.taken[condition] = len(rest) == 0 && len(parts) > 0
		}
	}
	return nil
}

// chooseKey takes the spare key if only that is among the visible columns.
func (r *relation) chooseKey() {
	if visible := r.visible(); !r.key.isAmong(visible) && r.spareKey.isAmong(visible) {
		r.key, r.spareKey = r.spareKey, r.key
	}
}

// isAbove reports whether node only filters and projects the rows of another.
func isAbove(node, other Node) bool {
	for ; node != other; node = node.inputs()[0] {
		switch node.(type) {
		case *Filter, *Project:
		default:
			return false
		}
	}
	return true
}

// replaced returns a node that isAbove old with replacement in its place. Columns that old lacks pass through.
func replaced(node, old, replacement Node) Node {
	if node == old {
		return replacement
	}
	input := replaced(node.inputs()[0], old, replacement)
	if filter, ok := node.(*Filter); ok {
		return newFilter(input, filter.Conditions)
	}
	project := node.(*Project)
	x := extension{}
	for i, c := range project.Output {
		if project.Exprs[i] != c {
			x.exprs, x.columns = append(x.exprs, project.Exprs[i]), append(x.columns, c)
		}
	}
	return x.over(input)
}
