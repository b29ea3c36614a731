package planner

import (
	"cmp"
	"slices"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/function"
	"stsql/parser/ast"
)

const unnestName = "unnest"

// joinUnnest binds a join whose right side is an UNNEST of the left one's columns.
func (b *binder) joinUnnest(join *ast.Join, from *ast.Unnest, where *whereClause) (*relation, error) {
	literal, _ := join.On.(*ast.Literal)
	isUnconditional := join.On == nil || literal != nil && literal.Kind == ast.Bool && literal.Text == "true"
	switch {
	case join.Kind.KeepsRight() || join.Using != nil || join.Within != nil || join.Last != nil:
		return nil, diag.At(join.Pos, "UNNEST can follow only a comma, CROSS JOIN, JOIN … ON or LEFT JOIN … ON TRUE")
	case join.Kind == ast.Left && !isUnconditional:
		return nil, diag.At(join.On.Position(), "a LEFT JOIN with UNNEST takes no condition but TRUE").Hintf("put the condition in WHERE")
	}
	r, err := b.from(join.Left, where)
	if err == nil {
		r, err = b.unnest(r, from, join.Kind == ast.Left)
	}
	if err != nil || isUnconditional {
		return r, err
	}
	condition, err := b.in("ON", r.scope).condition(join.On)
	if err == nil {
		r.node = newFilter(r.node, expr.Conjuncts(condition))
	}
	return r, err
}

// unnest adds the elements of an array to r.
func (b *binder) unnest(r *relation, from *ast.Unnest, outer bool) (*relation, error) {
	array, err := b.in("UNNEST", r.scope).value(from.Array)
	if err == nil && (array.Type() == column.JSON || array.Type() == column.Null) {
		array, err = expr.Cast(b.Expr, array, column.Array(array.Type()))
	}
	if err != nil {
		return nil, err
	} else if !array.Type().IsArray() {
		return nil, diag.At(from.Array.Position(), "UNNEST needs an ARRAY or a JSON array, not %s", expr.Describe(array))
	}
	alias := cmp.Or(from.Alias.Name.Text, unnestName)
	if _, err := r.of(alias, from.Pos); err == nil {
		return nil, diag.At(from.Pos, "FROM has %s twice", alias).Hintf("give each UNNEST an alias of its own")
	}
	var before, after extension
	n := &Unnest{
		Array: before.column("", array), Outer: outer,
		Element: expr.NewColumn(alias, array.Type().Element()), Ordinal: expr.NewColumn("ordinality", column.BigInt),
	}
	n.Input = before.over(r.node)
	n.Kept = n.Input.Columns()
	added, err := b.unnestScope(n, from, &after)
	if err != nil {
		return nil, err
	}
	result := &relation{
		node: after.over(n), scope: slices.Concat(r.scope, added), times: r.times,
		order: append(slices.Clip(r.order), SortKey{Column: n.Ordinal}), flow: r.flow,
	}
	if r.key != nil {
		result.key = append(slices.Clip(r.key), []*expr.Column{n.Ordinal})
	}
	return result, nil
}

// unnestScope names what an UNNEST adds. A ROW is spread into its fields, unless it is given a single name.
func (b *binder) unnestScope(n *Unnest, from *ast.Unnest, computed *extension) (scope, error) {
	added := scope{{name: n.Element.Name, column: n.Element}}
	names := len(from.Alias.Columns)
	if from.Ordinality && names > 1 {
		names--
	}
	if t := n.Element.Type(); t.IsRow() && (names != 1 || len(t.Fields()) == 1) {
		added[0].hidden = true
		for _, field := range t.Fields() {
			value, err := function.Field(b.Expr, n.Element, field.Name)
			if err != nil {
				return nil, err
			}
			added = append(added, binding{name: field.Name, column: computed.column(field.Name, value)})
		}
		if column.FindField(t.Fields(), n.Element.Name) >= 0 {
			added = added[1:]
		}
	}
	if from.Ordinality {
		added = append(added, binding{name: n.Ordinal.Name, column: n.Ordinal})
	}
	return added.rename(n.Element.Name, from.Alias.Columns)
}

// unnestItem turns an item that is a call of UNNEST into a column of r, as if it stood in FROM.
func (b *binder) unnestItem(r *relation, items []selectItem) (*relation, error) {
	done := false
	for i, item := range items {
		call, ok := item.Expr.(*ast.Call)
		if !ok || call.Name != unnestName || len(ast.Operands(call)) != 1 || len(call.Args) != 1 || call.Distinct || call.Over != nil {
			continue
		} else if done {
			return nil, diag.At(call.Pos, "SELECT can have only one UNNEST").Hintf("put them in FROM")
		}
		if slices.ContainsFunc(items, func(item selectItem) bool { return readsOtherRows(item.Expr) }) {
			// They would see the elements, whereas in SQL they see the rows before those are spread.
			return nil, diag.At(call.Pos, "UNNEST cannot stand in a SELECT that has an aggregate or OVER").
				Hintf("put UNNEST in FROM to compute over the elements, or in an outer query to spread the results")
		}
		const alias = "$unnest"
		from := &ast.Unnest{Pos: call.Pos, Array: call.Args[0], Alias: ast.Alias{Name: ast.Name{Text: alias}, Columns: []ast.Name{{Text: alias}}}}
		width := len(r.scope)
		var err error
		if r, err = b.unnest(r, from, false); err != nil {
			return nil, err
		}
		items[i].Alias, items[i].starred, done = cmp.Or(item.Alias, unnestName), r.scope[width].column, true
		r.scope = r.scope[:width]
	}
	return r, nil
}

// readsOtherRows reports whether e has an aggregate or a call with OVER.
func readsOtherRows(e ast.Expr) bool {
	if call, ok := e.(*ast.Call); ok {
		if _, isAggregate := aggregate.Docs[call.Name]; isAggregate || call.Over != nil {
			return true
		}
	}
	return slices.ContainsFunc(ast.Operands(e), readsOtherRows)
}
