package ast

import "stsql/internal/diag"

// Windows is TUMBLE, HOP, CUMULATE or SESSION in FROM.
type Windows struct {
	diag.Pos
	Input Relation
	// Partition has the columns of a SESSION's PARTITION BY.
	Partition []*Column
	// Call is the window as GROUP BY would have it.
	Call  *Call
	Alias Alias
}

func (*Windows) relation() {}
