package background

import (
	"time"

	"stsql/internal/clock"
	"stsql/internal/diag"
)

// outlast repeats a try in the middle of a step for as long as its error is passing. The job's goroutine
// is in that step, so the caller answers requests in its place, as between two attempts.
func (a *attempt) outlast(try func() error) error {
	a.standIn.Lock()
	defer a.standIn.Unlock()
	defer a.wake() // requests that still wait need their goals set again
	for wait := clock.BackOff(0); a.ctx.Err() == nil; {
		if !a.status.Paused {
			err := try()
			if !diag.IsPassing(err) {
				a.update(func() { a.fault, a.stalled = nil, false })
				return err
			}
			a.update(func() { a.fault, a.stalled = err, true })
		}
		a.rest(time.After(wait.Next()))
	}
	return a.ctx.Err()
}
