package background

import (
	"context"
	"slices"

	"stsql/internal/connector"
	"stsql/internal/diag"
)

type kind int

const (
	catchUp kind = iota
	pause
	resume
	stop
)

// request is something that another goroutine waits for.
type request struct {
	kind      kind
	wanted    func(connector.Source) bool
	patient   bool
	withState bool
	done      chan error
	// abandoned is closed once nobody waits any more.
	abandoned <-chan struct{}

	// aimed says that the present attempt has been given the goal. Once that is reached,
	// checkpoint is the number of the one that has to be published; until then it is unreached.
	aimed      bool
	checkpoint int
}

const unreached = -1

func (r *request) isAbandoned() bool {
	select {
	case <-r.abandoned:
		return true
	default:
		return false
	}
}

func (j *Job) ask(ctx context.Context, r *request) error {
	r.done, r.abandoned, r.checkpoint = make(chan error, 1), ctx.Done(), unreached
	for requests := j.requests; ; {
		select {
		case requests <- r:
			requests = nil
			j.wake()
		case err := <-r.done:
			return err
		case <-j.stopped:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// wake ends whatever wait the job's goroutine is in.
func (j *Job) wake() {
	select {
	case j.signal <- struct{}{}:
	default:
	}
	j.update(func() {
		if j.run != nil {
			j.run.Wake()
		}
	})
}

// takeRequests moves new requests to those that wait, after the change of status that they ask for.
func (j *Job) takeRequests() {
	for len(j.requests) > 0 {
		r, changed := <-j.requests, j.status
		switch r.kind {
		case pause:
			changed.Paused = true
		case stop:
			j.stopping = true
		case resume:
			changed = status{Finished: changed.Finished}
		}
		if err := j.setStatus(changed); err != nil {
			r.done <- err
		} else if r.kind == resume {
			j.update(func() { j.failure = nil })
			r.done <- nil
		} else {
			j.waiting = append(j.waiting, r)
		}
	}
}

// answer ends the requests for which isDone is true.
func (j *Job) answer(isDone func(*request) bool) {
	j.waiting = slices.DeleteFunc(j.waiting, func(r *request) bool {
		if !isDone(r) {
			return r.kind == catchUp && r.isAbandoned()
		}
		r.done <- nil
		return true
	})
}

const statusKey = "status"

// status is what lasts of a job beside its checkpoint. Only the job's goroutine changes it.
type status struct {
	Paused, Finished bool   `json:",omitempty"`
	Failure, Hint    string `json:",omitempty"`
}

func (j *Job) setStatus(changed status) error {
	if changed == j.status {
		return nil
	}
	txn := j.Exec.Store.Begin()
	txn.Put(j.Prefix+statusKey, changed)
	err := txn.Commit()
	if err == nil {
		j.update(func() { j.status = changed })
	}
	return err
}

// fail ends the job's attempts. An error in its rows would come again, so that is stored; any other
// may be gone when the store is next opened.
func (j *Job) fail(err error, isInRows bool) {
	j.update(func() { j.failure, j.fault = err, nil })
	if isInRows {
		_ = j.setStatus(status{Failure: diag.From(err).Message, Hint: diag.From(err).Hint}) // else it fails again after a restart
	}
}
