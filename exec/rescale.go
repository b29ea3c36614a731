package exec

import (
	"stsql/internal/column"
	"stsql/planner"
)

// Rescale saves the state of every operator and restores it into new ones at another parallelism.
// It is called between steps.
func (j *Job) Rescale(parallelism int) error {
	saved := make([][]*partition, len(j.stages))
	for i, s := range j.stages {
		saved[i] = s.partitions
	}
	j.Parallelism = parallelism
	j.build()
	for i, s := range j.stages {
		if err := s.restore(saved[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) restore(saved []*partition) error {
	for _, p := range s.partitions {
		if !s.ended() {
			if err := p.advance(s.watermarks); err != nil {
				return err
			}
		}
		if p.sender != nil {
			p.sender.discard()
			p.sender.watermark = saved[0].sender.watermark
		}
	}
	if s.ended() {
		return nil
	}
	for i := range saved[0].stateful {
		// Only a stage with one partition has stateful operators after its first.
		input, owners := s.Inputs[min(i, len(s.Inputs)-1)], saved
		if input.Grouping == planner.Broadcast {
			owners = saved[:1]
		}
		router := newRouter(input, len(s.partitions))
		for _, owner := range owners {
			owner.stateful[i].Save(func(b *column.Batch) {
				share := column.NewBatch(b.Types())
				for p, rows := range router.route(b) {
					if share.Select(b, rows); share.Rows > 0 {
						s.partitions[p].stateful[i].Restore(share)
					}
				}
			})
		}
	}
	return nil
}
