// Package clock is the one source of the current time, so that tests can replace it.
package clock

import "time"

// Clock tells the time.
type Clock interface{ Now() time.Time }

// System is the real clock.
type System struct{}

// Now returns the real time.
func (System) Now() time.Time { return time.Now() }

// Fixed is a clock that stands still.
type Fixed time.Time

// Now returns the time at which the clock stands.
func (f Fixed) Now() time.Time { return time.Time(f) }
