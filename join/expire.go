package join

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// cutoff is the expiry before which a row can neither find a partner nor be taken back.
func (s *side) cutoff() int64 {
	cutoff := operator.Shift(s.other().watermark, -s.Reach)
	if s.Retracts {
		return min(cutoff, s.watermark)
	}
	return cutoff
}

// expiry is a row's time, or more if the row can be taken back after the watermark is past that.
func (s *side) expiry(row int) int64 {
	switch {
	case !s.Retracts:
		return s.time(row)
	case s.times != nil && s.times.IsNull(row):
		return operator.End - 1
	}
	return max(s.time(row), s.arrival(row))
}

// expire ends the rows before the cutoff.
func (s *side) expire() error {
	cutoff := s.cutoff()
	missed := s.unmatched.takeBefore(cutoff, s.expiry)
	s.tally.missed += int64(len(missed))
	s.tally.waiting += s.unmatched.takeGrowth()
	outer := missed[:0]
	for _, row := range missed {
		if t, arrival := s.time(int(row)), s.arrival(int(row)); t < arrival {
			s.Late.Add(s.rows, int(row), arrival-t)
		} else if s.KeepsUnmatched && !s.unmatched.early {
			outer = append(outer, row)
		}
	}
	if err := s.emitAlone(outer, +1); err != nil {
		return err
	}
	if s.needsSweep(cutoff) {
		s.sweep(cutoff)
	}
	return nil
}

// needsSweep reports whether enough has changed since the last sweep to pay for another.
// Until then dead rows do no harm, since no later row can match them.
func (s *side) needsSweep(cutoff int64) bool {
	if s.Retracts && 2*s.updates.gone > s.rows.Rows {
		return true
	}
	return cutoff > s.oldest && (s.rows.Rows >= s.sweepRows || cutoff > s.sweepTime)
}

// sweep drops the rows that have expired or were taken back.
func (s *side) sweep(cutoff int64) {
	kept, last := s.survivors(cutoff)
	s.rows.Keep(kept)
	s.keep(kept)
	s.crowds = nil
	s.noteTimes(0)
	s.unmatched.keep(kept, s.expiry)
	if s.countsPartners {
		s.partners = column.Gather(s.partners[:0], s.partners, kept)
	}
	if s.Retracts {
		s.updates.keep(kept)
	}
	s.selection, s.sweepRows, s.sweepTime = kept, len(kept)+len(kept)*3/4, last
}

// survivors selects the rows that a sweep keeps, and returns the greatest expiry among them.
func (s *side) survivors(cutoff int64) (kept []int32, last int64) {
	kept, last = column.Resize(s.selection, s.rows.Rows), operator.Start
	count := 0
	if !s.Retracts && s.times != nil {
		for row, t := range s.times.Ints {
			kept[count] = int32(row)
			count += oneIf(t >= cutoff)
		}
		if count > 0 {
			last = s.newest
		}
		return kept[:count], last
	}
	for row := range kept {
		if expiry := s.expiry(row); expiry >= cutoff && !s.isGone(row) {
			kept[count], count, last = int32(row), count+1, max(last, expiry)
		}
	}
	return kept[:count], last
}

// Due is when an unmatched row of either side may become certain, as far as this input decides it.
func (s *side) Due() int64 { return s.dueFor((*side).firstUnshown) }

// LateDue is when a behind row may turn out to have no partner.
func (s *side) LateDue() int64 { return s.dueFor((*side).firstBehind) }

func (s *side) dueFor(first func(*side) int64) int64 {
	other := s.other()
	due := operator.Shift(first(other), other.Reach+1)
	if s.Retracts {
		due = min(due, operator.Shift(first(s), 1))
	}
	// A row that is overdue here is waiting for the other input.
	return max(due, operator.Shift(s.watermark, 1))
}

// firstUnshown is a time that no outer row that waits to be emitted is before.
func (s *side) firstUnshown() int64 {
	if s.Time == nil || !s.KeepsUnmatched || s.unmatched.early || s.unmatched.count == 0 || s.unmatched.soonest >= operator.End-1 {
		return operator.End
	}
	return s.unmatched.soonest
}

// firstBehind is a time that no behind row that waits for a partner is before.
func (s *side) firstBehind() int64 {
	if !s.hasBehind || s.unmatched.count == 0 || s.unmatched.soonest >= operator.End-1 {
		return operator.End
	}
	return s.unmatched.soonest
}
