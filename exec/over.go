package exec

import (
	"slices"

	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/over"
	"stsql/planner"
)

// overKinds has the calls that are no over.Aggregate.
var overKinds = map[string]over.Kind{
	"min": over.Min, "max": over.Max, "bool_and": over.Min, "bool_or": over.Max,
	"lag": over.Lag, "row_number": over.RowNumber, "rank": over.Rank, "dense_rank": over.DenseRank,
}

func (j *Job) newOver(s *stage, n *planner.Over, out operator.Emitter) *meter {
	layout, in := n.Input.Columns(), overInput(n.Partitions)
	spec := over.Spec{
		Types: in.Types, Keys: in.Keys, Order: SortKeys(n.Order, layout), NoPeers: n.ByArrival,
		Time: slices.Index(layout, n.Time.Time), Keep: over.Forever,
	}
	if span, known := n.Memory(); known {
		spec.Keep = span
	} else if n.TTL > 0 {
		spec.Keep = n.TTL
	}
	for _, call := range n.Calls {
		spec.Calls = append(spec.Calls, over.Call{
			Kind: overKinds[call.Name], Result: call.Output.Type(), Function: call.Function,
			Arg: slices.Index(layout, call.Arg), Frame: overFrame(call.Frame, layout),
		})
	}
	return j.newByKey(s, in.Keys, out, func(out operator.Emitter) operator.Stateful {
		if n.Updates {
			return over.NewRevised(out, in, spec.Order, spec.Calls)
		}
		return over.New(out, spec)
	})
}

func overFrame(f planner.Frame, layout []*expr.Column) over.Frame {
	frame := over.Frame{Rows: f.Rows, WithPeers: f.Range}
	switch {
	case f.Unbounded:
		frame.Start = over.FirstRow
	case !f.Range:
		frame.Start = over.RowsBefore
	case f.Edge == nil:
		frame.Start = over.FirstPeer
	default:
		frame.Start, frame.Of, frame.Edge = over.AtEdge, SortKeys([]planner.SortKey{f.Of}, layout)[0], slices.Index(layout, f.Edge)
	}
	return frame
}

func (j *Job) newRank(s *stage, n *planner.Rank, out operator.Emitter) *meter {
	layout := n.Input.Columns()
	spec := over.TopSpec{
		Input: overInput(n.Partitions), Kind: overKinds[n.Name], Order: SortKeys(n.Order, layout), Limit: n.Limit, Numbered: n.Output != nil,
		Retracts: planner.Updates(n.Input), Updates: n.Updates, TTL: n.TTL, Turn: slices.Index(layout, n.Time.Time),
	}
	return j.newByKey(s, spec.Keys, out, func(out operator.Emitter) operator.Stateful { return over.NewTop(out, spec) })
}

func overInput(p planner.Partitions) over.Input {
	layout := p.Input.Columns()
	in := over.Input{Types: expr.Types(layout), Keys: operator.Indexes(layout, p.Keys), Sequence: SortKeys(p.Sequence, layout), Closing: -1}
	if p.Closes {
		in.Closing = slices.Index(layout, p.Time.Time)
	}
	return in
}
