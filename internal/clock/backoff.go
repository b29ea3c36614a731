package clock

import "time"

// BackOff is how long to wait, in real time, before each new try after a passing fault. Zero starts afresh.
type BackOff time.Duration

// Next returns a wait that is twice the last, within bounds.
func (b *BackOff) Next() time.Duration {
	const first, longest = 20 * time.Millisecond, 5 * time.Second
	*b = BackOff(min(max(2*time.Duration(*b), first), longest))
	return time.Duration(*b)
}
