package planner

import (
	"slices"

	"stsql/internal/expr"
)

// Turns is the input of a Keyed node that takes each key's rows in turn. Once it is pruned, the input's columns start with the keys.
type Turns struct {
	Input Node
	Keys  []*expr.Column
	// Turn is the time that the node counts. It is zero if there is no watermark, and no need of the clock.
	Turn EventTime
	// route is those of the keys by which the rows are shared out.
	route []*expr.Column
}

func (t turns) of(keys []*expr.Column) Turns {
	if t.isResequenced {
		// Rows that stay in their partition stay in sequence.
		return Turns{t.node, keys, t.time, inSequence(t.node).route}
	}
	return Turns{t.node, keys, t.time, keys}
}

func (t Turns) inputs() []Node       { return []Node{t.Input} }
func (t Turns) keys() []*expr.Column { return t.route }
func (t Turns) clock() Clock         { return t.Turn.clock() }
func (t Turns) updates() bool        { return false }

// dropClock is for a node with no timers, which would keep a job ticking for nothing.
func (t *Turns) dropClock() {
	if t.Turn.ByClock {
		t.Turn = EventTime{}
	}
}

func (t Turns) prunedInput(needed columnSet) Node {
	needed = needed.with(t.Keys...).with(t.Turn.Time)
	input := prune(t.Input, needed)
	keysFirst := func(columns []*expr.Column) []*expr.Column {
		return slices.Concat(t.Keys, slices.DeleteFunc(slices.Clone(columns), func(c *expr.Column) bool { return slices.Contains(t.Keys, c) }))
	}
	if sort, ok := input.(*Sort); ok && sort.ByKey {
		return withInput(sort, withExactly(sort.Input, keysFirst(sort.Columns())))
	}
	return withExactly(input, keysFirst(needed.among(input.Columns())))
}
