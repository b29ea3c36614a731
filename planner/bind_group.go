package planner

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// grouping collects the keys, the window and the aggregates of one SELECT.
type grouping struct {
	// inputs computes the keys and the arguments that are not plain columns.
	inputs extension
	keys   []*expr.Column
	window *Window
	// windowOwner is the table function that has moved to GROUP BY, whose name may qualify the window's columns.
	windowOwner string
	calls       []AggregateCall
	// order is that of the rows, for the aggregates that depend on it.
	order []SortKey
	// overs has the calls with OVER, which follow the grouping, and result the aggregate if there is one.
	overs  []*overClause
	result *Aggregate
	// places has where each column was last named, for the error about one that is not grouped.
	places map[*expr.Column]diag.Pos
}

func (b *binder) groupBy(block *ast.Select, items []selectItem, r *relation) (*grouping, error) {
	g := &grouping{places: map[*expr.Column]diag.Pos{}}
	x := b.in("GROUP BY", r.scope)
	x.aliases = block.Items
	windowed := findWindow(block) != nil
	if call, ok := block.From.(groupedWindows); ok {
		g.windowOwner = windowsName(call.Windows)
	}
	for _, e := range block.GroupBy {
		i, err := ordinal(e, "GROUP BY", len(items))
		if err != nil {
			return nil, err
		}
		item := selectItem{SelectItem: ast.SelectItem{Expr: e}}
		if i >= 0 {
			item = items[i]
		} else if ref, ok := e.(*ast.Column); ok {
			item.Expr = cmp.Or(x.aliased(ref), e)
		}
		if call, ok := item.Expr.(*ast.Call); ok && isWindow(call) {
			if g.window != nil {
				return nil, diag.At(call.Pos, "GROUP BY can have only one window").Hintf("put the first in a subquery")
			}
			if g.window, err = b.window(call, block, r, &g.inputs); err != nil {
				return nil, err
			}
			continue
		}
		if ref, ok := item.Expr.(*ast.Column); ok && windowed && g.namesWindow(ref) {
			continue // the window groups by these already
		}
		key, err := item.bind(x)
		if err != nil {
			return nil, err
		}
		if c := g.inputs.column("", key.expr); !slices.Contains(g.keys, c) {
			g.keys = append(g.keys, c)
		}
	}
	if block.Lateness != nil && g.window == nil {
		if _, ok := block.From.(*ast.Windows); ok {
			return nil, diag.At(block.Lateness.Pos, "ALLOWED LATENESS cannot apply to the rows of a table function").
				Hintf("group by window_start and window_end, and keep them out of WHERE and of aggregates")
		}
		return nil, diag.At(block.Lateness.Pos, "ALLOWED LATENESS needs a window").Hintf("group by one, as in GROUP BY TUMBLE(ts, 1 MINUTE)")
	}
	g.order = r.rowOrder() // which a count window changes
	return g, nil
}

func (g *grouping) saw(c *expr.Column, pos diag.Pos) {
	if g != nil {
		g.places[c] = pos
	}
}

func (x exprBinder) aggregate(call *ast.Call) (expr.Expr, error) {
	g, name := x.grouping, strings.ToUpper(call.Name)
	switch {
	case g == nil && x.clause == "WHERE":
		return nil, diag.Errorf("%s is not allowed in WHERE", name).Hintf("put the condition in HAVING")
	case g == nil:
		return nil, diag.Errorf("%s is not allowed in %s", name, x.clause)
	}
	x.grouping, x.clause, x.aliases = nil, "another aggregate", nil
	c, err := x.aggregateCall(call, g.order)
	if err != nil {
		return nil, err
	}
	bound := AggregateCall{Name: call.Name, Function: c.function, Distinct: call.Distinct}
	if c.arg != nil {
		bound.Arg = g.inputs.column("", c.arg)
	}
	for _, earlier := range g.calls {
		if earlier.Arg == bound.Arg && earlier.Output.Name == c.text {
			return earlier.Output, nil
		}
	}
	bound.Output = expr.NewColumn(c.text, bound.Function.Result)
	g.calls = append(g.calls, bound)
	return bound.Output, nil
}

// apply aggregates r, and rewrites the expressions that follow to use the result.
func (g *grouping) apply(b *binder, r *relation, outputs, order []output, having expr.Expr) (_ *relation, err error) {
	node := &Aggregate{Input: g.inputs.over(r.node), Keys: g.keys, Window: g.window, Calls: g.calls}
	g.result = node
	var later []*expr.Column
	for _, clause := range g.overs {
		for _, call := range clause.calls {
			later = append(later, call.Output)
		}
	}
	for _, list := range [][]output{outputs, order} {
		for i, o := range list {
			if list[i].expr, err = g.afterGrouping(o.expr, later); err != nil {
				return nil, diag.Locate(err, o.pos)
			}
		}
	}
	if having, err = g.afterGrouping(having, nil); err != nil {
		return nil, err
	}
	var result *relation
	if g.window == nil || g.window.Count == nil {
		result = b.aggregated(r, node)
	} else if result, err = b.counted(r, node); err != nil {
		return nil, err
	}
	result.node = newFilter(result.node, expr.Conjuncts(having))
	return result, nil
}

// afterGrouping rewrites e to use the result, if rows are grouped. It may also use some columns that are added later.
func (g *grouping) afterGrouping(e expr.Expr, later []*expr.Column) (expr.Expr, error) {
	if g.result == nil {
		return e, nil
	}
	e = expr.Replace(e, func(part expr.Expr) expr.Expr {
		if _, isCall := part.(*expr.Call); isCall {
			for _, key := range g.keys {
				if expr.Equal(part, g.inputs.definition(key)) {
					return key
				}
			}
		}
		return nil
	})
	available := append(g.result.Columns(), later...)
	for _, c := range expr.Columns(e) {
		if slices.Contains(available, c) {
			continue
		}
		err := diag.At(g.places[c], "column %s is neither in GROUP BY nor inside an aggregate", c)
		if g.window != nil && c == g.window.Of.Named {
			return nil, err.Hintf("select window_start or window_end, or write MIN(%s)", c)
		}
		return nil, err.Hintf("add it to GROUP BY, or write MIN(%s)", c)
	}
	return e, nil
}
