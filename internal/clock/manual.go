package clock

import (
	"sync"
	"time"
)

// Manual is a clock that moves only when it is told to. It is safe for concurrent use.
type Manual struct {
	mu     sync.Mutex
	now    time.Time
	alarms map[*alarm]bool
}

type alarm struct {
	at   time.Time
	ring func()
}

// NewManual returns a clock that stands at now.
func NewManual(now time.Time) *Manual { return &Manual{now: now, alarms: map[*alarm]bool{}} }

// Now returns the time at which the clock stands.
func (m *Manual) Now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now
}

// At implements Clock.
func (m *Manual) At(t time.Time, ring func()) (cancel func()) {
	a := &alarm{t, ring}
	m.mu.Lock()
	m.alarms[a] = true
	m.mu.Unlock()
	m.Advance(0)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.alarms, a)
	}
}

// Advance moves the clock on, and rings the alarms that are then due before it returns.
func (m *Manual) Advance(d time.Duration) {
	var due []*alarm
	m.mu.Lock()
	m.now = m.now.Add(d)
	for a := range m.alarms {
		if !a.at.After(m.now) {
			due = append(due, a)
			delete(m.alarms, a)
		}
	}
	m.mu.Unlock()
	for _, a := range due {
		a.ring()
	}
}
