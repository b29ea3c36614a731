package ast

import "stsql/internal/diag"

// OrderCall is DEDUP or RESEQUENCE in FROM. Name is in upper case.
type OrderCall struct {
	diag.Pos
	Name  string
	Input Relation
	// Keys is the argument key, and Named has the others.
	Keys  []Expr
	Named []NamedArg
	Alias Alias
}

func (*OrderCall) relation() {}

// Rows is n ROWS, as an argument of a count window.
type Rows struct {
	diag.Pos
	Count Expr
}

func (*Rows) expr() {}
