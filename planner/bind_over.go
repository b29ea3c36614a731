package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

var (
	rankFunctions = []string{"row_number", "rank", "dense_rank"}
	// overFunctions are those that need OVER.
	overFunctions = append([]string{"lag", "lead"}, rankFunctions...)
)

// overClause is the calls of one SELECT that share a PARTITION BY and an ORDER BY.
type overClause struct {
	pos         diag.Pos
	keys, order []expr.Expr
	directions  []SortKey // for each of order, with no column
	// backwards turns the order round, which makes LAG of LEAD.
	backwards bool
	calls     []*overCall
}

// overCall is a call with OVER before the rows are grouped, when its operands have no columns yet.
type overCall struct {
	OverCall
	// bindArg returns what the call takes from each row, for rows that have an order.
	bindArg func(order []SortKey) (boundCall, error)
	arg     expr.Expr
	// preceding is the number or the duration of a RANGE, or nil.
	preceding expr.Expr
	pos       diag.Pos
}

func (c *overClause) sameAs(other *overClause) bool {
	return c.backwards == other.backwards && slices.Equal(c.directions, other.directions) &&
		slices.EqualFunc(c.keys, other.keys, expr.Equal) && slices.EqualFunc(c.order, other.order, expr.Equal)
}

// add returns the column of a call, which it shares with an earlier one that is the same.
func (c *overClause) add(name, frame string, call *overCall) (*expr.Column, error) {
	bound, err := call.bindArg(nil)
	if err != nil {
		return nil, err
	}
	for _, earlier := range c.calls {
		if earlier.Output.Name == bound.text+frame && (bound.arg == nil || expr.Equal(earlier.arg, bound.arg)) {
			return earlier.Output, nil
		}
	}
	call.Name, call.arg, call.Output = name, bound.arg, expr.NewColumn(bound.text+frame, bound.function.Result)
	c.calls = append(c.calls, call)
	return call.Output, nil
}

func (c *overClause) onlyRanks() bool {
	return !slices.ContainsFunc(c.calls, func(call *overCall) bool { return !slices.Contains(rankFunctions, call.Name) })
}

func (x exprBinder) over(call *ast.Call) (expr.Expr, error) {
	name := strings.ToUpper(call.Name)
	_, isAggregate := aggregate.Docs[call.Name]
	switch {
	case call.Over == nil:
		return nil, diag.Errorf("%s needs OVER", name).Hintf("write %s(…) OVER (PARTITION BY key ORDER BY ts)", name)
	case !isAggregate && !slices.Contains(overFunctions, call.Name):
		return nil, diag.Errorf("%s is not supported with OVER", name).OfKind(diag.Unsupported).Hintf("OVER follows an aggregate, LAG, LEAD, ROW_NUMBER, RANK or DENSE_RANK").
			Suggest(call.Name, slices.Concat(overFunctions, aggregate.Names()))
	case x.clause == "WHERE" || x.clause == "HAVING":
		return nil, diag.Errorf("OVER is not allowed in %s", x.clause).Hintf("put the condition in QUALIFY")
	case x.grouping == nil || x.inOver:
		return nil, diag.Errorf("OVER is not allowed in %s", x.clause).Hintf("compute it in a subquery")
	case !isAggregate && (call.Star || call.Distinct || call.Filter != nil || len(call.Named) > 0):
		return nil, diag.Errorf("%s takes no *, DISTINCT, FILTER or named arguments", name)
	}
	x.clause, x.inOver = "another call with OVER", true
	clause, err := x.overClause(call)
	switch {
	case err != nil:
		return nil, err
	case isAggregate:
		return x.overAggregate(clause, call)
	case !slices.Contains(rankFunctions, call.Name):
		return x.lag(clause, call)
	case len(call.Args) > 0:
		return nil, diag.Errorf("%s takes no arguments", name).Hintf("say what to rank by in OVER (ORDER BY …)")
	}
	return clause.add(call.Name, "", &overCall{OverCall: OverCall{Frame: Frame{Unbounded: true}}, pos: call.Pos, bindArg: fixedArg(name+"()", nil, column.BigInt)})
}

func fixedArg(text string, arg expr.Expr, result column.Type) func([]SortKey) (boundCall, error) {
	return func([]SortKey) (boundCall, error) {
		return boundCall{function: aggregate.Function{Result: result}, arg: arg, text: text}, nil
	}
}

// overClause returns the SELECT's clause that a call belongs to.
func (x exprBinder) overClause(call *ast.Call) (*overClause, error) {
	c := &overClause{pos: call.Over.Pos, backwards: call.Name == "lead"}
	for _, e := range call.Over.PartitionBy {
		key, err := x.value(e)
		if err != nil {
			return nil, err
		}
		c.keys = append(c.keys, key)
	}
	for _, item := range call.Over.OrderBy {
		key, err := x.value(item.Expr)
		if err != nil {
			return nil, err
		}
		c.order, c.directions = append(c.order, key), append(c.directions, SortKey{Descending: item.Descending, NullsFirst: item.NullsFirst})
	}
	if i := slices.IndexFunc(x.grouping.overs, c.sameAs); i >= 0 {
		return x.grouping.overs[i], nil
	}
	x.grouping.overs = append(x.grouping.overs, c)
	return c, nil
}

func (x exprBinder) overAggregate(clause *overClause, call *ast.Call) (expr.Expr, error) {
	bound := &overCall{pos: call.Pos, bindArg: func(order []SortKey) (boundCall, error) { return x.aggregateCall(call, order) }}
	frame := call.Over.Frame
	if frame == nil {
		frame = &ast.Frame{Range: true, Unbounded: true}
	}
	bound.Frame = Frame{Range: frame.Range, Unbounded: frame.Unbounded}
	unit, start := " ROWS ", "CURRENT ROW"
	if frame.Range {
		unit = " RANGE "
	}
	if frame.Unbounded {
		start = "UNBOUNDED PRECEDING"
	} else if frame.Preceding != nil {
		amount, err := x.preceding(frame, clause, bound)
		if err != nil {
			return nil, diag.Locate(err, frame.Preceding.Position())
		}
		start = amount + " PRECEDING"
	}
	if frame.Range && frame.Unbounded {
		unit, start = "", ""
	}
	return clause.add(call.Name, unit+start, bound)
}

// preceding gives a call the start of its frame, and returns that as text.
func (x exprBinder) preceding(frame *ast.Frame, clause *overClause, call *overCall) (string, error) {
	amount, err := x.bind(frame.Preceding)
	if err != nil {
		return "", err
	}
	if !frame.Range {
		var ok bool
		if call.Frame.Rows, ok = constantInteger(amount); !ok {
			return "", diag.Errorf("ROWS needs a whole number").Hintf("for a length of time, write RANGE")
		}
		return amount.String(), nil
	}
	if len(clause.order) != 1 {
		return "", diag.Errorf("RANGE with PRECEDING needs ORDER BY with exactly one key")
	}
	of := clause.order[0].Type()
	d, isDuration := expr.ConstDuration(amount)
	span, fixed := d.Fixed()
	switch {
	case isDuration && (!fixed || span < 0):
		return "", diag.Errorf("a RANGE cannot be negative, or in months or years, whose length varies").Hintf("write it in days")
	case isDuration && (of.IsTime() || of.IsNumber()):
		call.Frame.Span, call.preceding = span, expr.NewInterval(calendar.Duration{Micros: span})
		return calendar.Span(span), nil
	case !isDuration && amount.Type().IsNumber() && of.IsNumber():
		call.preceding = amount
		return amount.String(), nil
	}
	return "", diag.Errorf("this RANGE does not fit ORDER BY %s", expr.Describe(clause.order[0])).
		Hintf("a time takes a duration, as in RANGE 10 SECONDS PRECEDING, and a number takes a number; to count rows, write ROWS")
}

func constantInteger(e expr.Expr) (int64, bool) {
	c, ok := e.(*expr.Const)
	if !ok || !c.Type().IsInteger() || c.Value.IsNull(0) {
		return 0, false
	}
	return c.Value.Ints[0], true
}

// lag binds LAG or LEAD(value [, rows [, default]]).
func (x exprBinder) lag(clause *overClause, call *ast.Call) (_ expr.Expr, err error) {
	name := strings.ToUpper(call.Name)
	if len(call.Args) < 1 || len(call.Args) > 3 {
		return nil, diag.Errorf("wrong arguments for %s", name).Hintf("write %s(value [, rows [, default]])", name)
	}
	args := []expr.Expr{nil, expr.Integer(column.BigInt, 1), nil}
	for i, e := range call.Args {
		if args[i], err = x.value(e); err != nil {
			return nil, err
		}
	}
	rows, ok := constantInteger(args[1])
	if !ok || rows < 0 {
		return nil, diag.At(call.Args[1].Position(), "the rows of %s must be a constant whole number, and not negative", name)
	}
	lagged := func(value expr.Expr) (*expr.Column, error) {
		text := name + "(" + value.String() + ", " + strconv.FormatInt(rows, 10) + ")"
		return clause.add("lag", "", &overCall{OverCall: OverCall{Frame: Frame{Rows: rows}}, pos: call.Pos, bindArg: fixedArg(text, value, value.Type())})
	}
	value, err := lagged(args[0])
	if err != nil || args[2] == nil {
		return value, err
	}
	// The default is for a row that is not there, and not for a NULL in one that is.
	isThere, err := lagged(expr.Bool(true))
	if err != nil {
		return nil, err
	}
	return expr.Case(x.env, []expr.Expr{isThere}, []expr.Expr{value, args[2]})
}

// edge returns the value by which a RANGE goes, and that at which each row's frame starts.
func (b *binder) edge(r *relation, key SortKey, preceding expr.Expr) (of, edge expr.Expr, err error) {
	of, op := expr.Expr(key.Column), "-"
	if key.Descending {
		op = "+"
	}
	if _, isDuration := expr.ConstDuration(preceding); isDuration {
		if t, ok := r.followed(of); ok && !t.borrowed {
			of = t.Time
		} else if of, err = b.asInstant(of); err != nil {
			return nil, nil, err
		}
	}
	if edge, err = expr.Arithmetic(b.Expr, op, of, preceding); err != nil {
		return nil, nil, err
	}
	both, err := expr.Unify(b.Expr, "compare", of, edge)
	if err != nil {
		return nil, nil, err
	}
	return both[0], both[1], nil
}

// applyOvers adds the results of a SELECT's calls with OVER to r, and then applies QUALIFY.
func (b *binder) applyOvers(r *relation, g *grouping, qualify expr.Expr) (_ *relation, err error) {
	conditions := expr.Conjuncts(qualify)
	// Calls in event-time order need the watermark, which others may use up. Only the last rank can have a limit.
	turn := func(c *overClause) int {
		switch {
		case len(c.calls) == 1 && c.onlyRanks() && limitOf(c.calls[0].Output, conditions) < unlimited:
			return 3
		case c.onlyRanks():
			return 2
		case len(c.order) > 0 && !c.backwards && !c.directions[0].Descending && slices.ContainsFunc(r.times, func(t EventTime) bool { return c.order[0] == t.Named }):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(g.overs, func(x, y *overClause) int { return cmp.Compare(turn(x), turn(y)) })
	for _, clause := range g.overs {
		if r, err = b.applyOver(r, g, clause); err != nil {
			return nil, diag.Locate(err, clause.pos)
		}
	}
	if conditions, err = r.limitRank(conditions); err != nil {
		return nil, err
	}
	r.node = newFilter(r.node, conditions)
	return r, nil
}
