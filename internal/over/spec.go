// Package over holds the operators of calls with OVER. New gives each row an aggregate over a frame, LAG
// or a rank, for rows that come in order. NewRevised does so for any rows, and NewTop keeps those of the first ranks.
package over

import (
	"slices"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/order"
)

// Spec describes the calls that share a PARTITION BY and an ORDER BY. Numbers are columns of the
// input, which has each key's rows in order and takes none back.
type Spec struct {
	Types []column.Type
	Keys  []int
	// Order tells which rows are peers, unless NoPeers is set. If it is empty, all of a key's rows are.
	Order   []order.Key
	NoPeers bool
	// Time is the column that the watermark speaks of, or -1. Peers are equal in it.
	Time int
	// Keep is how long after its last row's Time a key is forgotten, or Forever.
	Keep  int64
	Calls []Call
}

func (s *Spec) outputTypes() []column.Type {
	types := slices.Clone(s.Types)
	for _, call := range s.Calls {
		types = append(types, call.Result)
	}
	return types
}

// Forever is the Keep of keys that are never forgotten.
const Forever = -1

// Kind is what a call computes.
type Kind int

// The kinds of call.
const (
	Aggregate Kind = iota
	Min
	Max
	Lag // the first row of its frame, if that is full
	RowNumber
	Rank
	DenseRank
)

// Call is one column of results.
type Call struct {
	Kind   Kind
	Result column.Type
	// Function is that of an Aggregate, a Min or a Max.
	Function aggregate.Function
	// Arg is -1 if there is none.
	Arg   int
	Frame Frame
}

// Start is where a frame starts.
type Start int

// The starts of a frame.
const (
	FirstRow   Start = iota // of the key
	RowsBefore              // Frame.Rows before the current row
	FirstPeer
	AtEdge // at the first row that Frame.Of does not put before the current row's Frame.Edge
)

// Frame is the rows from a start up to the current row or, WithPeers, up to its last peer.
type Frame struct {
	Start     Start
	Rows      int64
	Of        order.Key
	Edge      int
	WithPeers bool
}

func (f *Frame) isBeforeEdge(rows *column.Batch, row int, currents *column.Batch, current int) bool {
	return order.CompareValues(&f.Of, rows.Columns[f.Of.Column], row, currents.Columns[f.Edge], current) < 0
}
