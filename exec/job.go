// Package exec runs a plan. It is not part of stsql's public API.
//
// A job advances in steps. A step admits some decoded chunks, runs each stage to completion on
// all its partitions, and passes the watermarks on. Between two steps no row is in flight, so the
// operators' state and the splits' positions are all that there is of a job.
package exec

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/internal/spill"
	"stsql/internal/stats"
	"stsql/internal/store"
	"stsql/join"
	"stsql/planner"
)

// Config is how a job runs. Parallelism and BatchRows do not change the result.
type Config struct {
	Parallelism int
	BatchRows   int
	Zone        *time.Location
	// Clock gives processing time, and tells when a split is idle.
	Clock clock.Clock
	// MemoryLimit, unless it is 0, is the bytes beyond which state goes to files in ScratchDir, or else in the system's temporary folder.
	MemoryLimit int64
	ScratchDir  string
	// Diagnoses gathers the figures that only an explanation needs.
	Diagnoses bool
	// Rejected, if set, is given each row that is left out, from any goroutine.
	Rejected func(Rejection)
	// MaxBadRun, unless it is 0, is how many bad rows in a row fail the job although it skips them.
	MaxBadRun int
	// Outlast, if set, is given a try that has failed with a passing error in the middle of a step, by any of
	// its goroutines. It repeats the try until that is over. Otherwise the step fails.
	Outlast func(try func() error) error
	// Store, if set, takes the files of the job's checkpoints, under Prefix. From is one to go on from, or nil.
	Store  *store.Store
	Prefix string
	From   *Checkpoint
	// AfterStep, if set, is asked after each step for a new parallelism, to which the state is
	// then moved. It lets tests prove that every operator saves all that it needs.
	AfterStep func(parallelism int) int
	// AlwaysJournals stores even the smallest state as a base and its later input. It lets tests prove that recovery from those is right.
	AlwaysJournals bool
}

// Job is a running query. One goroutine runs it; any may call Wake and Snapshot.
type Job struct {
	Config
	ctx    context.Context
	plan   *planner.Plan
	stages []*stage
	scans  []*source.Scan
	reader *source.Reader
	sink   *sink
	woken  chan struct{}

	// replaying says that the operators are being given rows that have been counted before.
	replaying  bool
	skipped    stats.Rows
	late       []*lateness
	duplicates []*duplicates
	matches    map[*planner.Join]*join.Matches

	fetchers map[*planner.Fetch]*fetcher

	journals map[planner.Step]*journal
	// started says that a step has run, here or before the checkpoint.
	started bool

	budget   *spill.Budget // nil if there is no memory limit
	deferral deferral

	// busy is a lock that is held during a step.
	busy chan struct{}
	// wanted asks the step to leave a snapshot in latest.
	wanted atomic.Bool
	latest atomic.Pointer[Snapshot]
}

// Start prepares to run a plan. Write is lent each batch of the result. The job must be closed.
func Start(ctx context.Context, plan *planner.Plan, config Config, write func(*column.Batch) error) (*Job, error) {
	j := newJob(plan, config)
	j.ctx, j.sink.write = ctx, write
	if from := config.From; from != nil {
		if err := j.restoreState(from); err != nil {
			j.budget.Close()
			return nil, err
		}
		j.restorePositions(from)
		j.restoreFigures(from.Figures)
	}
	var err error
	j.reader, err = source.NewReader(j.scans, source.Config{
		Cores: j.stages[0].cores, StepChunks: stepChunks(config), Zone: config.Zone, Clock: clock.System{},
		Follow: plan.Mode != planner.Bounded, Wake: j.Wake, Diagnoses: config.Diagnoses, Saves: config.Store != nil,
	}, j.readClock())
	if err != nil {
		j.Close()
		return nil, err
	}
	j.latest.Store(j.snapshot())
	return j, nil
}

// newJob builds the operators, and reads nothing.
func newJob(plan *planner.Plan, config Config) *Job {
	j := &Job{
		Config: config, plan: plan, woken: make(chan struct{}, 1), busy: make(chan struct{}, 1),
		matches: map[*planner.Join]*join.Matches{}, fetchers: map[*planner.Fetch]*fetcher{}, journals: map[planner.Step]*journal{},
	}
	j.sink = &sink{clock: plan.Stages[len(plan.Stages)-1].Clock, now: j.now, watermark: operator.Start}
	cores, cancelled := source.NewCores(config.Parallelism), func() error { return j.ctx.Err() }
	for _, planned := range plan.Stages {
		s := &stage{Stage: planned, cores: cores, context: operator.Context{BatchRows: config.BatchRows, Cancelled: cancelled, Now: j.now}}
		if config.MemoryLimit > 0 {
			s.context.FewerHeldRows = min(s.context.HeldRows(), max(rowsInFlight(config)/config.Parallelism, 1))
		}
		if planned.SkipsErrors {
			s.context.Skipped = j.badCounter(s)
		}
		if planned.Scan != nil {
			s.scan = source.NewScan(planned.Scan.Spec, s.context)
			j.scans = append(j.scans, s.scan)
		}
		j.stages = append(j.stages, s)
	}
	j.build()
	return j
}

// stepChunks balances memory against pre-aggregation, which saves more the longer a step is.
// Tiny batches are for tests, which want as many steps as they can get.
func stepChunks(config Config) int {
	const perPartition = 8
	chunks := min(perPartition, config.BatchRows) * config.Parallelism
	if config.MemoryLimit > 0 {
		return min(chunks, max(rowsInFlight(config)/config.BatchRows, config.Parallelism))
	}
	return chunks
}

func (j *Job) now() int64 { return j.plan.StepTime.Load() }

// readClock sets the time of a step, which never goes back.
func (j *Job) readClock() int64 {
	j.plan.StepTime.Store(max(j.now(), j.Clock.Now().UnixMicro()))
	return j.now()
}

// Step runs one step and reports whether the result is complete. It does not wait for rows to be written.
func (j *Job) Step() (done bool, err error) {
	defer j.lock()()
	j.started = true
	chunks, readFailure := j.admit()
	var failure error
	for _, s := range j.stages {
		var err error
		if s.scan == nil {
			err = s.runPartitions()
		} else if failure == nil && chunks != nil {
			err = s.runScan(chunks[slices.Index(j.scans, s.scan)], j.MaxBadRun)
		}
		failure = cmp.Or(failure, err)
	}
	if j.wanted.Swap(false) || j.mayStall() {
		j.latest.Store(j.snapshot())
	}
	// The rows before a bad one have still gone through. If they were all that a LIMIT wanted,
	// the query had no need to read further.
	if j.sink.watermark == operator.End && j.sink.err == nil && j.ctx.Err() == nil {
		return true, nil
	}
	for _, s := range j.stages {
		if sender := s.partitions[0].sender; s.Single && sender != nil && sender.watermark == operator.End && !s.ended() {
			j.retire(s) // a LIMIT in a subquery has its rows
			j.Wake()
		}
	}
	if err := cmp.Or(j.ctx.Err(), j.sink.err, failure, j.settle(readFailure)); err != nil || j.AfterStep == nil || j.Deferred() {
		return false, err
	}
	defer j.budget.Close() // that of the operators that are replaced
	return false, j.rescale(j.AfterStep(j.Parallelism))
}

func (j *Job) lock() (unlock func()) {
	j.busy <- struct{}{}
	return j.unlock
}

func (j *Job) unlock() { <-j.busy }

// retire ends a stage and all that feed it.
func (j *Job) retire(s *stage) {
	s.watermarks = []int64{operator.End}
	for _, d := range s.deferrers {
		d.Close()
	}
	if s.scan != nil {
		j.reader.Retire(s.scan)
	}
	for _, feeder := range j.stages {
		if slices.Contains(s.Inputs, feeder.Output) {
			j.retire(feeder)
		}
	}
}

// Progress returns the watermark of the result, and whether it stands still only because all streams are idle.
func (j *Job) Progress() (watermark int64, idle bool) {
	return j.sink.watermark, j.reader.Idle() && !j.followsClock()
}

// Close releases the job's files and its state. Its last snapshot stays.
func (j *Job) Close() {
	defer j.lock()()
	j.latest.Store(j.snapshot())
	j.reader.Close()
	j.closeFetchers()
	j.budget.Close()
	j.stages, j.budget = nil, nil
}

// sink hands on the last stage's rows.
type sink struct {
	write     func(*column.Batch) error
	clock     planner.Clock
	now       func() int64
	rows      int64
	watermark int64
	err       error
}

func (s *sink) Push(b *column.Batch) error {
	if s.err == nil {
		s.rows, s.err = s.rows+int64(b.Rows), s.write(b)
	}
	return s.err
}

func (s *sink) Advance(watermark int64) error {
	s.watermark = s.clock.Apply(watermark, s.now())
	return nil
}
