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

// build gives every stage new, empty partitions and connects them.
func (j *Job) build() {
	exchanges := map[*planner.Exchange]*exchange{}
	for _, s := range j.stages {
		s.inputs = nil
		for port, planned := range s.Inputs {
			exchanges[planned] = &exchange{Exchange: planned, to: s, port: port}
			s.inputs = append(s.inputs, exchanges[planned])
		}
	}
	for _, s := range j.stages {
		s.partitions = nil
		for range j.partitionsOf(s) {
			s.partitions = append(s.partitions, j.newPartition(s, exchanges[s.Output]))
		}
	}
}

func (j *Job) partitionsOf(s *stage) int {
	if s.Single {
		return 1
	}
	return j.Parallelism
}

func (j *Job) newPartition(s *stage, output *exchange) *partition {
	p := &partition{inputs: []operator.Operator{j.sink}}
	if output != nil {
		n := j.partitionsOf(output.to)
		p.sender = &sender{
			router: newRouter(output.Exchange, n), exchange: output, clock: s.Clock, batchRows: j.BatchRows,
			outboxes: make([]outbox, n), deliversEarly: s.scan == nil, watermark: operator.Start,
		}
		output.senders, p.inputs[0] = append(output.senders, p.sender), p.sender
	}
	for _, step := range slices.Backward(s.Steps) {
		p.inputs = j.newOperator(step, operator.Emitter{Context: s.context, Next: p.inputs[0]})
		for _, input := range slices.Backward(p.inputs) {
			if stateful, ok := input.(operator.Stateful); ok {
				p.stateful = slices.Insert(p.stateful, 0, stateful)
			}
		}
	}
	return p
}

// newOperator returns the inputs of a step's operator.
func (j *Job) newOperator(step planner.Step, out operator.Emitter) []operator.Operator {
	var op operator.Operator
	switch n := step.Node.(type) {
	case *planner.Filter:
		op = operator.NewFilter(out, n.Conditions, n.Input.Columns(), n.Output)
	case *planner.Project:
		op = operator.NewProject(out, n.Exprs, n.Input.Columns())
	case *planner.Aggregate:
		op = j.newAggregate(n, step.Phase, out)
	case *planner.Sort:
		op = j.newSort(n, step.Phase, out)
	case *planner.Limit:
		op = order.NewLimit(out, n.Start, n.End)
	case *planner.Join:
		left, right := join.New(out, join.Spec{
			Left: j.joinInput(&n.Left, n.Kind.KeepsLeft()), Right: j.joinInput(&n.Right, n.Kind.KeepsRight()),
			Conditions: n.Conditions, Output: n.Output,
		})
		return []operator.Operator{left, right}
	}
	return []operator.Operator{op}
}

func (j *Job) joinInput(input *planner.JoinInput, keepsUnmatched bool) join.Input {
	return join.Input{
		Columns: input.Columns(), Keys: input.Keys, Time: input.Time, Arrival: input.Arrival, Reach: input.Reach,
		KeepsUnmatched: keepsUnmatched, Late: j.lateCounter(&input.EventTime, "the join"),
	}
}

func (j *Job) newAggregate(n *planner.Aggregate, phase planner.Phase, out operator.Emitter) operator.Operator {
	layout, w := n.Input.Columns(), n.Window
	spec, keys := group.Spec{Keys: expr.Types(n.Keys)}, operator.Indexes(layout, n.Keys)
	if w != nil {
		// Assigning windows appends each row's first and last one.
		spec.Keys, keys = append(spec.Keys, column.BigInt, column.BigInt), append(keys, len(layout), len(layout)+1)
	}
	var args []int
	for _, call := range n.Calls {
		spec.Functions, args = append(spec.Functions, call.Function), append(args, slices.Index(layout, call.Arg))
	}
	switch {
	case phase == planner.AssignWindows:
		return window.NewAssign(out, w.Grid, 0, slices.Index(layout, w.Of.Time), slices.Index(layout, w.Of.Arrival), j.lateCounter(&w.Of, w.Text))
	case phase == planner.Combine:
		return group.NewCombine(out, spec, keys, args)
	case w != nil:
		return window.NewAggregate(out, w.Grid, spec, window.Timing{})
	}
	return group.NewTotal(out, spec, false)
}

func (j *Job) newSort(n *planner.Sort, phase planner.Phase, out operator.Emitter) operator.Operator {
	layout := n.Input.Columns()
	if t := n.ByTime; phase == planner.DropBehind {
		return order.NewDropBehind(out, slices.Index(layout, t.Time), slices.Index(layout, t.Arrival), j.lateCounter(t, "ORDER BY "+t.Named.String()))
	}
	spec := order.Spec{Types: expr.Types(layout), ByTime: n.ByTime != nil, Needed: n.Needed}
	for _, key := range n.Keys {
		spec.Keys = append(spec.Keys, order.Key{Column: slices.Index(layout, key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return order.NewSort(out, spec)
}
