package exec

import (
	"slices"

	"stsql/internal/column"
	"stsql/planner"
)

// rescale saves the state of every operator and restores it into new ones at another parallelism.
// It is called between steps.
func (j *Job) rescale(parallelism int) error {
	defer func(watermark int64) { j.sink.watermark = watermark }(j.sink.watermark)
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
			if err := p.advanceSilently(s.watermarks); err != nil {
				return err
			}
		}
		if p.sender != nil {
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

// advanceSilently drops what new operators emit: the saved ones have emitted it already.
func (p *partition) advanceSilently(watermarks []int64) error {
	for _, m := range slices.Concat(p.meters...) {
		m.muted = true
		defer func() { m.muted = false }()
	}
	return p.advance(watermarks)
}
