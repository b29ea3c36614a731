package planner

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// orderForms has the parameters of each order call besides its key, and how it is written.
var orderForms = map[string]struct {
	parameters []string
	usage      string
}{
	"DEDUP":      {[]string{"within"}, "write DEDUP(stream, key => column [, within => 10 MINUTES])"},
	"RESEQUENCE": {[]string{"seq", "first", "timeout"}, "write RESEQUENCE(stream, key => column, seq => column [, first => 1] [, timeout => 1 MINUTE])"},
}

// arguments is those of a call that have names.
type arguments struct {
	exprBinder
	function, usage string
	values          map[string]ast.Expr
}

func newArguments(x exprBinder, function, usage string, named []ast.NamedArg, parameters []string) (arguments, error) {
	args := arguments{x, function, usage, map[string]ast.Expr{}}
	for _, arg := range named {
		name := strings.ToLower(arg.Name.Text)
		if !slices.Contains(parameters, name) {
			return args, diag.At(arg.Name.Pos, "%s has no argument %s", function, name).Hintf("%s", usage).Suggest(name, parameters)
		}
		if args.values[name] != nil {
			return args, diag.At(arg.Name.Pos, "%s has two values for its argument %s", function, name)
		}
		args.values[name] = arg.Value
	}
	return args, nil
}

// span returns a duration in microseconds, or 0 if it is not given.
func (a arguments) span(name string) (int64, error) {
	given := a.values[name]
	if given == nil {
		return 0, nil
	}
	value, err := a.bind(given)
	if err != nil {
		return 0, err
	}
	d, isDuration := expr.ConstDuration(value)
	if !isDuration {
		return 0, diag.At(given.Position(), "the argument %s of %s must be a constant duration", name, a.function).Hintf("%s", a.usage)
	}
	if micros, fixed := d.Fixed(); fixed && micros > 0 {
		return micros, nil
	}
	return 0, diag.At(given.Position(), "the argument %s of %s must be greater than zero, and not in months or years", name, a.function).Hintf("%s", a.usage)
}

// orderCall binds DEDUP or RESEQUENCE.
func (b *binder) orderCall(call *ast.OrderCall) (*relation, error) {
	r, err := b.from(call.Input, nil)
	if err != nil {
		return nil, err
	}
	form := orderForms[call.Name]
	args, err := newArguments(b.in(call.Name, r.scope), call.Name, form.usage, call.Named, append([]string{"key"}, form.parameters...))
	if err != nil {
		return nil, err
	}
	if len(call.Keys) == 0 {
		return nil, diag.Errorf("%s lacks its key", call.Name).Hintf("%s", form.usage)
	}
	if err := refuseUpdates(call.Name, r); err != nil {
		return nil, err
	}
	var x extension
	var keys []*expr.Column
	for _, e := range call.Keys {
		key, err := args.value(e)
		if err != nil {
			return nil, err
		}
		if c := x.column("", key); !slices.Contains(keys, c) {
			keys = append(keys, c)
		}
	}
	if r.node = x.over(r.node); call.Name == "DEDUP" {
		return b.dedup(r, keys, args)
	}
	return b.resequence(r, keys, args)
}

func refuseUpdates(what string, r *relation) error {
	if !Updates(r.node) {
		return nil
	}
	return diag.Errorf("%s needs rows that are final, and its input updates them", what).
		Hintf("apply it to the stream before that is grouped or joined, or use EMIT FINAL")
}

// inputName is the default alias of an order call or a window in FROM.
func inputName(from ast.Relation) string {
	switch from := from.(type) {
	case *ast.Table:
		return cmp.Or(from.Alias.Name.Text, defaultAlias(from))
	case *ast.Subquery:
		return from.Alias.Name.Text
	case *ast.OrderCall:
		return cmp.Or(from.Alias.Name.Text, inputName(from.Input))
	case *ast.Windows:
		return windowsName(from)
	case *ast.Behind:
		return cmp.Or(from.Alias.Name.Text, defaultAlias(from.Stream))
	case *ast.Rejected:
		return cmp.Or(from.Alias.Name.Text, defaultAlias(from.Stream))
	}
	return ""
}

func (b *binder) dedup(r *relation, keys []*expr.Column, args arguments) (*relation, error) {
	within, err := args.span("within")
	if err != nil {
		return nil, err
	}
	t, err := b.inTurn(r, keys, false)
	if err != nil {
		return nil, err
	}
	b.warnOfClock("the within of DEDUP", within, r, t)
	n := &Dedup{Turns: t.of(keys), Within: within}
	if within == 0 {
		n.TTL = b.keyTTL()
	}
	if n.Within == 0 && n.TTL == 0 {
		n.dropClock()
	}
	result := &relation{node: n, scope: r.scope, times: t.times, order: t.order, flow: unordered, key: r.key}
	if t.isResequenced {
		result.times = r.times // no row waits here
	} else if r.resequenced() != nil {
		result.flow = grouped // the keys of the sequence have been scattered
	}
	if r.key == nil && n.Within == 0 && n.TTL == 0 {
		result.key = keyOf(keys)
	}
	return result, nil
}

func (b *binder) resequence(r *relation, keys []*expr.Column, args arguments) (_ *relation, err error) {
	n := &Resequence{TTL: b.keyTTL(), Gap: expr.NewColumn("gap", column.BigInt), Reached: expr.NewColumn("$reached", column.BigInt)}
	if n.Timeout, err = args.span("timeout"); err != nil {
		return nil, err
	}
	if n.First, err = firstNumber(args); err != nil {
		return nil, err
	}
	seq, err := sequenceNumber(args)
	if err != nil {
		return nil, err
	}
	var x extension
	n.Seq = x.column("$seq", seq)
	n.SeqText, r.node = expr.Strings(seq.(*expr.Call).Args)[0], x.over(r.node)
	t, err := b.inTurn(r, keys, false)
	if err != nil {
		return nil, err
	}
	b.warnOfClock("the timeout of RESEQUENCE", n.Timeout, r, t)
	if n.Turns = t.of(keys); !t.time.ByClock {
		n.Place, n.Reached = t.time.Time, expr.NewColumn("$reached", column.Timestamp)
	} else if len(t.order) > 0 && t.order[0].Column.Name == "$position" {
		n.Place = t.order[0].Column
	}
	if n.Patience() == 0 {
		n.dropClock()
	}
	order := keyOf(slices.Concat([]*expr.Column{n.Reached}, keys, []*expr.Column{n.Seq}))
	return &relation{
		node: n, scope: append(slices.Clip(r.scope), binding{name: "gap", column: n.Gap}), times: t.times,
		order: order.sortKeys(asExprs(n.Columns())), flow: unordered, key: r.key,
	}, nil
}

// sequenceNumber returns the argument seq, in which a NULL is a bad row.
func sequenceNumber(args arguments) (expr.Expr, error) {
	given := args.values["seq"]
	if given == nil {
		return nil, diag.Errorf("RESEQUENCE lacks its seq").Hintf("%s", args.usage)
	}
	seq, err := args.value(given)
	if err != nil {
		return nil, err
	}
	if t := seq.Type(); t != column.Int && t != column.BigInt {
		return nil, diag.At(given.Position(), "a sequence number must be an INT or a BIGINT, not %s", expr.Describe(seq)).Hintf("convert it with CAST(… AS BIGINT)")
	}
	if len(expr.Columns(seq)) == 0 {
		return nil, diag.At(given.Position(), "a sequence number cannot be a constant").Hintf("%s", args.usage)
	}
	return expr.Required(seq, diag.Errorf("the sequence number %s is NULL", seq))
}

func firstNumber(args arguments) (int64, error) {
	given := args.values["first"]
	if given == nil {
		return 1, nil
	}
	value, err := args.value(given)
	if err != nil {
		return 0, err
	}
	first, ok := constantInteger(value)
	if !ok || first < 0 {
		return 0, diag.At(given.Position(), "the argument first of RESEQUENCE must be a constant whole number, 0 or more").Hintf("%s", args.usage)
	}
	return first, nil
}

// keyTTL returns state_ttl, which a query that ends does not need.
func (b *binder) keyTTL() int64 {
	if b.mode == Bounded {
		return 0
	}
	return b.StateTTL
}
