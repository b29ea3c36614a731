package over

import (
	"stsql/internal/aggregate"
	"stsql/internal/column"
)

// accumulated is any aggregate, with a group for each run. A row that leaves the frame is taken back.
//
// An accumulator works on many groups at once, but has only each one's latest result. So rows are
// taken in waves, each of which ends before a run that has a result in it would change again.
type accumulated struct {
	frames
	function aggregate.Function
	groups   aggregate.Accumulator
	// values is nil for COUNT(*).
	values, arg *column.Vector

	changed, changedRuns []int32
	weights              []int64
	asked                []int32
	isAsked              []bool // for each run

	finished, results *column.Vector
	faults            []column.Fault // of results
	picked            []int32        // each row's place in results
}

func newAccumulated(h *history, call Call) *accumulated {
	a := &accumulated{
		frames: frames{history: h, Frame: call.Frame}, function: call.Function,
		finished: column.NewVector(call.Result), results: column.NewVector(call.Result),
	}
	if a.Start != FirstRow {
		a.function = a.function.Retracting()
	}
	if a.groups = a.function.New(); call.Arg >= 0 {
		a.values, a.arg = h.rows.Columns[call.Arg], column.NewVector(h.Types[call.Arg])
	}
	return a
}

func (a *accumulated) grow() {
	a.frames.grow()
	a.groups.Grow(len(a.runs))
	a.isAsked = column.Extend(a.isAsked, len(a.runs))
}

func (a *accumulated) compute(rows []int32, out *column.Vector) []column.Fault {
	a.grow()
	a.results.Reset()
	a.picked, a.faults = a.picked[:0], a.faults[:0]
	result := int32(0)
	for _, row := range rows {
		run := a.links[row].run
		if a.isAsked[run] {
			a.endWave()
		}
		a.take(row)
		if a.picked = append(a.picked, result); a.isComplete(row) {
			a.asked, a.isAsked[run] = append(a.asked, run), true
			result++
		}
	}
	a.endWave()
	out.AppendRows(a.results, a.picked)
	return a.faultsOfRows()
}

// take lists the changes that a row makes to its frame.
func (a *accumulated) take(row int32) {
	run := a.slide(row)
	a.changed, a.changedRuns, a.weights = append(a.changed, row), append(a.changedRuns, run), append(a.weights, 1)
	for _, left := range a.left {
		a.changed, a.changedRuns, a.weights = append(a.changed, left), append(a.changedRuns, run), append(a.weights, -1)
	}
}

func (a *accumulated) update() {
	if a.values != nil {
		a.arg.Reset()
		a.arg.AppendRows(a.values, a.changed)
	}
	a.groups.Update(a.changedRuns, a.arg, a.weights)
	a.changed, a.changedRuns, a.weights = a.changed[:0], a.changedRuns[:0], a.weights[:0]
}

func (a *accumulated) endWave() {
	a.update()
	a.finished.Reset()
	for _, fault := range a.groups.Finish(a.asked, a.finished) {
		a.faults = append(a.faults, column.Fault{Row: a.results.Len() + fault.Row, Err: fault.Err})
	}
	a.results.AppendRange(a.finished, 0, len(a.asked))
	for _, run := range a.asked {
		a.isAsked[run] = false
	}
	a.asked = a.asked[:0]
}

func (a *accumulated) faultsOfRows() (faults []column.Fault) {
	row := 0
	for _, fault := range a.faults {
		for ; row < len(a.picked) && int(a.picked[row]) <= fault.Row; row++ {
			if int(a.picked[row]) == fault.Row {
				faults = append(faults, column.Fault{Row: row, Err: fault.Err})
			}
		}
	}
	return faults
}

// stateTypes has none for a sliding frame, whose rows are saved.
func (a *accumulated) stateTypes() []column.Type {
	if a.Start != FirstRow {
		return nil
	}
	return a.function.State
}

func (a *accumulated) save(runs []int32, state []*column.Vector) {
	if a.Start == FirstRow {
		a.grow()
		a.groups.Export(runs, state)
	}
}

func (a *accumulated) restore(rows []int32, state []*column.Vector) {
	a.grow()
	for _, row := range rows {
		a.take(row)
	}
	if a.Start != FirstRow {
		a.update()
		return
	}
	a.groups.Merge(a.changedRuns, state, 1)
	a.changed, a.changedRuns, a.weights = a.changed[:0], a.changedRuns[:0], a.weights[:0]
}

func (a *accumulated) reset() {
	a.spans, a.isAsked = a.spans[:0], a.isAsked[:0]
	a.groups.Reset()
}

func (a *accumulated) bytes() int { return a.frames.bytes() + a.groups.Bytes() + len(a.isAsked) }
