package state

// Sweeper says when to go through all keys for those that have expired. Each sweep has been paid for:
// the keys have doubled since the last one, or all that it kept have since expired or had a row.
type Sweeper struct {
	kept   int
	latest int64
}

// IsDue reports whether to sweep now, when keys whose last time is before cutoff have expired.
func (s *Sweeper) IsDue(keys int, cutoff int64) bool {
	return keys > 0 && (keys >= 2*s.kept || cutoff > s.latest)
}

// Swept notes how many keys a sweep has kept, and the latest of their times.
func (s *Sweeper) Swept(kept int, latest int64) { s.kept, s.latest = kept, latest }
