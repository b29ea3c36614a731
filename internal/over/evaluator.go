package over

import "stsql/internal/column"

// evaluator is the state of one call for all runs of a history. It is given each run's rows in
// order, and peers side by side and at once if its frame includes them.
type evaluator interface {
	// compute fills the empty vector out with a result for each row, and returns those that fail.
	compute(rows []int32, out *column.Vector) []column.Fault
	// oldest returns the first row of a run that is still needed, or 0.
	oldest(run int32) int32
	// stateTypes are those of what is saved beside the rows. save appends that for runs, of which 0 has none.
	stateTypes() []column.Type
	save(runs []int32, state []*column.Vector)
	// restore takes rows that have had their results, and the state that was saved beside each.
	restore(rows []int32, state []*column.Vector)
	// reset follows that of the history.
	reset()
	bytes() int
}

func newEvaluator(h *history, call Call) evaluator {
	switch {
	case call.Kind == Lag:
		return &lag{frames: frames{history: h, Frame: call.Frame}, values: h.rows.Columns[call.Arg]}
	case call.Kind >= RowNumber:
		return &ranks{history: h, kind: call.Kind}
	case call.Kind != Aggregate && call.Frame.Start != FirstRow:
		return newExtreme(h, call)
	}
	return newAccumulated(h, call)
}
