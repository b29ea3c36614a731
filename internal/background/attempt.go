package background

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/internal/operator"
)

// maxWaitingBytes is how much output may wait for a checkpoint. Then one starts at once or, if the
// last is still being published, the job stops reading.
const maxWaitingBytes = 256 << 20

// attempt is one run of a job, from a checkpoint up to its end or an error.
type attempt struct {
	*Job
	ctx     context.Context
	cancel  context.CancelFunc
	run     *exec.Job
	writers writers

	// done says that the result is complete, and ended that a checkpoint which says so has begun.
	done, ended  bool
	failedInStep bool
	// Checkpoints are counted from 1 in each attempt. One is in flight if more have begun than are published.
	begun, published int
	result           chan error
	publishFault     atomic.Pointer[error]
	// due is the clock's time before which no checkpoint begins unasked. PreparingSince is the
	// real time at which one began to wait for the job, or zero.
	due, preparingSince time.Time
	// standIn is held by the goroutine of a stalled step that does the work of the job's own.
	standIn sync.Mutex
}

// open recovers the job from its last checkpoint, if it has one. The attempt must be closed.
func (j *Job) open(opening context.Context) (_ *attempt, err error) {
	from, err := Load(j.Exec.Store, j.Prefix)
	if err != nil {
		return nil, err
	}
	a := &attempt{Job: j, result: make(chan error, 1)}
	a.ctx, a.cancel = context.WithCancel(j.ctx)
	defer func() {
		if err != nil {
			a.close()
		}
	}()
	if err := a.writers.open(opening, j.Config); err != nil {
		return nil, err
	}
	config := j.Exec
	config.Outlast = a.outlast
	if config.Rejected = a.writers.rejecter(j.Target.Request.Name); from != nil {
		if a.ended = from.Done; a.ended {
			return a, nil // opening its target has published the rest
		}
		if config.From = &from.Checkpoint; !from.HasState {
			return nil, diag.Errorf("the job cannot go on, since it has no checkpoints without --data").Hintf("%s", exec.ResetAdvice)
		}
	}
	if a.run, err = exec.Start(a.ctx, j.Plan, config, a.writers.write); err != nil {
		return nil, err
	}
	j.update(func() { j.run = a.run })
	return a, nil
}

func (a *attempt) close() {
	if a.cancel(); a.begun > a.published {
		<-a.result
	}
	a.writers.close()
	if a.run != nil {
		a.run.Close()
		last := a.run.Snapshot(time.Minute)
		a.update(func() { a.Job.run, a.last = nil, last })
	}
}

// loop returns nil once the job has finished and all its output is published.
func (a *attempt) loop() error {
	for {
		if err := cmp.Or(a.ctx.Err(), a.collect()); err != nil || a.ended && a.begun == a.published {
			return err
		}
		a.takeRequests()
		steps := a.mayStep()
		if steps {
			if err := a.step(); err != nil {
				return err
			}
		}
		a.noteReached()
		if a.begun == a.published {
			if err := a.checkpointIfDue(); err != nil {
				return err
			}
		}
		a.answerRequests()
		if steps != a.mayStep() || a.ended && a.begun == a.published || steps && !a.run.CaughtUp() {
			continue
		}
		if err := a.wait(steps); err != nil {
			return err
		}
	}
}

func (a *attempt) mayStep() bool {
	_, bytes, _ := a.writers.waiting()
	isHalted := a.status.Paused || a.stopping || bytes >= maxWaitingBytes
	return !a.done && (!isHalted || !a.preparingSince.IsZero())
}

func (a *attempt) step() (err error) {
	for _, r := range a.waiting {
		if r.kind == catchUp && !r.aimed {
			if r.aimed, err = true, a.run.Aim(r.wanted); err != nil {
				return err
			}
		}
	}
	if a.done, err = a.run.Step(); err != nil {
		a.failedInStep = true
		return err
	}
	watermark, idle := a.run.Progress()
	if a.done {
		watermark = operator.Start
	}
	return a.writers.endStep(watermark, idle)
}

// noteReached tells the requests whose goals have been met which checkpoint they wait for.
func (a *attempt) noteReached() {
	for _, r := range a.waiting {
		if r.checkpoint != unreached || r.kind == catchUp && !a.done && (!r.aimed || !a.run.Reached()) {
			continue
		}
		hasOutput, _, _ := a.writers.waiting()
		needsPositions := a.Exec.Store.Durable() || r.kind == stop
		if r.checkpoint = a.begun; !a.ended && (hasOutput || a.done || r.withState || needsPositions && a.run.Changed()) {
			r.checkpoint++
		}
	}
}

func (a *attempt) answerRequests() {
	fault := a.run.Fault()
	cannotPublish := a.publishFault.Load()
	if cannotPublish != nil {
		fault = *cannotPublish
	}
	a.update(func() {
		// A fault that has ended an earlier attempt is over only once a checkpoint has gone through, or none is needed.
		if hasOutput, _, _ := a.writers.waiting(); fault != nil || a.published > 0 || a.begun == 0 && !hasOutput && !a.run.Changed() || a.fault == nil {
			a.fault = fault
		}
	})
	a.answer(func(r *request) bool {
		switch {
		case r.checkpoint != unreached && r.checkpoint <= a.published:
			// At the end, the loop returns first, so that the job is seen to have finished.
			return !a.ended
		case r.kind != catchUp:
			return cannotPublish != nil
		}
		return a.status.Paused || fault != nil && !r.patient
	})
}

// wait sleeps until the job may have something to do.
func (a *attempt) wait(forRows bool) error {
	if at := a.alarm(); !at.IsZero() && a.begun == a.published {
		defer a.Exec.Clock.At(at, a.wake)()
	}
	if forRows {
		return a.run.Wait()
	}
	select {
	case <-a.signal:
	case <-a.ctx.Done():
	}
	return a.ctx.Err()
}
