package ast

import "stsql/internal/diag"

// Field is operand.name. For two bare names see Column, whose Relation may turn out to be a column.
type Field struct {
	diag.Pos
	Operand Expr
	Name    string
}

// Subscript is operand[index].
type Subscript struct {
	diag.Pos
	Operand, Index Expr
}

// Row is ROW(a, b), which has no Names, or {'x': a, 'y': b}.
type Row struct {
	diag.Pos
	Names  []string
	Values []Expr
}

// Unnest is UNNEST in FROM. As the right side of a join it may use the columns of the left.
type Unnest struct {
	diag.Pos
	Array      Expr
	Ordinality bool
	Alias      Alias
}

func (*Field) expr()      {}
func (*Subscript) expr()  {}
func (*Row) expr()        {}
func (*Unnest) relation() {}
