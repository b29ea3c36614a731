package ast

import (
	"stsql/internal/column"
	"stsql/internal/diag"
)

// Parameter is $1, $2 and so on. All those of one number share their Argument.
type Parameter struct {
	diag.Pos
	Number int
	*Argument
}

// Argument is the value that a program passes for a parameter.
type Argument struct {
	// Type is column.Null until the caller or, failing that, the planner has settled it.
	// Of a DECIMAL only the kind counts: the value has the digits that its text has.
	Type column.Type
	// Text spells the value, as CAST reads it.
	Text   string
	IsNull bool
	// IsPending says that the statement is only being described, and the value is not known.
	IsPending bool
}

func (*Parameter) expr() {}
