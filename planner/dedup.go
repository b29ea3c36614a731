package planner

import (
	"fmt"

	"stsql/internal/calendar"
	"stsql/internal/expr"
)

// Dedup passes the first row of each key.
type Dedup struct {
	Turns
	// Within is how long a key is remembered after its kept row, and TTL how long after its last. At least one is 0.
	Within, TTL int64
}

// Columns returns the node's output.
func (n *Dedup) Columns() []*expr.Column { return n.Input.Columns() }

func (n *Dedup) withInput(input Node) Node {
	dedup := *n
	dedup.Input = input
	return &dedup
}

func (n *Dedup) pruned(needed columnSet) Node { return n.withInput(n.prunedInput(needed)) }

func (n *Dedup) name() string { return "dedup" }

func (n *Dedup) describe() string {
	text := "Dedup by " + list(n.Keys)
	if n.Within > 0 {
		text += " within " + calendar.Span(n.Within)
	} else if n.TTL > 0 {
		text += " with state_ttl " + calendar.Span(n.TTL)
	}
	return text
}

func (n *Dedup) bound() string {
	switch {
	case n.Within > 0:
		return "keeps each key " + until(n.Turn, "is "+calendar.Span(n.Within)+" past its kept row")
	case n.TTL > 0:
		return "keeps each key " + until(n.Turn, "is "+calendar.Span(n.TTL)+" past its last row") + " (state_ttl)"
	}
	return "keeps each key until the input ends"
}

func (b *binder) dedupWarning(n *Dedup) string {
	if n.Within > 0 || n.TTL > 0 || !b.grows(n.Input) {
		return ""
	}
	return fmt.Sprintf("the state of DEDUP by %s can grow without bound, since it keeps every key; add within => 1 HOUR, or %s", list(n.Keys), ttlAdvice)
}
