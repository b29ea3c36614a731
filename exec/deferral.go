package exec

import (
	"cmp"
	"slices"
	"time"

	"stsql/internal/operator"
	"stsql/internal/source"
)

// deferral is how a job deals with the work that its operators put off to stay within the memory
// limit. While it is working that off it reads nothing, and its clock stands still.
type deferral struct {
	// hurried is what Hurry was told, and aimed says that someone waits for a goal.
	hurried, aimed bool
	// workingOff is when the job itself began to, or zero.
	workingOff time.Time
	// patientUntil is the time before which a short pause in the input does not start that
	// again. It can mean reading all the state, so it is to take no more than half of the time.
	patientUntil time.Time
	// owesWake says that a Wake was taken for more input, and may have been meant for the next Wait.
	owesWake bool
	// readFailure waits for the rows before it.
	readFailure error
}

// Hurry says whether steps are to work off all that is Deferred before they read on.
func (j *Job) Hurry(hurried bool) { j.deferral.hurried = hurried }

// Deferred reports whether an operator has input or a watermark that it has not worked off.
func (j *Job) Deferred() bool {
	return j.budget != nil && slices.ContainsFunc(j.stages, (*stage).isDeferred)
}

func (s *stage) isDeferred() bool {
	return slices.ContainsFunc(s.deferrers, operator.Deferrer.Deferred)
}

// admit starts a step and returns its chunks by scan, or nil if it only works off what is deferred.
func (j *Job) admit() (chunks [][]*source.Chunk, err error) {
	if j.budget == nil {
		return j.reader.Step(j.ctx, j.readClock())
	}
	d := &j.deferral
	if d.workingOff.IsZero() && j.Deferred() && !d.hurried && j.reader.CaughtUp() && !j.wakesSoon() {
		d.workingOff = time.Now()
	}
	if !j.Deferred() || !d.hurried && d.workingOff.IsZero() {
		if chunks, err = j.reader.Step(j.ctx, j.readClock()); err != nil || j.mustWorkOff() {
			d.workingOff = time.Now()
		}
	}
	j.budget.Hurry(d.hurried || !d.workingOff.IsZero())
	j.budget.Share()
	return chunks, err
}

// mustWorkOff reports whether the rows that have just been read are to take effect before any more are.
func (j *Job) mustWorkOff() bool {
	d := &j.deferral
	if d.aimed && j.reader.Reached() {
		d.aimed = false
		return true
	}
	// A watermark that follows the clock would overtake deferred rows, and so would later rows in a sort of each step.
	return j.goesByClock() || j.sortsSteps() || j.reader.CaughtUp() && !time.Now().Before(d.patientUntil)
}

func (j *Job) wakesSoon() bool {
	const moment = 10 * time.Millisecond
	select {
	case <-j.woken:
		j.deferral.owesWake = true
		return true
	case <-time.After(moment):
		return false
	}
}

// settle ends a step. It returns a failure to read only once the rows before it have taken effect.
func (j *Job) settle(readFailure error) error {
	d := &j.deferral
	if d.readFailure = cmp.Or(d.readFailure, readFailure); j.Deferred() {
		return nil
	}
	if !d.workingOff.IsZero() {
		d.patientUntil, d.workingOff = time.Now().Add(time.Since(d.workingOff)), time.Time{}
	}
	if d.owesWake {
		d.owesWake = false
		j.Wake()
	}
	readFailure, d.readFailure = d.readFailure, nil
	return readFailure
}
