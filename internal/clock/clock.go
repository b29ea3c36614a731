// Package clock is the one source of the current time, so that tests can replace it.
package clock

import "time"

// Clock tells the time and sets alarms.
type Clock interface {
	Now() time.Time
	// At calls ring, which must not block, once the time is t or later. Cancel takes the alarm back.
	At(t time.Time, ring func()) (cancel func())
}

// System is the real clock.
type System struct{}

// Now returns the real time.
func (System) Now() time.Time { return time.Now() }

// At implements Clock.
func (System) At(t time.Time, ring func()) (cancel func()) {
	timer := time.AfterFunc(time.Until(t), ring)
	return func() { timer.Stop() }
}
