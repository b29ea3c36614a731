package spool

import (
	"context"
	"sync"
	"time"

	"stsql/internal/clock"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// remindAfter is for how long a target is expected to remember a number. If it forgets sooner, a
// crash may leave an unknown outcome, but never a wrong one.
const remindAfter = 10 * time.Minute

// publisher takes stored Parts to the target, one at a time.
type publisher struct {
	clock clock.Clock

	mutex  sync.Mutex
	target Target
	open   bool
	told   time.Time // when this publisher last gave the target a number
	ledger ledger
	// arrived says that the target has the last Part, whether or not the ledger says so yet.
	arrived bool
	// failure is a lasting error. It is kept because trying again would fence whoever fenced us.
	failure error
}

func loadPublisher(request sink.Request, target Target) (*publisher, error) {
	l, err := loadLedger(request.Store, request.Prefix)
	return &publisher{clock: request.Clock, target: target, ledger: l, arrived: l.Stage.hasArrived()}, err
}

// recover fences the earlier writer and publishes what it left.
func (p *publisher) recover(ctx context.Context) error {
	if err := p.connect(ctx); err != nil {
		return err
	}
	return p.publish(ctx)
}

// add makes a file of rows the last Part, if txn commits.
func (p *publisher) add(txn *store.Txn, file *store.File, rows int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	first := inDoubt
	if p.told.IsZero() || p.clock.Now().Sub(p.told) > remindAfter {
		first = unsent
	}
	next := p.ledger.next(txn, file, rows, first)
	txn.OnEnd(func(committed bool) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if committed {
			p.ledger, p.arrived = next, false
		}
	})
}

// publish sees to it that the target has the last Part.
func (p *publisher) publish(ctx context.Context) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.failure != nil {
		return p.failure
	}
	wasOpen := p.open
	err := p.deliver(ctx)
	if wasOpen && !p.open && diag.IsPassing(err) && ctx.Err() == nil {
		// Often only the answer was lost, or the connection had gone stale.
		err = p.deliver(ctx)
	}
	if err == nil {
		p.record()
	} else if !diag.IsPassing(err) && ctx.Err() == nil {
		p.failure = err
	}
	return err
}

func (p *publisher) deliver(ctx context.Context) error {
	if !p.arrived && !p.open {
		if err := p.connect(ctx); err != nil {
			return err
		}
	}
	if p.arrived {
		return nil
	}
	if p.ledger.Stage == unsent {
		if err := p.send(ctx, p.ledger.Number-1, noRows()); err != nil {
			return err
		}
		if err := p.ledger.advance(inDoubt); err != nil {
			return err
		}
	}
	err := p.send(ctx, p.ledger.Number, p.ledger.rows())
	p.arrived = err == nil
	return err
}

func (p *publisher) send(ctx context.Context, number int64, rows Rows) error {
	// Without its monotonic reading, a time also counts the hours that the machine sleeps.
	start := p.clock.Now().Round(0)
	if err := p.target.Publish(ctx, number, rows); err != nil {
		p.disconnect()
		return err
	}
	p.told = start
	return nil
}

// connect opens the target and learns from it whether the last Part has arrived.
func (p *publisher) connect(ctx context.Context) error {
	p.open = true
	last, err := p.target.Open(ctx)
	switch {
	case err != nil:
	case p.ledger.Stage == ended && last == 0:
		// The writer is taken up again after all.
		err = p.send(ctx, p.ledger.Number, noRows())
	default:
		err = p.compare(last)
	}
	if err != nil {
		p.disconnect()
	}
	return err
}

func (p *publisher) compare(last int64) error {
	number, stage := p.ledger.Number, p.ledger.Stage
	_, keeps := p.target.(Keeper)
	least := number - 1
	if p.arrived {
		least = number
	}
	switch {
	case last > number || last == number && stage == unsent:
		return diag.Errorf("the target has output that this job has no record of: %s is %d", p.target.Progress(), last).
			Hintf("the data folder is an old copy, or a copy of it is in use; go on with the newest, or drop the job and create it again")
	case keeps && last < least:
		return diag.Errorf("the target has lost rows that this job has published: %s is %d, not %d", p.target.Progress(), last, least).
			Hintf("the server may have been restored, or restarted without saving; to write all rows again, replace the job WITH (reset = true); to go on without them, set that number to %d and resume the job", least)
	case p.arrived || stage == unsent || last == number-1:
		return nil
	case last == number:
		p.arrived = true
		return nil
	}
	return diag.Errorf("cannot tell whether the last %d rows were published, because the target has lost %s", p.ledger.Rows, p.target.Progress()).
		Hintf("look for them at the end of the target; set that number to %d if they are there or to %d if not, and start the job again", number, number-1)
}

// record notes in the store that the last Part has arrived. If the disk refuses, the rows are
// published all the same, and the next Part or close makes up for it.
func (p *publisher) record() {
	if p.arrived && !p.ledger.Stage.hasArrived() {
		_ = p.ledger.advance(published)
	}
}

// end follows the publishing of the final Part. A number that it fails to take away does no harm.
func (p *publisher) end(ctx context.Context) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	keeper, ok := p.target.(Keeper)
	if ok && p.open && p.ledger.Stage.hasArrived() && (p.ledger.Number == 0 || p.ledger.advance(ended) == nil) {
		_ = keeper.Forget(ctx)
		p.disconnect()
	}
}

func (p *publisher) disconnect() {
	if p.open {
		p.open = false
		p.target.Close()
	}
}

func (p *publisher) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.record()
	p.disconnect()
	p.failure = diag.Errorf("the writer is closed")
}
