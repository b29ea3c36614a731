package planner

import (
	"slices"

	"stsql/internal/expr"
)

// Windows gives each row once for each of its windows, with that window's columns.
// The rows of a session wait for it to close; the others go on at once.
type Windows struct {
	Input  Node
	Window *Window
	// Keys are a session's PARTITION BY.
	Keys []*expr.Column
}

// Columns returns those of the input, and then the window's.
func (n *Windows) Columns() []*expr.Column {
	return slices.Concat(n.Input.Columns(), n.Window.columns())
}

func (n *Windows) inputs() []Node { return []Node{n.Input} }

func (n *Windows) describe() string {
	if len(n.Keys) > 0 {
		return "Windows " + n.Window.Text + " by " + list(n.Keys)
	}
	return "Windows " + n.Window.Text
}

func (n *Windows) bound() string {
	if n.Window.Gap == 0 {
		return ""
	}
	return "keeps the rows of each session " + until(n.Window.Of, "is past its end")
}

// multiplies reports whether a row can be in several windows.
func (n *Windows) multiplies() bool { return n.Window.Cumulates() || n.Window.Grid.Overlaps() }

// pushThrough moves conditions on the input's columns below the node, unless that would change its sessions.
func (n *Windows) pushThrough(conditions []expr.Expr) (Node, []expr.Expr) {
	columns := n.Input.Columns()
	if n.Window.Gap > 0 {
		columns = n.Keys
	}
	below, above := divide(conditions, isSafeOver(columns))
	return withInput(n, pushDown(n.Input, below)), above
}

func (s *stager) windows(n *Windows) []*Stage {
	open := s.open(n.Input)
	if beforeWindow(open, n, n.Window); n.Window.Gap > 0 {
		open = s.reading([]*Exchange{byKeys(n.Keys, n.Input.Columns())}, open)
	} else if n.multiplies() {
		// A stage that scans holds all its output of a step. Any other can deliver it early.
		open = s.reading([]*Exchange{{Grouping: Shuffle}}, open)
	}
	return extend(open, n, Main)
}

// findWindowBound makes a join with no time bound one inside each window, if it equates bounds of
// two windows. No row of those is behind, so the pairs are the same, and the watermark frees the rows.
func (j *joinBuilder) findWindowBound() {
	n := j.node
	if n.Left.Time != nil || n.Lookup {
		return
	}
	for i := range n.Left.Keys {
		left, right := j.sides[0].timeIn(n.Left.Keys[i]), j.sides[1].timeIn(n.Right.Keys[i])
		// A window's end tells best when it closes.
		if left.punctual && right.punctual && (!n.InWindow || left.Low > n.Left.Low) {
			n.Left.EventTime, n.Right.EventTime, n.InWindow = left, right, true
		}
	}
}
