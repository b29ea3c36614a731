package planner

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/column"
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
	calls  []AggregateCall
	// places has where each column was last named, for the error about one that is not grouped.
	places map[*expr.Column]diag.Pos
}

func (b *binder) groupBy(block *ast.Select, items []selectItem, r *relation) (*grouping, error) {
	g := &grouping{places: map[*expr.Column]diag.Pos{}}
	x := b.in("GROUP BY", r.scope)
	x.aliases = block.Items
	windowed := findWindow(block) != nil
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
		if ref, ok := item.Expr.(*ast.Column); ok && windowed && isWindowColumn(ref.Name) && ref.Relation == "" {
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
		return nil, diag.At(block.Lateness.Pos, "ALLOWED LATENESS needs a window").Hintf("group by one, as in GROUP BY TUMBLE(ts, 1 MINUTE)")
	}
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
	case len(call.Named) > 0 || call.Star && (call.Name != "count" || call.Distinct) || !call.Star && len(call.Args) != 1:
		return nil, diag.Errorf("%s takes one argument", name).Hintf("write %s", aggregate.Docs[call.Name].Signature)
	}
	x.grouping, x.clause, x.aliases = nil, "another aggregate", nil
	arg, text, err := x.aggregateArgument(call)
	if err != nil {
		return nil, err
	}
	bound, argType := AggregateCall{Distinct: call.Distinct}, column.Null
	if arg != nil {
		bound.Arg, argType = g.inputs.column("", arg), arg.Type()
	}
	if bound.Function, err = aggregate.Resolve(call.Name, argType, call.Distinct); err != nil {
		return nil, err
	}
	for _, earlier := range g.calls {
		if earlier.Arg == bound.Arg && earlier.Output.Name == name+text {
			return earlier.Output, nil
		}
	}
	bound.Output = expr.NewColumn(name+text, bound.Function.Result)
	g.calls = append(g.calls, bound)
	return bound.Output, nil
}

// aggregateArgument returns what is aggregated, or nil for all rows, and the call's text after its
// name. Aggregates leave out NULLs, so FILTER becomes a CASE.
func (x exprBinder) aggregateArgument(call *ast.Call) (arg expr.Expr, text string, err error) {
	text = "(*)"
	if !call.Star {
		if arg, err = x.value(call.Args[0]); err != nil {
			return nil, "", err
		}
		if text = "(" + arg.String() + ")"; call.Distinct {
			text = "(DISTINCT " + arg.String() + ")"
		}
	}
	if call.Filter == nil {
		return arg, text, nil
	}
	x.clause = "FILTER"
	condition, err := x.condition(call.Filter)
	if err != nil {
		return nil, "", err
	}
	if arg == nil {
		arg = expr.Bool(true)
	}
	arg, err = expr.Case(x.env, []expr.Expr{condition}, []expr.Expr{arg, expr.Null(arg.Type())})
	return arg, text + " FILTER (WHERE " + condition.String() + ")", err
}

// apply aggregates r, and rewrites the expressions that follow to use the result.
func (g *grouping) apply(b *binder, r *relation, outputs, order []output, having expr.Expr) (_ *relation, err error) {
	node := &Aggregate{Input: g.inputs.over(r.node), Keys: g.keys, Window: g.window, Calls: g.calls}
	for _, list := range [][]output{outputs, order} {
		for i, o := range list {
			if list[i].expr, err = g.overResult(o.expr, node); err != nil {
				return nil, diag.Locate(err, o.pos)
			}
		}
	}
	if having, err = g.overResult(having, node); err != nil {
		return nil, err
	}
	result := b.aggregated(r, node)
	result.node = newFilter(node, expr.Conjuncts(having))
	return result, nil
}

func (g *grouping) overResult(e expr.Expr, node *Aggregate) (expr.Expr, error) {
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
	available := node.Columns()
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
