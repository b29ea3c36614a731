package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/expr"
)

// CountWindows aggregates so many rows of each key at a time.
type CountWindows struct {
	Turns
	Count
	Window *Window
	Calls  []AggregateCall
	// Carried are columns of a window's last row, which put the results in order.
	Carried []*expr.Column
	// TTL, unless it is 0, is how long a key is kept after its last row.
	TTL int64
}

// Count is the shape of a count window: at every Slide-th row, the last Length rows. Timeout is 0 if there is none.
type Count struct{ Slide, Length, Timeout int64 }

// Columns returns the keys, the carried columns, the window's columns and the results.
func (n *CountWindows) Columns() []*expr.Column {
	return slices.Concat(n.Keys, n.Carried, []*expr.Column{n.Window.Start, n.Window.End, n.Window.Time}, n.results())
}

func (n *CountWindows) results() (columns []*expr.Column) {
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// patience is the longest that a window stays open, from its first row or its last. It is 0 if that has no bound.
func (n *CountWindows) patience() int64 { return cmp.Or(n.Timeout, n.TTL) }

func (n *CountWindows) withInput(input Node) Node {
	windows := *n
	windows.Input = input
	return &windows
}

func (n *CountWindows) pruned(needed columnSet) Node {
	windows := *n
	windows.Carried, windows.Calls = needed.among(n.Carried), nil
	read := setOf(windows.Carried...)
	for _, call := range n.Calls {
		if needed[call.Output] {
			windows.Calls, read[call.Arg] = append(windows.Calls, call), true
		}
	}
	if w := n.Window; n.patience() == 0 && !needed[w.Start] && !needed[w.End] && !needed[w.Time] {
		windows.dropClock()
	}
	windows.Input = windows.prunedInput(read)
	return &windows
}

func (n *CountWindows) name() string { return "count window" }

func (n *CountWindows) describe() string {
	text := strings.TrimSpace("Aggregate "+list(n.results())) + " by " + strings.Join(append(expr.Strings(n.Keys), n.Window.Text), ", ")
	if n.TTL > 0 {
		text += " with state_ttl " + calendar.Span(n.TTL)
	}
	return text
}

func (n *CountWindows) bound() string {
	kept, event := "keeps each key's open window ", "until it is full"
	if n.Length > n.Slide {
		kept, event = fmt.Sprintf("keeps each key's last %d rows ", n.Length), "until the input ends"
	}
	switch {
	case n.Timeout > 0:
		event = "at most " + until(n.Turn, "is "+calendar.Span(n.Timeout)+" past its first row")
	case n.TTL > 0:
		event = "at most " + until(n.Turn, "is "+calendar.Span(n.TTL)+" past its last row") + " (state_ttl)"
	}
	return kept + event
}

func (b *binder) countWarning(n *CountWindows) string {
	if n.patience() > 0 || len(n.Keys) == 0 || n.Slide == 1 && n.Length == 1 || !b.grows(n.Input) {
		return ""
	}
	advice := ttlAdvice
	if n.Slide == n.Length {
		advice = fmt.Sprintf("TUMBLE(%d ROWS, timeout => 1 MINUTE), or %s", n.Length, advice)
	}
	return fmt.Sprintf("the state of %s by %s can grow without bound, since a quiet key's window stays open; if new keys keep coming, use %s",
		n.Window.Text, list(n.Keys), advice)
}
