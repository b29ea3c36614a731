// Package background runs a job in a goroutine of its own, and lets others pause it, wait for it and stop it.
package background

import (
	"context"
	"sync"
	"time"

	"stsql/exec"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/planner"
)

// State is what a job is doing.
type State string

// The states of a job.
const (
	Running  State = "running"
	Paused   State = "paused"
	Finished State = "finished"
	Failed   State = "failed"
)

// Target takes a job's result.
type Target interface {
	Publish(rows *column.Batch, watermark int64, idle bool)
	End()
}

// Job is safe for concurrent use.
type Job struct {
	run     *exec.Job
	updates bool
	ctx     context.Context
	cancel  context.CancelFunc
	// requests are carried out between steps, by the job's goroutine, which closes stopped when it ends.
	requests chan request
	stopped  chan struct{}

	mu    sync.Mutex
	state State
	err   error

	// These belong to the job's goroutine.
	target  Target
	output  *column.Batch
	waiters []chan struct{}
}

// request is a change of state or, if wanted is set, a wait for those sources.
type request struct {
	state  State
	wanted func(connector.Source) bool
	done   chan struct{}
}

// New prepares a job, which fails here if it cannot find its sources. It must then be started or discarded.
func New(plan *planner.Plan, config exec.Config) (*Job, error) {
	j := &Job{
		updates: plan.Updates, state: Running, output: column.NewBatch(expr.Types(plan.Root.Columns())),
		requests: make(chan request, 1), stopped: make(chan struct{}),
	}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	var err error
	j.run, err = exec.Start(j.ctx, plan, config, func(b *column.Batch) error {
		j.output.Append(b)
		return nil
	})
	if err != nil {
		j.cancel()
		return nil, err
	}
	return j, nil
}

// Discard releases a job that has not been started.
func (j *Job) Discard() {
	j.cancel()
	j.run.Close()
}

// Start runs the job until it finishes, fails or is stopped.
func (j *Job) Start(target Target) {
	j.target = target
	go func() {
		defer close(j.stopped)
		switch err := j.loop(); {
		case err == nil:
			target.End()
			j.set(Finished, nil)
		case j.ctx.Err() == nil:
			// Its output does not end, so that the jobs downstream close no window with rows missing.
			j.set(Failed, err)
		}
	}()
}

func (j *Job) loop() (err error) {
	defer diag.Recover(&err)
	defer j.run.Close()
	for {
		if err := j.takeRequests(); err != nil {
			return err
		}
		done, err := j.run.Step()
		// A step that fails still gives the rows before the bad one, but no half of a change.
		if watermark, idle := j.run.Progress(); err == nil || !j.updates {
			if err != nil || done {
				watermark = operator.Start
			}
			j.target.Publish(j.output, watermark, idle && err == nil)
		}
		if j.output.Reset(); err != nil || done {
			return err
		}
		if j.run.Reached() {
			j.releaseWaiters()
		}
		if j.run.CaughtUp() {
			if err := j.run.Wait(); err != nil {
				return err
			}
		}
	}
}

// takeRequests returns once there are none, and the job is not paused.
func (j *Job) takeRequests() error {
	for {
		if state, _ := j.State(); state == Paused {
			j.releaseWaiters()
		} else if len(j.requests) == 0 {
			return nil
		}
		select {
		case r := <-j.requests:
			if r.wanted == nil {
				j.set(r.state, nil)
				close(r.done)
				continue
			}
			j.waiters = append(j.waiters, r.done)
			if err := j.run.Aim(r.wanted); err != nil {
				return err
			}
		case <-j.ctx.Done():
			return j.ctx.Err()
		}
	}
}

func (j *Job) releaseWaiters() {
	for _, done := range j.waiters {
		close(done)
	}
	j.waiters = nil
}

func (j *Job) set(state State, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state, j.err = state, err
}

// State returns what the job is doing and, if it has failed, why.
func (j *Job) State() (State, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state, j.err
}

// Snapshot returns the job's figures. It does not wait long for a step to end.
func (j *Job) Snapshot() *exec.Snapshot { return j.run.Snapshot(2 * time.Second) }

// Pause returns once the job has stopped taking steps.
func (j *Job) Pause(ctx context.Context) error { return j.ask(ctx, request{state: Paused}) }

// Resume lets a paused job go on.
func (j *Job) Resume(ctx context.Context) error { return j.ask(ctx, request{state: Running}) }

// CatchUp returns once the job has published the effect of all that the wanted sources hold now,
// or is not running. It fails only if ctx ends.
func (j *Job) CatchUp(ctx context.Context, wanted func(connector.Source) bool) error {
	return j.ask(ctx, request{wanted: wanted})
}

func (j *Job) ask(ctx context.Context, r request) error {
	r.done = make(chan struct{})
	for requests := j.requests; ; {
		select {
		case requests <- r:
			requests = nil
			j.run.Wake()
		case <-r.done:
			return nil
		case <-j.stopped:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stop ends the job for good, and its output too.
func (j *Job) Stop() {
	j.cancel()
	<-j.stopped
	j.target.End()
}
