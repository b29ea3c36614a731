package planner

import (
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// boundCall is a call of an aggregate, before its argument has a column.
type boundCall struct {
	function aggregate.Function
	// arg is what the function takes from each row. It is nil if that counts all rows.
	arg  expr.Expr
	text string
}

// rowOrder is the order in which FIRST_VALUE, STRING_AGG and the like see r's rows.
func (r *relation) rowOrder() []SortKey {
	if !r.hasWatermark() || r.resequenced() != nil {
		return r.order
	}
	return r.tieBroken([]SortKey{{Column: r.times[0].Time}})
}

// aggregateCall binds a call of an aggregate over rows that have an order.
func (x exprBinder) aggregateCall(call *ast.Call, order []SortKey) (bound boundCall, err error) {
	name := strings.ToUpper(call.Name)
	if signature := aggregate.Docs[call.Name].Signature; len(call.Named) > 0 {
		return bound, diag.Errorf("%s takes no named arguments", name).Hintf("write %s", signature)
	} else if call.Name == "count" && !call.Star && len(call.Args) == 0 {
		return bound, diag.Errorf("COUNT takes one argument").Hintf("write %s", signature)
	}
	c := aggregate.Call{Name: call.Name, Distinct: call.Distinct, RowOrder: orderOf(order)}
	for _, e := range call.Args {
		arg, err := x.value(e)
		if err != nil {
			return bound, err
		}
		c.Args = append(c.Args, arg)
	}
	for _, item := range call.OrderBy {
		key, err := x.value(item.Expr)
		if err != nil {
			return bound, err
		}
		c.OrderBy = append(c.OrderBy, expr.OrderKey{Expr: key, Direction: column.Direction{Descending: item.Descending, NullsFirst: item.NullsFirst}})
	}
	if bound.function, bound.arg, err = aggregate.Bind(x.env, c); err != nil {
		return bound, err
	}
	if bound.text = c.String(); call.Filter == nil {
		return bound, nil
	}
	return x.filtered(bound, call.Filter)
}

// filtered applies FILTER. Aggregates leave out NULLs, so it becomes a CASE.
func (x exprBinder) filtered(call boundCall, filter ast.Expr) (boundCall, error) {
	x.clause = "FILTER"
	condition, err := x.condition(filter)
	if err != nil {
		return call, err
	}
	if call.arg == nil {
		call.arg = expr.Bool(true)
	}
	call.text += " FILTER (WHERE " + condition.String() + ")"
	call.arg, err = expr.Case(x.env, []expr.Expr{condition}, []expr.Expr{call.arg, expr.Null(call.arg.Type())})
	return call, err
}

func (k SortKey) direction() column.Direction {
	return column.Direction{Descending: k.Descending, NullsFirst: k.NullsFirst}
}
