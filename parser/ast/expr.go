package ast

import (
	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// Expr is an expression. An operator's position is that of its symbol or keyword;
// any other expression's is its first token.
type Expr interface {
	Node
	expr()
}

// LiteralKind says how a literal was written.
type LiteralKind int

// The kinds of literal.
const (
	Null LiteralKind = iota
	Bool
	Number
	String
)

// Literal is a constant. Text is "true" or "false", a number's unsigned digits as written,
// or a string's value.
type Literal struct {
	diag.Pos
	Kind LiteralKind
	Text string
}

// Interval is a constant duration: 5 SECONDS, INTERVAL '5' SECOND, INTERVAL '5 seconds'.
type Interval struct {
	diag.Pos
	Value calendar.Duration
}

// Column is a column's name, with the name of its relation if that was written.
type Column struct {
	diag.Pos
	Relation string
	Name     string
}

// Unary is "-", "+" or "NOT" before an operand. NOT IN, NOT LIKE, NOT BETWEEN and IS NOT are
// a NOT around the positive form.
type Unary struct {
	diag.Pos
	Op      string
	Operand Expr
}

// Binary is one of + - * / DIV % || = <> < <= > >= AND OR, or "IS DISTINCT FROM".
type Binary struct {
	diag.Pos
	Op          string
	Left, Right Expr
}

// Is is "IS NULL", "IS TRUE" or "IS FALSE"; What is the last word.
type Is struct {
	diag.Pos
	Operand Expr
	What    string
}

// In is operand IN (list).
type In struct {
	diag.Pos
	Operand Expr
	List    []Expr
}

// Between is operand BETWEEN low AND high.
type Between struct {
	diag.Pos
	Operand, Low, High Expr
}

// Like is LIKE or, with IgnoreCase, ILIKE. Escape is empty unless ESCAPE was written.
type Like struct {
	diag.Pos
	Operand, Pattern Expr
	Escape           string
	IgnoreCase       bool
}

// Case is a CASE expression. Operand and Else may be nil.
type Case struct {
	diag.Pos
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a CASE.
type When struct{ Condition, Result Expr }

// Cast is CAST, TRY_CAST, x::type, or a typed literal such as TIMESTAMP '2026-01-01'.
type Cast struct {
	diag.Pos
	Operand Expr
	Type    TypeName
	Try     bool
}

// Call is a call of a scalar function, an aggregate or a window. Name is in lower case.
type Call struct {
	diag.Pos
	Name     string
	Args     []Expr
	Named    []NamedArg
	Star     bool // COUNT(*)
	Distinct bool
	OrderBy  []OrderItem // after the arguments of an aggregate
	Filter   Expr        // FILTER (WHERE …), or nil
	Over     *Over       // or nil
}

// NamedArg is name => value.
type NamedArg struct {
	Name  Name
	Value Expr
}

// TypeName is a type as written: Name is in upper case, with single spaces ("DOUBLE PRECISION").
type TypeName struct {
	diag.Pos
	Name string
	Args []int
	// Members has the element of an ARRAY, or the fields of a ROW.
	Members []TypeMember
}

// TypeMember is a type inside another. An element has no name.
type TypeMember struct {
	Name Name
	Type TypeName
}

func (*Literal) expr()  {}
func (*Interval) expr() {}
func (*Column) expr()   {}
func (*Unary) expr()    {}
func (*Binary) expr()   {}
func (*Is) expr()       {}
func (*In) expr()       {}
func (*Between) expr()  {}
func (*Like) expr()     {}
func (*Case) expr()     {}
func (*Cast) expr()     {}
func (*Call) expr()     {}

// Operands returns the expressions directly inside e.
func Operands(e Expr) []Expr {
	var all []Expr
	add := func(operands ...Expr) {
		for _, operand := range operands {
			if operand != nil {
				all = append(all, operand)
			}
		}
	}
	switch e := e.(type) {
	case *Unary:
		add(e.Operand)
	case *Binary:
		add(e.Left, e.Right)
	case *Is:
		add(e.Operand)
	case *In:
		add(e.Operand)
		add(e.List...)
	case *Between:
		add(e.Operand, e.Low, e.High)
	case *Like:
		add(e.Operand, e.Pattern)
	case *Case:
		add(e.Operand)
		for _, when := range e.Whens {
			add(when.Condition, when.Result)
		}
		add(e.Else)
	case *Cast:
		add(e.Operand)
	case *Field:
		add(e.Operand)
	case *Subscript:
		add(e.Operand, e.Index)
	case *Row:
		add(e.Values...)
	case *Rows:
		add(e.Count)
	case *Call:
		add(e.Args...)
		for _, arg := range e.Named {
			add(arg.Value)
		}
		for _, item := range e.OrderBy {
			add(item.Expr)
		}
		add(e.Filter)
		add(e.Over.keys()...)
	}
	return all
}
