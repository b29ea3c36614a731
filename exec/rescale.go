package exec

// rescale saves the state of every operator and restores it into new ones at another parallelism.
// It is called between steps.
func (j *Job) rescale(parallelism int) error {
	saved, senders := j.keepers(), make([]*sender, len(j.stages))
	for i, s := range j.stages {
		senders[i] = s.partitions[0].sender
	}
	j.Parallelism = parallelism
	j.build()
	for i, s := range j.stages {
		for _, p := range s.partitions {
			if p.sender != nil {
				p.sender.watermark = senders[i].watermark
			}
		}
	}
	return j.replay(func() error {
		for i, k := range j.keepers() {
			if err := k.advance(saved[i].watermarks()); err != nil {
				return err
			}
			if err := saved[i].save(k.restore); err != nil {
				return err
			}
		}
		return nil
	})
}
