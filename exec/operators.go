package exec

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/join"
	"stsql/planner"
	"stsql/window"
)

// newOperator returns the inputs of a step's operator.
func (j *Job) newOperator(s *stage, step planner.Step, out operator.Emitter) []*meter {
	var op operator.Operator
	var keys []int
	switch n := step.Node.(type) {
	case *planner.Filter:
		op = operator.NewFilter(out, n.Conditions, n.Input.Columns(), n.Output)
	case *planner.Project:
		op = operator.NewProject(out, n.Exprs, n.Input.Columns())
	case *planner.Aggregate:
		if step.Phase == planner.Main {
			op = j.newKeyed(s, out, func(out operator.Emitter) []operator.Stateful {
				return []operator.Stateful{j.newAggregate(n, step.Phase, out).(operator.Stateful)}
			})[0]
		} else if op = j.newAggregate(n, step.Phase, out); step.Phase == planner.Combine {
			keys = operator.Indexes(n.Input.Columns(), n.Keys)
		}
	case *planner.Unnest:
		layout := n.Input.Columns()
		op = operator.NewUnnest(out, operator.UnnestSpec{
			Input: expr.Types(layout), Array: slices.Index(layout, n.Array), Kept: operator.Indexes(layout, n.Kept), Outer: n.Outer,
		})
	case *planner.Windows:
		op = j.newWindows(s, n, step.Phase, out)
	case *planner.Upsert:
		op = j.newUpsert(s, n, out)
	case *planner.Fetch:
		op, keys = j.newFetch(n, out), operator.Indexes(n.Input.Columns(), n.Keys)
	case *planner.Sort:
		op = j.newSort(s, n, step.Phase, out)
	case *planner.Dedup:
		return []*meter{j.newDedup(s, n, out)}
	case *planner.Resequence:
		return []*meter{j.newResequence(s, n, out)}
	case *planner.CountWindows:
		return []*meter{j.newCountWindows(s, n, out)}
	case *planner.Over:
		return []*meter{j.newOver(s, n, out)}
	case *planner.Rank:
		return []*meter{j.newRank(s, n, out)}
	case *planner.Limit:
		op = order.NewLimit(out, n.Start, n.End)
	case *planner.Top:
		op = order.NewTop(out, order.TopSpec{
			Types: expr.Types(n.Columns()), Keys: SortKeys(n.Keys, n.Columns()), Start: n.Start, End: n.End, Retracts: planner.Updates(n.Input),
		})
	case *planner.Changes:
		spec := order.ChangesSpec{Types: expr.Types(n.Columns()), Keys: SortKeys(n.Keys, n.Columns()), Every: n.Every, AppendOnly: !planner.Updates(n.Input)}
		return []*meter{j.newChanges(s, out, spec)}
	case *planner.Join:
		return j.newJoin(s, n, out)
	}
	m := j.newMeter(op)
	m.keys = keys
	return []*meter{m}
}

func (j *Job) newUpsert(s *stage, n *planner.Upsert, out operator.Emitter) operator.Operator {
	build := func(out operator.Emitter) []operator.Stateful {
		return []operator.Stateful{group.NewUpsert(out, expr.Types(n.Columns()), operator.Indexes(n.Columns(), n.Keys), planner.Updates(n))}
	}
	if n.LoadsFirst() {
		return build(out)[0] // rows that waited on disk would be missed by those that look them up
	}
	return j.newKeyed(s, out, build)[0]
}

func (j *Job) newJoin(s *stage, n *planner.Join, out operator.Emitter) []*meter {
	if j.Diagnoses && j.matches[n] == nil {
		j.matches[n] = new(join.Matches)
	}
	spec := join.Spec{
		Left: j.joinInput(&n.Left, n.Kind.KeepsLeft()), Right: j.joinInput(&n.Right, n.Kind.KeepsRight()),
		Conditions: n.Conditions, Output: n.Output, Early: n.Early, Lookup: n.Lookup, Matches: j.matches[n],
	}
	if last := n.Last; last != nil {
		spec.Last = &join.Last{Count: last.Count, Ties: SortKeys(last.Ties, n.Right.Columns()), Unbounded: last.Unbounded}
		if last.Deleted != nil {
			spec.Last.Versions = &join.Versions{Deleted: slices.Index(n.Right.Columns(), last.Deleted), Position: spec.Last.Ties[0].Column}
		}
	}
	inputs := j.newKeyed(s, out, func(out operator.Emitter) []operator.Stateful {
		left, right := join.New(out, spec)
		return []operator.Stateful{left, right}
	})
	meters := []*meter{j.newMeter(inputs[0]), j.newMeter(inputs[1])}
	meters[0].keys = operator.Indexes(n.Left.Columns(), n.Left.Keys)
	if !n.Lookup {
		meters[1].keys = operator.Indexes(n.Right.Columns(), n.Right.Keys)
	}
	return meters
}

func (j *Job) joinInput(input *planner.JoinInput, keepsUnmatched bool) join.Input {
	return join.Input{
		Columns: input.Columns(), Keys: input.Keys, Time: input.Time, Arrival: input.Arrival, Reach: input.Reach,
		KeepsUnmatched: keepsUnmatched, Retracts: planner.Updates(input.Node), Late: j.lateCounter(&input.EventTime, "the join", input.Columns()),
	}
}

var shows = map[planner.Showing]window.Show{planner.WhenFinal: window.WhenFinal, planner.AtEnd: window.AtEnd, planner.AtOnce: window.Early}

func (j *Job) newAggregate(n *planner.Aggregate, phase planner.Phase, out operator.Emitter) operator.Operator {
	layout, w := n.Input.Columns(), n.Window
	spec, keys := group.Spec{Keys: expr.Types(n.Keys), Retracts: planner.Updates(n.Input), TTL: n.TTL}, operator.Indexes(layout, n.Keys)
	expiry := n.Expiry
	if w != nil && w.Gap > 0 {
		spec.TTL, expiry = w.Gap, w.Of
	} else if w != nil {
		// Assigning windows appends each row's first and last one.
		spec.Keys, keys = append(spec.Keys, column.BigInt, column.BigInt), append(keys, len(layout), len(layout)+1)
	}
	var args []int
	for _, call := range n.Calls {
		spec.Functions, args = append(spec.Functions, call.Function), append(args, slices.Index(layout, call.Arg))
	}
	switch {
	case phase == planner.AssignWindows || phase == planner.DropBehind:
		return j.newBeforeWindow(w, layout, out)
	case phase == planner.Combine && spec.TTL > 0:
		return group.NewExpiringCombine(out, spec, keys, args, slices.Index(layout, expiry.Time), slices.Index(layout, expiry.Arrival))
	case phase == planner.Combine:
		return group.NewCombine(out, spec, keys, args)
	case w != nil && w.Gap > 0:
		return group.NewSessions(out, spec, n.Shows != planner.WhenFinal)
	case w != nil:
		return window.NewAggregate(out, seriesOf(w), spec, window.Timing{Lateness: w.Lateness, Show: shows[n.Shows]})
	}
	return group.NewTotal(out, spec, n.Shows != planner.WhenFinal)
}

func (j *Job) newSort(s *stage, n *planner.Sort, phase planner.Phase, out operator.Emitter) operator.Operator {
	layout := n.Input.Columns()
	if t := n.ByTime; phase == planner.DropBehind {
		what := "ORDER BY " + t.Named.String()
		if n.ByKey {
			what = "OVER (" + what + ")"
		}
		return order.NewDropBehind(out, slices.Index(layout, t.Time), slices.Index(layout, t.Arrival), j.lateCounter(t, what, layout))
	}
	if n.EachStep {
		return j.newStepSort(s, out, order.Spec{Types: expr.Types(layout), Keys: SortKeys(n.Keys, layout)})
	}
	return j.newSorter(s, out, order.Spec{
		Types: expr.Types(layout), Keys: SortKeys(n.Keys, layout), ByTime: n.ByTime != nil, Needed: n.Needed, Retracts: planner.Updates(n.Input),
	})
}

// SortKeys returns keys by their places in a layout.
func SortKeys(keys []planner.SortKey, layout []*expr.Column) (placed []order.Key) {
	for _, key := range keys {
		placed = append(placed, order.Key{Column: slices.Index(layout, key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return placed
}
