package planner

import (
	"slices"
	"strconv"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

func (b *binder) query(query *ast.Query) (*relation, error) {
	inner := *b
	for i, entry := range query.With {
		if slices.ContainsFunc(query.With[:i], func(e ast.CommonTable) bool { return strings.EqualFold(e.Name.Text, entry.Name.Text) }) {
			return nil, diag.At(entry.Name.Pos, "WITH defines %s twice", entry.Name.Text)
		}
		inner.commonTables = &commonTable{entry, inner.commonTables}
	}
	if block, ok := query.Body.(*ast.Select); ok {
		r, keys, err := inner.selectBlock(block, query.OrderBy)
		if err != nil {
			return nil, err
		}
		return b.arrange(r, keys, query)
	}
	r, err := inner.body(query.Body)
	if err != nil {
		return nil, err
	}
	return b.orderAndLimit(r, query)
}

func (b *binder) body(body ast.Body) (*relation, error) {
	switch body := body.(type) {
	case *ast.Select:
		r, _, err := b.selectBlock(body, nil)
		return r, err
	case *ast.Union:
		return b.union(body)
	case *ast.Values:
		return b.values(body, nil)
	}
	return b.query(body.(*ast.Query))
}

// orderAndLimit applies the end of a query whose ORDER BY can see only the result's columns.
func (b *binder) orderAndLimit(r *relation, query *ast.Query) (*relation, error) {
	var outputs []output
	for _, n := range r.visibleBindings() {
		outputs = append(outputs, output{name: n.name, expr: n.column})
	}
	exprs, err := orderExprs(b.in("ORDER BY", r.scope), query.OrderBy, outputs)
	if err != nil {
		return nil, err
	}
	var x extension
	keys := sortKeys(query.OrderBy, exprs, &x)
	r.node = x.over(r.node)
	return b.arrange(r, keys, query)
}

// orderExprs binds ORDER BY. A number or a bare name means a column of the result, if it can.
func orderExprs(x exprBinder, items []ast.OrderItem, outputs []output) ([]output, error) {
	var exprs []output
	for _, item := range items {
		i, err := ordinal(item.Expr, "ORDER BY", len(outputs))
		if ref, ok := item.Expr.(*ast.Column); ok && ref.Relation == "" {
			i, err = outputNamed(ref, outputs)
		}
		bound := output{pos: item.Expr.Position()}
		if i >= 0 {
			bound.expr = outputs[i].expr
		} else if err == nil {
			bound.expr, err = x.value(item.Expr)
		}
		if err != nil {
			return nil, err
		}
		exprs = append(exprs, bound)
	}
	return exprs, nil
}

func outputNamed(ref *ast.Column, outputs []output) (int, error) {
	found := -1
	for i, o := range outputs {
		if !strings.EqualFold(o.name, ref.Name) {
			continue
		}
		if found >= 0 && !expr.Equal(o.expr, outputs[found].expr) {
			return -1, diag.At(ref.Pos, "ORDER BY %s is ambiguous", ref.Name).OfKind(diag.Ambiguous).Hintf("write the column's number, or its stream's name before it")
		}
		found = i
	}
	return found, nil
}

// ordinal returns the index of the column that a number stands for, or -1 if e is no literal.
func ordinal(e ast.Expr, clause string, width int) (int, error) {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Kind != ast.Number && literal.Kind != ast.String {
		return -1, nil
	}
	if literal.Kind == ast.String {
		return -1, diag.At(literal.Pos, "%s has a constant text", clause).Hintf("write a column's name with no quotes, or in double quotes")
	}
	n, err := strconv.Atoi(literal.Text)
	if err != nil || n < 1 || n > width {
		return -1, diag.At(literal.Pos, "%s %s is not a column of the result, which has %s", clause, literal.Text, diag.Count(width, "column"))
	}
	return n - 1, nil
}

func sortKeys(items []ast.OrderItem, exprs []output, x *extension) []SortKey {
	var keys []SortKey
	for i, item := range items {
		keys = append(keys, SortKey{x.column("", exprs[i].expr), item.Descending, item.NullsFirst})
	}
	return keys
}
