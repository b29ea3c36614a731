package exec

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/internal/spill"
	"stsql/planner"
)

// rowsInFlight is how many rows a step may have under a memory limit. They get a sixth of it, for
// all their copies: as text, decoded ahead, combined and in exchanges.
func rowsInFlight(config Config) int {
	const bytesPerRow = 512
	return int(config.MemoryLimit / 6 / bytesPerRow)
}

// newKeyed returns the inputs of an operator that is the first of its stage, within the memory limit.
func (j *Job) newKeyed(s *stage, out operator.Emitter, build func(operator.Emitter) []operator.Stateful) []operator.Stateful {
	if j.budget == nil {
		return build(out)
	}
	spec := spill.Spec{New: build, InOrder: s.isLookup()}
	for _, input := range s.Inputs {
		spec.Keys = append(spec.Keys, input.KeyIndexes)
	}
	var inputs []operator.Stateful
	for _, input := range spill.NewKeyed(out, j.budget.NewSpace(), spec) {
		s.deferrers, inputs = append(s.deferrers, input), append(inputs, input)
	}
	return inputs
}

// newByKey returns the input of an operator that keeps state by these columns.
func (j *Job) newByKey(s *stage, keys []int, out operator.Emitter, build func(operator.Emitter) operator.Stateful) *meter {
	m := j.newMeter(j.newKeyed(s, out, func(out operator.Emitter) []operator.Stateful { return []operator.Stateful{build(out)} })[0])
	m.keys = keys
	return m
}

// newSorter returns a sort within the memory limit.
func (j *Job) newSorter(s *stage, out operator.Emitter, spec order.Spec) operator.Stateful {
	if j.budget == nil {
		return order.NewSort(out, spec)
	}
	sort := order.NewExternalSort(out, spec, j.budget.NewSpace())
	s.deferrers = append(s.deferrers, sort)
	return sort
}

// dammed is an operator that gets its rows through a dam.
type dammed struct {
	operator.Operator
	saver
}

type saver interface {
	Save(emit func(*column.Batch))
	Restore(b *column.Batch)
}

// newChanges returns the last operator of an updating query.
//
// A row that changes its join key leaves one bucket of the join and enters another, and the two may
// be visited in any order. If the result has a key, that could show two rows for it, and then
// delete it. So such changes wait, on disk if need be, until nothing before them is deferred.
func (j *Job) newChanges(s *stage, out operator.Emitter, spec order.ChangesSpec) *meter {
	changes := order.NewChanges(out, spec)
	m := j.newMeter(changes)
	if j.budget == nil || len(spec.Keys) == 0 || !slices.ContainsFunc(j.stages, (*stage).joinsUpdates) {
		return m
	}
	var keys []int
	for _, key := range spec.Keys {
		keys = append(keys, key.Column)
	}
	var dam operator.Deferrer
	dam = spill.NewDam(operator.Emitter{Context: out.Context, Next: changes}, j.budget.NewSpace(), keys, func() bool {
		return slices.ContainsFunc(j.stages, func(s *stage) bool {
			return slices.ContainsFunc(s.deferrers, func(d operator.Deferrer) bool { return d != dam && d.Deferred() })
		})
	})
	s.deferrers, m.Operator = append(s.deferrers, dam), dammed{dam, changes}
	return m
}

func (s *stage) joinsUpdates() bool {
	if len(s.Inputs) < 2 || s.isLookup() {
		return false
	}
	n := s.Steps[0].Node.(*planner.Join)
	return planner.Updates(n.Left.Node) || planner.Updates(n.Right.Node)
}

func isDeferred(op operator.Operator) bool {
	d, defers := op.(operator.Deferrer)
	return defers && d.Deferred()
}

// diskFailure returns the error that has kept an operator's Save or Restore from being complete, or nil.
func diskFailure(op operator.Operator) error {
	if d, defers := op.(operator.Deferrer); defers {
		return d.Err()
	}
	return nil
}
