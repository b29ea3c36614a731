package background

import (
	"context"
	"slices"
	"time"

	"stsql/exec"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
)

const checkpointKey = "checkpoint"

// Checkpoint is what is stored of a running job.
type Checkpoint struct {
	exec.Checkpoint
	// Done says that the result is complete.
	Done bool `json:",omitempty"`
}

// Load returns a job's last checkpoint, or nil.
func Load(from *store.Store, prefix string) (*Checkpoint, error) {
	c := new(Checkpoint)
	if found, err := from.Get(prefix+checkpointKey, c); !found || err != nil {
		return nil, err
	}
	return c, c.Check()
}

// Reader is the name by which a connector.Tracker knows one scan of a job.
func Reader(id, scanKey string) string { return id + "/" + scanKey }

// isImmediate reports whether output is published after every step, and not with checkpoints.
func (a *attempt) isImmediate() bool { return !a.Exec.Store.Durable() && a.Target.IsLocal }

// alarm returns the clock's time at which a checkpoint will be due with no further step, or zero.
func (a *attempt) alarm() time.Time {
	hasOutput, _, at := a.writers.waiting()
	switch {
	case hasOutput || a.run.Changed():
		return a.due
	case !at.IsZero() && at.Before(a.due):
		return a.due
	}
	return at
}

// checkpointIfDue is called when none is in flight.
func (a *attempt) checkpointIfDue() error {
	hasOutput, bytes, _ := a.writers.waiting()
	isAwaited := slices.ContainsFunc(a.waiting, func(r *request) bool { return r.checkpoint > a.begun })
	isDue := (hasOutput || a.run.Changed()) && !a.Exec.Clock.Now().Before(a.due)
	if !a.done && !isAwaited && !isDue && bytes < maxWaitingBytes && a.preparingSince.IsZero() && (!hasOutput || !a.isImmediate()) {
		return nil
	}
	withState := !a.done && (a.Exec.Store.Durable() || slices.ContainsFunc(a.waiting, func(r *request) bool { return r.withState }))
	if a.preparingSince.IsZero() {
		a.preparingSince = time.Now()
	}
	canCheckpoint := a.done || a.run.CanCheckpoint()
	if a.run.Prepare(withState && !canCheckpoint); withState && !canCheckpoint {
		return nil
	}
	c, err := a.begin(withState || canCheckpoint && (isDue || a.done || a.stopping), withState)
	if err != nil {
		return err
	}
	// A job whose checkpoints are slow, as with state on disk, still spends most of its time on rows.
	const workPerCheckpoint = 4
	if isDue || !a.isImmediate() {
		a.due = a.Exec.Clock.Now().Add(max(a.Interval, workPerCheckpoint*time.Since(a.preparingSince)))
	}
	a.begun, a.ended, a.preparingSince = a.begun+1, a.done, time.Time{}
	if a.isImmediate() {
		a.result <- a.finish(a.ctx, c)
		return a.collect()
	}
	go func() {
		a.result <- a.finish(a.ctx, c)
		a.wake()
	}()
	return nil
}

// collect takes the result of the checkpoint in flight, if there is one.
func (a *attempt) collect() error {
	select {
	case err := <-a.result:
		if err != nil {
			a.begun--
			return err
		}
		a.published++
	default:
	}
	return nil
}

// cause returns what lies behind an error that ends the attempt. A checkpoint that fails takes its new
// files with it, which a step may find out first.
func (a *attempt) cause(err error) error {
	if a.cancel(); a.begun > a.published {
		a.result <- <-a.result // waits for it
		if earlier := a.collect(); diag.IsPassing(earlier) {
			return earlier
		}
	}
	return err
}

// commit is a checkpoint on its way to the store, and its output on its way to the target.
type commit struct {
	txn        *store.Txn
	checkpoint *exec.Checkpoint // nil if only output is committed
	parts      []sink.Part
	isLast     bool
}

// begin does the part of a checkpoint during which the job must stand still.
func (a *attempt) begin(withPositions, withState bool) (c commit, err error) {
	c.txn, c.isLast = a.Exec.Store.Begin(), a.done
	if withPositions {
		if c.checkpoint, err = a.run.Checkpoint(c.txn, withState); err == nil {
			c.txn.Put(a.Prefix+checkpointKey, Checkpoint{*c.checkpoint, a.done})
		}
	}
	if err == nil {
		c.parts, err = a.writers.prepare(a.done)
	}
	if err != nil {
		c.txn.Abort()
	}
	return c, err
}

func (a *attempt) finish(ctx context.Context, c commit) (err error) {
	defer diag.Recover(&err)
	if err := storeParts(c.txn, c.parts); err != nil {
		return err
	}
	if c.checkpoint != nil {
		a.update(func() { a.checkpointed = a.Exec.Clock.Now() })
	}
	defer a.publishFault.Store(nil)
	for _, part := range c.parts {
		err := retry(ctx, part.Publish, func(fault error) {
			a.publishFault.Store(&fault)
			a.wake()
		})
		if err != nil {
			return err
		}
	}
	if c.checkpoint != nil {
		_, scans := exec.ScanKeys(a.Plan)
		for i, saved := range c.checkpoint.Scans {
			if tracker, ok := scans[i].Source.(connector.Tracker); ok && saved.Listing != nil {
				if tracker.Track(Reader(a.ID, saved.Key), saved.Listing); c.isLast {
					tracker.Track(Reader(a.ID, saved.Key), nil)
				}
			}
		}
	}
	return nil
}

// commitFirst stores where a new job starts, along with what define adds.
func (a *attempt) commitFirst(ctx context.Context, define func(*store.Txn)) error {
	c, err := a.begin(true, a.Exec.Store.Durable())
	if err != nil {
		return err
	}
	define(c.txn)
	// With no rows there is nothing to publish, so that an error means that nothing was committed.
	return a.finish(ctx, c)
}
