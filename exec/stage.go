package exec

import (
	"cmp"
	"slices"
	"sync"

	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/internal/stats"
	"stsql/planner"
)

// stage is a planned stage that is running.
type stage struct {
	*planner.Stage
	context    operator.Context
	scan       *source.Scan
	cores      *source.Cores
	partitions []*partition
	inputs     []*exchange
	deferrers  []operator.Deferrer // of all partitions
	// watermarks has what each input was last advanced to.
	watermarks []int64
	// earlierRows is what the meters of each step had counted before a restart. It may be empty.
	earlierRows []int64
	// bad has the rows that the operators after a scan have skipped in this step.
	bad   []stats.RowError
	badMu sync.Mutex
}

// partition is one instance of a stage's operators.
type partition struct {
	// mu is for senders that deliver early. While the stage itself runs, none does.
	mu sync.Mutex
	// meters has those of each step's inputs, and then that of the stage's output. Inputs are the first step's.
	meters  [][]*meter
	inputs  []*meter
	holders []*meter
	sender  *sender // nil in the last stage
}

func (s *stage) ended() bool { return s.inputsEnded() && !s.isDeferred() }

func (s *stage) inputsEnded() bool {
	return len(s.watermarks) > 0 && slices.Min(s.watermarks) == operator.End
}

// runScan gives each partition a run of the step's chunks, so that the partitions' outputs,
// one after another, are in the order in which the rows were read.
func (s *stage) runScan(chunks []*source.Chunk, maxBadRun int) error {
	if s.ended() {
		return nil
	}
	s.watermarks, s.bad = append(s.watermarks[:0], s.scan.Progress()), s.bad[:0]
	n := len(s.partitions)
	share := func(i int) []*source.Chunk { return chunks[(i*len(chunks)+n-1)/n : ((i+1)*len(chunks)+n-1)/n] }
	errs := s.inParallel(func(i int) bool { return len(share(i)) > 0 }, func(i int, p *partition) error {
		for _, c := range share(i) {
			if c.Batch.Rows == 0 {
				continue
			}
			if err := p.inputs[0].Push(&c.Batch); err != nil {
				return err
			}
		}
		return p.inputs[0].Advance(s.watermarks[0])
	})
	failed := slices.IndexFunc(errs, func(err error) bool { return err != nil })
	if failed < 0 && maxBadRun > 0 {
		return source.CheckBadRun(chunks, s.bad, maxBadRun)
	} else if failed < 0 {
		return nil
	}
	for _, p := range s.partitions[failed+1:] {
		p.sender.discard() // these rows were read after the bad one
	}
	return errs[failed]
}

// runPartitions gives each partition what the exchanges hold for it, and then their watermarks.
func (s *stage) runPartitions() error {
	if s.ended() {
		return nil
	}
	s.watermarks = s.watermarks[:0]
	for _, input := range s.inputs {
		s.watermarks = append(s.watermarks, input.watermark())
	}
	allBusy := s.inputsEnded() || s.isDeferred()
	isBusy := func(i int) bool {
		return allBusy || slices.ContainsFunc(s.inputs, func(e *exchange) bool { return e.holdsRowsFor(i) })
	}
	return cmp.Or(s.inParallel(isBusy, func(i int, p *partition) error {
		inputs := slices.All(s.inputs)
		if s.isLookup() {
			inputs = slices.Backward(s.inputs) // the table changes before rows look at it
		}
		for port, input := range inputs {
			if err := input.deliver(i, p.inputs[port]); err != nil {
				return err
			}
		}
		return p.advance(s.watermarks)
	})...)
}

func (s *stage) isLookup() bool {
	return len(s.inputs) == 2 && s.Steps[0].Node.(*planner.Join).Lookup
}

func (p *partition) advance(watermarks []int64) error {
	for port, watermark := range watermarks {
		if err := p.inputs[port].Advance(watermark); err != nil {
			return err
		}
	}
	return nil
}

// inParallel runs work on all partitions and returns their errors. Partitions with little to do
// are not worth a goroutine.
func (s *stage) inParallel(isBusy func(i int) bool, work func(i int, p *partition) error) []error {
	errs := make([]error, len(s.partitions))
	run := func(i int) {
		defer s.cores.Release()
		defer diag.Recover(&errs[i])
		errs[i] = work(i, s.partitions[i])
	}
	for range errs {
		s.cores.Claim()
	}
	var running sync.WaitGroup
	for i := len(errs) - 1; i > 0; i-- {
		if isBusy(i) {
			running.Go(func() { run(i) })
		} else {
			run(i)
		}
	}
	run(0)
	running.Wait()
	return errs
}
