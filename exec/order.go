package exec

import (
	"cmp"
	"slices"
	"sync/atomic"

	"stsql/internal/expr"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/planner"
)

// duplicates counts the rows that all partitions of a DEDUP or a RESEQUENCE have dropped.
type duplicates struct {
	atomic.Int64
	node planner.Node
}

// duplicatesOf returns a node's counter, or nil.
func (j *Job) duplicatesOf(n planner.Node) *atomic.Int64 {
	for _, d := range j.duplicates {
		if d.node == n {
			return &d.Int64
		}
	}
	return nil
}

func (j *Job) duplicateCounter(n planner.Node) *atomic.Int64 {
	if j.duplicatesOf(n) == nil {
		j.duplicates = append(j.duplicates, &duplicates{node: n})
	}
	return j.duplicatesOf(n)
}

func (j *Job) newDedup(s *stage, n *planner.Dedup, out operator.Emitter) *meter {
	spec := order.DedupSpec{
		Keys: expr.Types(n.Keys), Span: cmp.Or(n.Within, n.TTL), Slides: n.TTL > 0,
		Turn: slices.Index(n.Input.Columns(), n.Turn.Time), Dropped: j.duplicateCounter(n),
	}
	return j.newByKey(s, keysOf(n.Turns), out, func(out operator.Emitter) operator.Stateful { return order.NewDedup(out, spec) })
}

func (j *Job) newResequence(s *stage, n *planner.Resequence, out operator.Emitter) *meter {
	layout := n.Input.Columns()
	spec := order.ResequenceSpec{
		Input: expr.Types(layout), Output: expr.Types(n.Columns()), Keys: len(n.Keys),
		Seq: slices.Index(layout, n.Seq), Turn: slices.Index(layout, n.Turn.Time), Place: slices.Index(layout, n.Place),
		First: n.First, Timeout: n.Patience(), TTL: n.TTL, Dropped: j.duplicateCounter(n),
	}
	return j.newByKey(s, keysOf(n.Turns), out, func(out operator.Emitter) operator.Stateful { return order.NewResequence(out, spec) })
}

// keysOf returns the places of the keys of an operator that takes each key's rows in turn.
func keysOf(t planner.Turns) []int { return operator.Indexes(t.Input.Columns(), t.Keys) }

func (j *Job) newCountWindows(s *stage, n *planner.CountWindows, out operator.Emitter) *meter {
	layout := n.Input.Columns()
	spec := group.CountSpec{
		Input: expr.Types(layout), Keys: len(n.Keys), Carried: operator.Indexes(layout, slices.Concat(n.Keys, n.Carried)),
		Turn: slices.Index(layout, n.Turn.Time), Slide: n.Slide, Length: n.Length, Timeout: n.Timeout, TTL: n.TTL,
	}
	for _, call := range n.Calls {
		spec.Functions, spec.Args = append(spec.Functions, call.Function), append(spec.Args, slices.Index(layout, call.Arg))
	}
	return j.newByKey(s, keysOf(n.Turns), out, func(out operator.Emitter) operator.Stateful { return group.NewCountWindows(out, spec) })
}

// newStepSort returns a sort of each step's rows, for which a step lasts until no earlier stage has work deferred.
func (j *Job) newStepSort(s *stage, out operator.Emitter, spec order.Spec) operator.Operator {
	earlier := j.stages[:slices.Index(j.stages, s)]
	return order.NewStepSort(out, spec, func() bool { return slices.ContainsFunc(earlier, (*stage).isDeferred) })
}

// sortsSteps reports whether the job has such a sort.
func (j *Job) sortsSteps() bool {
	return slices.ContainsFunc(j.stages, func(s *stage) bool {
		return slices.ContainsFunc(s.Steps, func(step planner.Step) bool {
			sort, ok := step.Node.(*planner.Sort)
			return ok && sort.EachStep
		})
	})
}
