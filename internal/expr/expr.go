// Package expr holds typed scalar expressions, SQL's operators and casts, and evaluates them a
// batch at a time.
package expr

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// Expr is a *Column, a *Const, a *Call or an *Interval. Expressions never change once made.
type Expr interface {
	Type() column.Type
	String() string
}

// Env is what an expression may depend on besides its rows.
type Env struct {
	Zone *time.Location
	// Now is the instant at which the statement started.
	Now int64
	// StepTime is where a running query keeps the time of its current step.
	StepTime *atomic.Int64
	// Continuous says that the query may run for any length of time, so that "now" is StepTime.
	Continuous bool
}

// Column is a column of a plan. Its address is its identity; its name is only for people.
type Column struct {
	Name string
	// Relation is the alias of the stream that the column comes from, if that has one.
	Relation string
	typ      column.Type
}

// NewColumn returns a column that differs from all others.
func NewColumn(name string, t column.Type) *Column { return &Column{Name: name, typ: t} }

// Type returns the column's type.
func (c *Column) Type() column.Type { return c.typ }

func (c *Column) String() string {
	if c.Relation == "" {
		return c.Name
	}
	return c.Relation + "." + c.Name
}

// Types returns the type of each expression.
func Types[E Expr](exprs []E) []column.Type {
	types := make([]column.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

// Strings returns the text of each expression.
func Strings[E Expr](exprs []E) []string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.String()
	}
	return texts
}

// Interval is Count times a duration. It has no values of its own: an operator or a function
// takes it apart when it is bound.
type Interval struct {
	Length calendar.Duration
	Count  Expr
}

// Type returns column.Interval.
func (*Interval) Type() column.Type { return column.Interval }

func (i *Interval) String() string { return fmt.Sprintf("%s * INTERVAL %s", i.Count, i.Length) }

// Call applies a function or an operator to its arguments.
type Call struct {
	Function
	Args []Expr
	size int
}

// Function is one function, resolved for its arguments' types.
type Function struct {
	// Name and Template together must tell functions with equal arguments apart.
	Name string
	// Template writes a call, with a %s for each argument. If it is empty, calls are Name(args).
	Template string
	// Fixed is what the template has besides arguments, for those who write the call in another language: the word after IS,
	// the []*Const of IN, the escape of LIKE, the name of a ROW's field, or the calendar.Duration that is added to a time.
	Fixed  any
	Result column.Type
	// NewKernel makes the kernel of one evaluator. A kernel may keep state between batches.
	NewKernel func() Kernel
	// CanFail must be set if the kernel may call Fail. The planner does not move such calls.
	CanFail bool
	// SeesNulls turns off the rule that a NULL argument makes the result NULL.
	SeesNulls bool
	// Needs, if set, says whether an argument's value bore on a row's result. If it did not,
	// an error in that argument is no error of the row.
	Needs func(f *Frame, arg, row int) bool
}

// Type returns the type of the result.
func (c *Call) Type() column.Type { return c.Result }

func (c *Call) String() string {
	args := Strings(c.Args)
	if c.Template == "" {
		return c.Name + "(" + strings.Join(args, ", ") + ")"
	}
	operands := make([]any, len(args))
	for i, arg := range args {
		operands[i] = arg
		if inner, ok := c.Args[i].(*Call); ok && strings.HasPrefix(inner.Template, "%s ") {
			operands[i] = "(" + arg + ")"
		}
	}
	return fmt.Sprintf(c.Template, operands...)
}

// maxSize bounds an expression once BETWEEN, aliases and the like have repeated their operands.
const maxSize = 100_000

func newCall(fn Function, args []Expr) *Call {
	call := &Call{Function: fn, Args: args, size: 1 + len(args)}
	for _, arg := range args {
		if inner, ok := arg.(*Call); ok {
			call.size += inner.size
		}
	}
	return call
}

// CheckSize refuses an expression that has grown too large to evaluate.
func CheckSize(e Expr) error {
	if call, ok := e.(*Call); ok && call.size > maxSize {
		return diag.Errorf("the expression is too large").Hintf("compute its repeated parts in a subquery")
	}
	return nil
}

// Apply returns the call of fn or, if all arguments are constant, its value. A constant call that
// fails stays a call: it is an error only for the rows that reach it.
func Apply(fn Function, args ...Expr) (Expr, error) {
	call, constant := newCall(fn, args), true
	for _, arg := range args {
		if err := RequireValue(arg); err != nil {
			return nil, err
		}
		_, isConst := arg.(*Const)
		constant = constant && isConst
	}
	if err := CheckSize(call); err != nil {
		return nil, err
	}
	if constant {
		if value, err := Value(call); err == nil {
			return value, nil
		}
	}
	return call, nil
}

// RequireValue refuses an expression that cannot be a column or an argument.
func RequireValue(e Expr) error {
	if e.Type() == column.Interval {
		return diag.Errorf("a duration is not a value here").Hintf("add it to a TIMESTAMP or a DATE, or subtract it from one")
	}
	return nil
}

// Const is a constant: a vector of one row.
type Const struct{ Value *column.Vector }

// Type returns the constant's type.
func (c *Const) Type() column.Type { return c.Value.Type }

// IsNull reports whether the constant is NULL.
func (c *Const) IsNull() bool { return c.Value.IsNull(0) }

func (c *Const) String() string {
	text := convert.String(c.Value, 0, time.UTC)
	if c.IsNull() || c.Type().IsNumber() || c.Type() == column.Boolean {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Null returns the NULL of a type.
func Null(t column.Type) *Const {
	v := column.NewVector(t)
	v.AppendNulls(1)
	return &Const{v}
}

// Integer returns a constant of a type whose layout is Ints.
func Integer(t column.Type, n int64) *Const {
	return &Const{&column.Vector{Type: t, Ints: []int64{n}}}
}

// Bool returns TRUE or FALSE.
func Bool(b bool) *Const { return Integer(column.Boolean, Truth(b)) }

// Truth returns b as a BOOLEAN vector holds it.
func Truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Text returns a VARCHAR constant.
func Text(s string) *Const {
	v := column.NewVector(column.Varchar)
	v.AppendText([]byte(s))
	return &Const{v}
}

// ConstText returns the value of e if it is a VARCHAR constant that is not NULL.
func ConstText(e Expr) (string, bool) {
	c, ok := e.(*Const)
	if !ok || c.Type() != column.Varchar || c.IsNull() {
		return "", false
	}
	return string(c.Value.Text(0)), true
}

// Equal reports whether two expressions are written alike over the same columns.
func Equal(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && a.Type() == b.Type() && column.Same(a.Value, 0, b.Value, 0)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Name == b.Name && a.Template == b.Template && a.Result == b.Result &&
			slices.EqualFunc(a.Args, b.Args, Equal)
	}
	return a == b
}

// Walk calls visit on e and all that is inside it.
func Walk(e Expr, visit func(Expr)) {
	visit(e)
	if call, ok := e.(*Call); ok {
		for _, arg := range call.Args {
			Walk(arg, visit)
		}
	}
}

// Columns returns the columns that the expressions read, each once.
func Columns(exprs ...Expr) []*Column {
	var columns []*Column
	for _, e := range exprs {
		Walk(e, func(e Expr) {
			if c, ok := e.(*Column); ok && !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		})
	}
	return columns
}

// CanFail reports whether e may be an error for some row.
func CanFail(e Expr) bool {
	call, ok := e.(*Call)
	return ok && (call.CanFail || slices.ContainsFunc(call.Args, CanFail))
}

// Replace returns e with each outermost part replaced for which substitute gives a non-nil
// expression, which must have the same type.
func Replace(e Expr, substitute func(Expr) Expr) Expr {
	if replacement := substitute(e); replacement != nil {
		return replacement
	}
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	args := make([]Expr, len(call.Args))
	for i, arg := range call.Args {
		args[i] = Replace(arg, substitute)
	}
	return newCall(call.Function, args)
}
