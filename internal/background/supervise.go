package background

import (
	"context"
	"time"

	"stsql/internal/clock"
	"stsql/internal/diag"
)

// supervise is the job's goroutine. It makes one attempt after another, starting with ready if that is set.
func (j *Job) supervise(ready *attempt) {
	defer close(j.stopped)
	var wait clock.BackOff
	for j.ctx.Err() == nil {
		if state, _ := j.State(); ready == nil && (state == Finished || state == Failed) {
			j.rest(nil)
			continue
		}
		a, err := j.attempt(ready)
		ready = nil
		switch {
		case j.ctx.Err() != nil:
		case err == nil:
			j.update(func() { j.fault = nil })
		case diag.IsPassing(err) && j.Exec.Store.Durable():
			if a != nil && a.published > 0 {
				wait = 0
			}
			j.update(func() { j.fault = err })
			j.rest(time.After(wait.Next()))
		default:
			j.fail(err, a != nil && a.failedInStep)
		}
	}
	if ready != nil {
		ready.close()
	}
}

// attempt runs the job until it finishes or meets an error. It opens a new attempt if ready is nil.
func (j *Job) attempt(ready *attempt) (a *attempt, err error) {
	defer diag.Recover(&err)
	if a = ready; a == nil {
		if a, err = j.open(j.ctx); err != nil {
			return nil, err
		}
	}
	defer a.close()
	if err := a.loop(); err != nil {
		return a, a.cause(err)
	}
	changed := j.status
	changed.Finished = true
	return a, j.setStatus(changed)
}

// rest answers requests while there is no attempt: until a time or, if that is nil, until the job is resumed.
func (j *Job) rest(until <-chan time.Time) {
	for {
		j.takeRequests()
		state, _ := j.State()
		if until == nil && state != Finished && state != Failed {
			return
		}
		j.answer(func(r *request) bool {
			r.aimed, r.checkpoint = false, unreached
			return state != Retrying || !r.patient
		})
		select {
		case <-j.signal:
		case <-until:
			return
		case <-j.ctx.Done():
			return
		}
	}
}

// retry calls try until it gives no passing error, and tells report of each that it gives.
func retry(ctx context.Context, try func(context.Context) error, report func(error)) error {
	for wait := clock.BackOff(0); ; {
		err := try(ctx)
		if !diag.IsPassing(err) {
			return err
		}
		report(err)
		select {
		case <-time.After(wait.Next()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
