package planner

import (
	"maps"
	"slices"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/function"
	"stsql/parser/ast"
)

// exprBinder resolves the expressions of one clause.
type exprBinder struct {
	env    expr.Env
	clause string
	scope  scope
	// aliases are the select items that a name may refer to when no column has it.
	aliases []ast.SelectItem
	// unseenAliases are those that it may not, for the hint.
	unseenAliases []ast.SelectItem
	// grouping is nil where aggregates are not allowed.
	grouping *grouping
	inOver   bool
}

func (b *binder) in(clause string, s scope) exprBinder {
	return exprBinder{env: b.Expr, clause: clause, scope: s}
}

// value binds an expression that must be able to stand as a column.
func (x exprBinder) value(e ast.Expr) (expr.Expr, error) {
	bound, err := x.bind(e)
	if err == nil {
		err = diag.Locate(expr.RequireValue(bound), e.Position())
	}
	return bound, err
}

// condition binds an expression that must be a BOOLEAN.
func (x exprBinder) condition(e ast.Expr) (expr.Expr, error) {
	settleParameter(e, column.Boolean)
	bound, err := x.bind(e)
	if err == nil {
		bound, err = expr.Condition(bound, x.clause)
	}
	return bound, diag.Locate(err, e.Position())
}

func (x exprBinder) bind(e ast.Expr) (bound expr.Expr, err error) {
	switch e := e.(type) {
	case *ast.Column:
		return x.column(e)
	case *ast.Parameter:
		bound, err = x.parameter(e)
		return bound, diag.Locate(err, e.Pos)
	case *ast.Unary:
		if literal, ok := e.Operand.(*ast.Literal); ok && e.Op == "-" && literal.Kind == ast.Number {
			return x.bind(&ast.Literal{Pos: e.Pos, Kind: ast.Number, Text: "-" + literal.Text})
		}
	case *ast.Call:
		if e.Over != nil || slices.Contains(overFunctions, e.Name) {
			bound, err = x.over(e)
			return bound, diag.Locate(err, e.Pos)
		}
		if _, ok := aggregate.Docs[e.Name]; ok {
			bound, err = x.aggregate(e)
			return bound, diag.Locate(err, e.Pos)
		}
		if isWindowBound(e) {
			return x.windowBound(e)
		}
		if err := checkScalarCall(e); err != nil {
			return nil, err
		}
	}
	args, err := x.operands(e)
	if err != nil {
		return nil, err
	}
	bound, err = x.apply(e, args)
	return bound, diag.Locate(err, e.Position())
}

// operands binds those of e, in the order of ast.Operands.
func (x exprBinder) operands(e ast.Expr) (args []expr.Expr, err error) {
	operands := ast.Operands(e)
	args = make([]expr.Expr, len(operands))
	for i, operand := range operands {
		if openParameter(operand) == nil {
			if args[i], err = x.bind(operand); err != nil {
				return nil, err
			}
		}
	}
	if slices.Contains(args, nil) {
		err = x.inferParameters(e, operands, args)
	}
	return args, err
}

// apply makes e from its operands, which come in the order of ast.Operands.
func (x exprBinder) apply(e ast.Expr, args []expr.Expr) (expr.Expr, error) {
	switch e := e.(type) {
	case *ast.Literal:
		return literal(e)
	case *ast.Interval:
		return expr.NewInterval(e.Value), nil
	case *ast.Unary:
		if e.Op == "NOT" {
			return expr.Not(args[0])
		}
		return expr.Sign(x.env, e.Op, args[0])
	case *ast.Binary:
		return x.binary(e.Op, args[0], args[1])
	case *ast.Is:
		return expr.Is(args[0], e.What)
	case *ast.In:
		return expr.In(x.env, args[0], args[1:])
	case *ast.Between:
		return x.between(args[0], args[1], args[2])
	case *ast.Like:
		return function.Like(x.env, args[0], args[1], e.Escape, e.IgnoreCase)
	case *ast.Case:
		return x.choice(e, args)
	case *ast.Field:
		return function.Field(x.env, args[0], e.Name)
	case *ast.Subscript:
		return function.Subscript(x.env, args[0], args[1])
	case *ast.Row:
		return function.Row(e.Names, args)
	case *ast.Rows:
		return nil, diag.Errorf("a number of ROWS cannot stand here").Hintf("%s", countUsage)
	case *ast.Cast:
		return x.cast(e, args[0])
	case *ast.Call:
		return function.Bind(x.env, e.Name, args)
	}
	return nil, diag.Errorf("this expression is not supported yet")
}

func literal(e *ast.Literal) (expr.Expr, error) {
	switch e.Kind {
	case ast.Bool:
		return expr.Bool(e.Text == "true"), nil
	case ast.Number:
		return expr.Number(e.Text)
	case ast.String:
		return expr.Text(e.Text), nil
	}
	return expr.Null(column.Null), nil
}

func (x exprBinder) column(ref *ast.Column) (expr.Expr, error) {
	if c := x.grouping.windowColumn(ref); c != nil {
		return c, nil
	}
	if e := x.aliased(ref); e != nil {
		x.aliases = nil
		return x.bind(e)
	}
	if owner := (&ast.Column{Pos: ref.Pos, Name: ref.Relation}); x.scope.isField(ref) {
		return x.bind(&ast.Field{Pos: ref.Pos, Operand: owner, Name: ref.Name})
	}
	c, err := x.scope.resolve(ref)
	if err != nil {
		return nil, x.suggestMore(err, ref)
	}
	x.grouping.saw(c, ref.Pos)
	return c, nil
}

// aliased returns the select item that ref names, or nil. A column of that name comes first.
func (x exprBinder) aliased(ref *ast.Column) ast.Expr {
	i := slices.IndexFunc(x.aliases, func(item ast.SelectItem) bool { return strings.EqualFold(item.Alias, ref.Name) })
	if i < 0 || ref.Relation != "" || len(x.scope.matching(ref)) > 0 {
		return nil
	}
	return x.aliases[i].Expr
}

// suggestMore looks for a near name among those that are not in the scope.
func (x exprBinder) suggestMore(err error, ref *ast.Column) error {
	if len(x.scope.matching(ref)) > 0 || ref.Relation != "" {
		return err
	}
	if i := slices.IndexFunc(x.unseenAliases, func(item ast.SelectItem) bool { return strings.EqualFold(item.Alias, ref.Name) }); i >= 0 {
		if call, ok := x.unseenAliases[i].Expr.(*ast.Call); ok && call.Over != nil {
			return diag.From(err).Hintf("%s comes before OVER; put the condition in QUALIFY", x.clause)
		}
		return diag.From(err).Hintf("%s cannot use a name that SELECT gives; repeat the expression, or use a subquery", x.clause)
	}
	var names []string
	for _, item := range x.aliases {
		names = append(names, item.Alias)
	}
	if x.grouping != nil && x.grouping.window != nil {
		names = append(names, windowColumns...)
	}
	return x.scope.unknown(ref, names...)
}

func (x exprBinder) binary(op string, left, right expr.Expr) (expr.Expr, error) {
	switch op {
	case "AND", "OR":
		return expr.Logic(op, left, right)
	case "||":
		return function.Concat(x.env, left, right)
	case "+", "-", "*", "/", "DIV", "%":
		return expr.Arithmetic(x.env, op, left, right)
	}
	return expr.Compare(x.env, op, left, right)
}

func (x exprBinder) between(operand, low, high expr.Expr) (expr.Expr, error) {
	above, err := expr.Compare(x.env, ">=", operand, low)
	if err != nil {
		return nil, err
	}
	below, err := expr.Compare(x.env, "<=", operand, high)
	if err != nil {
		return nil, err
	}
	return expr.Logic("AND", above, below)
}

func (x exprBinder) choice(e *ast.Case, args []expr.Expr) (_ expr.Expr, err error) {
	var operand expr.Expr
	if e.Operand != nil {
		operand, args = args[0], args[1:]
	}
	if e.Else == nil {
		args = append(args, expr.Null(column.Null))
	}
	var conditions, results []expr.Expr
	for _, when := range e.Whens {
		condition := args[0]
		if operand != nil {
			if condition, err = expr.Compare(x.env, "=", operand, condition); err != nil {
				return nil, diag.Locate(err, when.Condition.Position())
			}
		}
		conditions, results, args = append(conditions, condition), append(results, args[1]), args[2:]
	}
	return expr.Case(x.env, conditions, append(results, args[0]))
}

func (x exprBinder) cast(e *ast.Cast, operand expr.Expr) (expr.Expr, error) {
	to, err := Type(e.Type)
	if err != nil {
		return nil, err
	}
	if e.Try {
		return expr.TryCast(x.env, operand, to)
	}
	cast, err := expr.Cast(x.env, operand, to)
	if isLiteral := e.Pos == e.Type.Pos; isLiteral && err == nil {
		return expr.Value(cast) // a mistake in DATE '…' is the query's, not a row's
	}
	return cast, err
}

func checkScalarCall(call *ast.Call) error {
	name := strings.ToUpper(call.Name)
	switch {
	case isWindow(call):
		return diag.At(call.Pos, "%s belongs in GROUP BY", name).Hintf("select the window as window_start or window_end")
	case call.Name == unnestName:
		return diag.At(call.Pos, "UNNEST of one array can stand in FROM, or as a whole item of a SELECT without GROUP BY").
			Hintf("write FROM orders, UNNEST(items) AS item")
	case !function.Exists(call.Name):
		names := slices.Concat(aggregate.Names(), slices.Sorted(maps.Keys(windowParameters)), function.Names())
		return diag.At(call.Pos, "unknown function %s", call.Name).OfKind(diag.UnknownFunction).Hintf("SHOW FUNCTIONS lists them all").Suggest(call.Name, names)
	case call.Star || call.Distinct || call.Filter != nil:
		return diag.At(call.Pos, "%s is not an aggregate, so it takes no *, DISTINCT or FILTER", call.Name)
	case len(call.Named) > 0:
		return diag.At(call.Named[0].Name.Pos, "%s takes no named arguments", call.Name)
	}
	return nil
}

// conjuncts returns the parts that e, which may be nil, joins with AND.
func conjuncts(e ast.Expr) []ast.Expr {
	if and, ok := e.(*ast.Binary); ok && and.Op == "AND" {
		return append(conjuncts(and.Left), conjuncts(and.Right)...)
	} else if e == nil {
		return nil
	}
	return []ast.Expr{e}
}
