package exec

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/planner"
)

// keeper is an operator that keeps state, with all its partitions.
type keeper struct {
	planner.Step
	// inputs has, for each input, how rows are shared out and each partition's meter.
	inputs []keeperInput
}

type keeperInput struct {
	router
	meters []*meter
	share  *column.Batch
}

// keepers returns those of all stages, in their order.
func (j *Job) keepers() (all []*keeper) {
	for _, s := range j.stages {
		for i, step := range s.Steps {
			if !step.Keeps() {
				continue
			}
			k := &keeper{Step: step, inputs: make([]keeperInput, len(s.partitions[0].meters[i]))}
			for port := range k.inputs {
				// Only a stage with one partition has such operators after its first.
				k.inputs[port].router = newRouter(s.Inputs[port], len(s.partitions))
				for _, p := range s.partitions {
					k.inputs[port].meters = append(k.inputs[port].meters, p.meters[i][port])
				}
			}
			all = append(all, k)
		}
	}
	return all
}

// owners returns the meters of the partitions that together hold each row of an input once.
func (in *keeperInput) owners() []*meter {
	if in.Grouping == planner.Broadcast {
		return in.meters[:1]
	}
	return in.meters
}

func (k *keeper) watermarks() []int64 {
	watermarks := make([]int64, len(k.inputs))
	for port, in := range k.inputs {
		watermarks[port] = in.meters[0].watermark
	}
	return watermarks
}

func (k *keeper) hasEnded() bool { return slices.Min(k.watermarks()) == operator.End }

// bytes returns about how large the state is.
func (k *keeper) bytes() (n int64) {
	for _, in := range k.inputs {
		for _, m := range in.owners() {
			if m.holder != nil {
				n += int64(m.holder.Size().Bytes)
			}
		}
	}
	return n
}

// save lends each batch of the state to emit, until that fails.
func (k *keeper) save(emit func(port int, b *column.Batch) error) (err error) {
	if k.hasEnded() {
		return nil
	}
	for port, in := range k.inputs {
		for _, m := range in.owners() {
			m.Operator.(operator.Stateful).Save(func(b *column.Batch) {
				if err == nil {
					err = emit(port, b)
				}
			})
			err = cmp.Or(err, diskFailure(m.Operator))
		}
	}
	return err
}

// advance brings the operator alone to some watermarks. The job must be replaying.
func (k *keeper) advance(watermarks []int64) error {
	for partition := range k.inputs[0].meters {
		for again := true; again; again = isDeferred(k.inputs[0].meters[partition].Operator) {
			for port, in := range k.inputs {
				m := in.meters[partition]
				m.watermark = watermarks[port]
				if err := m.Operator.Advance(m.watermark); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// restore shares out saved rows.
func (k *keeper) restore(port int, b *column.Batch) error {
	return k.inputs[port].give(b, func(op operator.Operator, share *column.Batch) error {
		op.(operator.Stateful).Restore(share)
		return diskFailure(op)
	})
}

// replay shares out rows that the operator has had before. The job must be replaying.
func (k *keeper) replay(port int, b *column.Batch) error {
	return k.inputs[port].give(b, operator.Operator.Push)
}

func (in *keeperInput) give(b *column.Batch, take func(operator.Operator, *column.Batch) error) error {
	if in.share == nil || !slices.Equal(in.share.Types(), b.Types()) {
		in.share = column.NewBatch(b.Types())
	}
	for partition, rows := range in.route(b) {
		if in.share.Select(b, rows); len(rows) > 0 {
			if err := take(in.meters[partition].Operator, in.share); err != nil {
				return err
			}
		}
	}
	return nil
}

// replay runs work while nothing that operators emit goes anywhere: the saved ones have emitted it already.
func (j *Job) replay(work func() error) error {
	j.replaying = true
	j.budget.Hurry(true) // until the next step
	defer func() { j.replaying = false }()
	return work()
}
