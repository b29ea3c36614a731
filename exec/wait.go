package exec

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/connector"
	"stsql/internal/operator"
	"stsql/internal/order"
)

// CaughtUp reports whether the last step has read all that there is, so that it is time to Wait.
func (j *Job) CaughtUp() bool { return j.reader.CaughtUp() && !j.Deferred() }

// Blocked reports whether that is only because the next rows are still on their way.
func (j *Job) Blocked() bool { return j.reader.Blocked() }

// Fault returns a passing error that keeps a source from being read, or nil.
func (j *Job) Fault() error { return j.reader.Fault() }

// Wait returns once a step may have something to do, or with the error of the job's context.
func (j *Job) Wait() error {
	unlock := j.lock() // to tell what is due, an operator may tidy its state, as it does for a snapshot
	at := j.alarm()
	if unlock(); at != operator.End {
		defer j.Clock.At(time.UnixMicro(at), j.Wake)()
	}
	select {
	case <-j.woken:
	case <-j.ctx.Done():
	}
	return j.ctx.Err()
}

// Wake ends a Wait, or the next one. It never blocks.
func (j *Job) Wake() {
	select {
	case j.woken <- struct{}{}:
	default:
	}
}

// Aim sets a goal, in place of any earlier one: to process all that the wanted sources hold now.
func (j *Job) Aim(wanted func(connector.Source) bool) error {
	defer j.lock()()
	j.deferral.aimed = true
	return j.reader.Aim(wanted)
}

// Reached reports whether the steps since Aim have met its goal.
func (j *Job) Reached() bool { return j.reader.Reached() && !j.Deferred() }

// followsClock reports whether a watermark moves with the clock.
func (j *Job) followsClock() bool { return j.reader.Drifts() || j.goesByClock() }

// goesByClock reports whether an operator uses processing time.
func (j *Job) goesByClock() bool {
	return slices.ContainsFunc(j.stages, func(s *stage) bool { return s.Clock.Processing })
}

// alarm returns the clock's time at which a step is due even if no row comes, or operator.End.
func (j *Job) alarm() int64 {
	const soonest = 10 * calendar.Millisecond
	at, ticks := j.reader.Alarm(), j.followsClock()
	// Jobs that tick do so on the whole second, and so wake the process only once.
	tick := (j.now()/calendar.Second + 1) * calendar.Second
	if ticks && j.plan.Relays || j.reader.Drifts() {
		at = min(at, tick) // later jobs follow this watermark, and later rows are judged by it
	}
	for _, s := range j.stages {
		for _, p := range s.partitions {
			for _, m := range p.holders {
				if changes, ok := m.holder.(*order.Changes); ok {
					if due, holds := changes.Alarm(); holds {
						at = min(at, due)
					}
				} else if ticks && m.watermark != operator.Start && m.watermark != operator.End {
					if due := m.holder.Due(); due != operator.End {
						at = min(at, tick, j.now()+max(due-m.watermark, soonest))
					}
				}
			}
		}
	}
	return at
}
