package exec

import (
	"slices"

	"stsql/internal/operator"
	"stsql/internal/spill"
	"stsql/planner"
)

// build gives every stage new, empty partitions and connects them.
func (j *Job) build() {
	if j.MemoryLimit > 0 {
		j.budget = spill.NewBudget(j.MemoryLimit, j.ScratchDir)
		defer j.budget.Share()
	}
	exchanges := map[*planner.Exchange]*exchange{}
	for _, s := range j.stages {
		s.inputs, s.deferrers = nil, nil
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
	if j.Store != nil {
		j.attachJournals()
	}
}

func (j *Job) attachJournals() {
	for _, k := range j.keepers() {
		for port, in := range k.inputs {
			if join, ok := k.Node.(*planner.Join); ok && join.Lookup && port == 0 {
				continue // these rows leave no trace
			}
			for _, m := range in.owners() {
				m.journal, m.port = j.journalOf(k.Step), port
			}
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
	p := &partition{meters: make([][]*meter, len(s.Steps)+1)}
	var last operator.Operator = j.sink
	if output != nil {
		n := j.partitionsOf(output.to)
		p.sender = &sender{
			router: newRouter(output.Exchange, n), exchange: output, clock: s.Clock, now: j.now, batchRows: j.BatchRows,
			outboxes: make([]outbox, n), deliversEarly: s.scan == nil, mostHeld: s.context.HeldRows(), watermark: operator.Start,
		}
		output.senders, last = append(output.senders, p.sender), p.sender
	}
	p.meters[len(s.Steps)] = []*meter{j.newMeter(last)}
	for i, step := range slices.Backward(s.Steps) {
		p.meters[i] = j.newOperator(s, step, operator.Emitter{Context: s.context, Next: p.meters[i+1][0]})
	}
	p.inputs = p.meters[0]
	for _, m := range slices.Concat(p.meters...) {
		if m.holder != nil {
			p.holders = append(p.holders, m)
		}
	}
	return p
}
