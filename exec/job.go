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
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/format"
	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/internal/stats"
	"stsql/planner"
)

// Config is how a job runs. Nothing in it but Zone changes the result.
type Config struct {
	Parallelism int
	BatchRows   int
	Zone        *time.Location
}

// Job is a running query.
type Job struct {
	Config
	ctx    context.Context
	stages []*stage
	scans  []*source.Scan
	reader *source.Reader
	sink   *sink

	skipped stats.Rows
	late    []*lateness
}

// Start prepares to run a plan and write its result to out. The job must be closed.
func Start(ctx context.Context, plan *planner.Plan, config Config, out format.Writer) (*Job, error) {
	j := &Job{Config: config, ctx: ctx, sink: &sink{out: out}}
	cores := source.NewCores(config.Parallelism)
	for _, planned := range plan.Stages {
		s := &stage{Stage: planned, cores: cores, context: operator.Context{BatchRows: config.BatchRows, Cancelled: ctx.Err}}
		if planned.SkipsErrors {
			s.context.Skipped = &j.skipped
		}
		if planned.Scan != nil {
			s.scan = source.NewScan(planned.Scan.Spec, s.context)
			j.scans = append(j.scans, s.scan)
		}
		j.stages = append(j.stages, s)
	}
	j.build()
	var err error
	j.reader, err = source.NewReader(j.scans, source.Config{
		Cores: cores, StepChunks: stepChunks(config), Zone: config.Zone, Clock: clock.System{},
	})
	return j, err
}

// stepChunks balances memory against pre-aggregation, which saves more the longer a step is.
// Tiny batches are for tests, which want as many steps as they can get.
func stepChunks(config Config) int {
	const perPartition = 8
	return min(perPartition, config.BatchRows) * config.Parallelism
}

// Step runs one step and reports whether the result is complete.
func (j *Job) Step() (done bool, err error) {
	chunks, readFailure := j.reader.Step(j.ctx, j.sink.out.Flush)
	var failure error
	for _, s := range j.stages {
		var err error
		if s.scan == nil {
			err = s.runPartitions()
		} else if failure == nil {
			err = s.runScan(chunks[slices.Index(j.scans, s.scan)])
		}
		failure = cmp.Or(failure, err)
	}
	// The rows before a bad one have still gone through. If they were all that a LIMIT wanted,
	// the query had no need to read further.
	if j.sink.ended && j.sink.err == nil && j.ctx.Err() == nil {
		return true, nil
	}
	for _, s := range j.stages {
		if sender := s.partitions[0].sender; s.Single && sender != nil && sender.watermark == operator.End && !s.ended() {
			j.retire(s) // a LIMIT in a subquery has its rows
		}
	}
	return false, cmp.Or(j.ctx.Err(), j.sink.err, failure, readFailure)
}

// retire ends a stage and all that feed it.
func (j *Job) retire(s *stage) {
	s.watermarks = []int64{operator.End}
	if s.scan != nil {
		j.reader.Retire(s.scan)
	}
	for _, feeder := range j.stages {
		if slices.Contains(s.Inputs, feeder.Output) {
			j.retire(feeder)
		}
	}
}

// Close releases the job's files.
func (j *Job) Close() { j.reader.Close() }

// sink hands the last stage's rows to the writer.
type sink struct {
	out   format.Writer
	ended bool
	err   error
}

func (s *sink) Push(b *column.Batch) error {
	if s.err == nil {
		s.err = s.out.Write(b)
	}
	return s.err
}

func (s *sink) Advance(watermark int64) error {
	s.ended = watermark == operator.End
	return nil
}
