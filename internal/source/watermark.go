package source

import (
	"slices"

	"stsql/internal/connector"
	"stsql/internal/operator"
)

// progress is how far a scan has come in event time.
type progress struct {
	watermark int64
	// greatest is the greatest watermark that any split has had.
	greatest int64
	// activeAt is the clock's time when the scan started or last gave something.
	activeAt int64
	// idle says that no split holds the watermark. With advance_when_idle the watermark then
	// drifts, at a fixed distance from the clock.
	idle, drifts bool
	distance     int64
}

// updateWatermark moves the watermark to the least among the splits that hold it.
func (s *Scan) updateWatermark(follows bool) {
	if s.hasEnded() {
		// A continuous query sees the last real watermark a step before the end. Otherwise
		// what has expired by then would depend on where the steps were cut.
		if s.watermark = max(s.watermark, s.greatest); !follows {
			s.watermark = operator.End
		}
		return
	}
	least := operator.End
	if s.isReady() {
		least = s.ready[0].watermark()
	}
	for _, each := range s.waiting {
		if !each.idle {
			least = min(least, each.watermark())
		}
	}
	if least != operator.End {
		s.watermark = max(s.watermark, least)
	}
}

// idleAt returns the clock's time from which a waiting split is idle, or operator.End.
func (s *split) idleAt() int64 {
	switch timeout := s.scan.Watermark.IdleTimeout; {
	case s.status.State == connector.Idle:
		return s.quietSince
	case s.status.State == connector.Empty && timeout >= 0:
		return s.quietSince + timeout
	}
	return operator.End
}

// idleAt returns the clock's time from which all splits are idle, or operator.End.
func (s *Scan) idleAt() int64 {
	if s.isReady() || len(s.waiting) == 0 && s.Watermark.IdleTimeout < 0 {
		return operator.End
	}
	if len(s.waiting) == 0 {
		return s.activeAt + s.Watermark.IdleTimeout // as a folder that has no file yet
	}
	at := operator.Start
	for _, each := range s.waiting {
		at = max(at, each.idleAt())
	}
	return at
}

func (s *Scan) hasTimeToFollow() bool { return s.Watermark != nil && !s.hasEnded() }

// settleIdleness ends a step: splits that have been empty for long enough let go of the watermark.
func (r *Reader) settleIdleness() {
	if !r.Follow {
		return
	}
	leastActive, greatest := operator.End, operator.Start
	for _, scan := range r.scans {
		if scan.hasTimeToFollow() {
			if scan.settleIdleness(r.now); !scan.idle {
				leastActive = min(leastActive, scan.watermark)
			}
			greatest = max(greatest, scan.watermark)
		}
		greatest = max(greatest, scan.greatest)
	}
	if leastActive == operator.End {
		leastActive = greatest
	}
	for _, scan := range r.scans {
		if scan.hasTimeToFollow() && scan.idle {
			scan.watermark = max(scan.watermark, leastActive)
		}
	}
}

func (s *Scan) settleIdleness(now int64) {
	s.idle = s.idleAt() <= now
	for _, each := range s.waiting {
		// One that has just been woken may have unread rows.
		each.idle = each.idleAt() <= now && (each.idle || !each.woken.Load())
		s.idle = s.idle && each.idle
	}
	if s.updateWatermark(true); !s.idle {
		return
	}
	s.watermark = max(s.watermark, s.greatest)
	if !s.drifts && s.Watermark.AdvancesWhenIdle && s.watermark != operator.Start {
		s.drifts, s.distance = true, s.idleAt()-s.watermark
	}
	if s.drifts {
		s.watermark = max(s.watermark, now-s.distance)
	}
}

// Alarm returns the clock's time at which the next split will be idle, or operator.End.
func (r *Reader) Alarm() int64 {
	at := operator.End
	for _, scan := range r.scans {
		if !r.Follow || !scan.hasTimeToFollow() || scan.idle {
			continue
		}
		at = min(at, scan.idleAt())
		for _, s := range scan.waiting {
			if !s.idle {
				at = min(at, s.idleAt())
			}
		}
	}
	return at
}

// Idle reports whether all streams that have a watermark are idle or have ended.
func (r *Reader) Idle() bool {
	return !slices.ContainsFunc(r.scans, func(s *Scan) bool { return s.hasTimeToFollow() && !s.idle })
}

// Drifts reports whether a watermark is moving with the clock.
func (r *Reader) Drifts() bool {
	return slices.ContainsFunc(r.scans, func(s *Scan) bool { return s.hasTimeToFollow() && s.idle && s.drifts })
}
