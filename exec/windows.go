package exec

import (
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/expr"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/planner"
	"stsql/window"
)

func seriesOf(w *planner.Window) window.Series {
	if w.Cumulates() {
		return calendar.NewCumulation(w.Grid, w.Step)
	}
	return w.Grid
}

// newBeforeWindow returns the operator that leaves out a window's late rows and, except for a
// session, adds each row's first and last window.
func (j *Job) newBeforeWindow(w *planner.Window, layout []*expr.Column, out operator.Emitter) operator.Operator {
	time, arrival, late := slices.Index(layout, w.Of.Time), slices.Index(layout, w.Of.Arrival), j.lateCounter(&w.Of, w.Text, layout)
	if w.Gap > 0 {
		return order.NewDropBehind(out, time, arrival, late)
	}
	return window.NewAssign(out, seriesOf(w), w.Lateness, time, arrival, late)
}

func (j *Job) newWindows(s *stage, n *planner.Windows, phase planner.Phase, out operator.Emitter) operator.Operator {
	layout, w := n.Input.Columns(), n.Window
	switch {
	case phase != planner.Main:
		return j.newBeforeWindow(w, layout, out)
	case w.Gap == 0:
		return window.NewExpand(out, seriesOf(w), expr.Types(layout))
	}
	return j.newKeyed(s, out, func(out operator.Emitter) []operator.Stateful {
		return []operator.Stateful{group.NewSessionRows(out, expr.Types(layout), operator.Indexes(layout, n.Keys), slices.Index(layout, w.Of.Time), w.Gap)}
	})[0]
}
