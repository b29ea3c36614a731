// Package background runs a job in a goroutine of its own: it takes checkpoints, publishes what they
// hold, and starts again from the last one after a passing fault. Others can pause it, wait for it and stop it.
package background

import (
	"context"
	"sync"
	"time"

	"stsql/exec"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/planner"
)

// State is what a job is doing.
type State string

// The states of a job.
const (
	Running  State = "running"
	Paused   State = "paused"
	Finished State = "finished"
	Retrying State = "retrying"
	Failed   State = "failed"
)

// Config is all that makes a job.
type Config struct {
	// ID is random, and the job's for life.
	ID   string
	Plan *planner.Plan
	// Exec has the store. Prefix is that of the job's keys and files in it.
	Exec   exec.Config
	Prefix string
	// Interval is the least time between two checkpoints that nobody waits for.
	Interval time.Duration
	Target   Output
	// Rejected, unless it is nil, takes the rows that are left out. Its columns are RejectedFields.
	Rejected *Output
}

// Job is safe for concurrent use.
type Job struct {
	Config
	ctx    context.Context
	cancel context.CancelFunc
	// requests are taken between steps by the job's goroutine, which closes stopped when it ends.
	requests chan *request
	signal   chan struct{}
	stopped  chan struct{}
	// These belong to the job's goroutine.
	waiting  []*request
	stopping bool

	mu     sync.Mutex
	status status
	// failure has ended the job. Fault is what it is trying to get past.
	failure, fault error
	// stalled says that the fault is in the middle of a step.
	stalled bool
	// run is nil between attempts. Last is then the figures to show.
	run  *exec.Job
	last *exec.Snapshot
	// checkpointed is the clock's time at the last checkpoint that has been stored.
	checkpointed time.Time
}

func newJob(config Config) *Job {
	j := &Job{Config: config, requests: make(chan *request, 1), signal: make(chan struct{}, 1), stopped: make(chan struct{})}
	j.Exec.Prefix = config.Prefix + "state/"
	j.ctx, j.cancel = context.WithCancel(context.Background())
	return j
}

// Create starts a job, from its checkpoint if it has one, and fails if it cannot reach its sources and
// its target. Define adds to the transaction that stores where the job starts.
func Create(ctx context.Context, config Config, define func(*store.Txn)) (j *Job, unrepeatable []string, err error) {
	j = newJob(config)
	if _, err = j.Exec.Store.Get(j.Prefix+statusKey, &j.status); err != nil {
		return nil, nil, err
	}
	j.status = status{Paused: j.status.Paused}
	a, err := j.open(ctx)
	if err == nil {
		unrepeatable = a.run.Unrepeatable()
		err = a.commitFirst(ctx, func(txn *store.Txn) {
			txn.Put(j.Prefix+statusKey, j.status)
			define(txn)
		})
		if err != nil {
			a.close()
		}
	}
	if err != nil {
		j.cancel()
		return nil, nil, err
	}
	go j.supervise(a)
	return j, unrepeatable, nil
}

// Recover takes up a stored job as it was left. If it has no plan, it has failed for that reason.
func Recover(config Config, unplanned error) *Job {
	j := newJob(config)
	_, err := j.Exec.Store.Get(j.Prefix+statusKey, &j.status)
	if j.failure = unplanned; err != nil {
		j.failure = err
	} else if j.status.Failure != "" && unplanned == nil {
		j.failure = &diag.Error{Message: j.status.Failure, Hint: j.status.Hint}
	}
	j.last = &exec.Snapshot{Plan: &planner.Plan{}, Zone: j.Exec.Zone}
	if from, err := Load(j.Exec.Store, j.Prefix); err == nil && from != nil && j.Plan != nil {
		config := j.Exec
		config.From = &from.Checkpoint
		j.last, j.checkpointed = exec.Inspect(j.Plan, config), time.UnixMicro(from.Now)
	}
	go j.supervise(nil)
	return j
}

// Again takes up a job that has been stopped.
func (j *Job) Again() *Job {
	_, failure := j.State()
	if j.Plan != nil {
		failure = nil
	}
	return Recover(j.Config, failure)
}

// State returns what the job is doing and, if it is retrying or has failed, why.
func (j *Job) State() (State, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.status.Finished:
		return Finished, nil
	case j.failure != nil:
		return Failed, j.failure
	case j.status.Paused:
		return Paused, nil
	case j.fault != nil:
		return Retrying, j.fault
	}
	return Running, nil
}

// LastCheckpoint returns when the job last stored its positions. It is zero if that is not known.
func (j *Job) LastCheckpoint() time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.checkpointed
}

func (j *Job) update(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
}

// Snapshot returns the job's figures. It waits no longer than patience for a step to end.
func (j *Job) Snapshot(patience time.Duration) *exec.Snapshot {
	j.mu.Lock()
	run, last := j.run, j.last
	if j.stalled {
		patience = 0
	}
	j.mu.Unlock()
	if run == nil {
		return last
	}
	return run.Snapshot(patience)
}

// Pause returns once the job has published what it has done, and takes no more steps.
func (j *Job) Pause(ctx context.Context) error { return j.ask(ctx, &request{kind: pause}) }

// Resume lets a paused job go on, or a failed one try again from its last checkpoint.
func (j *Job) Resume(ctx context.Context) error { return j.ask(ctx, &request{kind: resume}) }

// CatchUp returns once the job has published the effect of all that the wanted sources hold now,
// or is not running. Only if it is patient does it wait for a job that is retrying.
func (j *Job) CatchUp(ctx context.Context, wanted func(connector.Source) bool, patient bool) error {
	return j.ask(ctx, &request{kind: catchUp, wanted: wanted, patient: patient})
}

// Stop ends the job after a last checkpoint, if it can take one. Even in a store that is not
// durable, that has the state if asked. If ctx ends first, it is Kill.
func (j *Job) Stop(ctx context.Context, withState bool) {
	_ = j.ask(ctx, &request{kind: stop, withState: withState}) // the checkpoint before is as right, only older
	if j.Kill(); j.Plan == nil {
		return
	}
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, scans := exec.ScanKeys(j.Plan)
	for _, scan := range scans {
		if flusher, ok := scan.Source.(connector.Flusher); ok {
			flusher.Flush(ctx)
		}
	}
}

// Kill ends the job at once, as a crash would.
func (j *Job) Kill() {
	j.cancel()
	<-j.stopped
}
