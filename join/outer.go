package join

import "slices"

// await notes that a row has no partner, if that matters.
func (s *side) await(row int) {
	if s.awaitsAll || s.isBehind(row) {
		s.unmatched.add(row, row+1, s.expiry(row))
	}
}

// awaitFrom is await for the rows from start on.
func (s *side) awaitFrom(start int) {
	switch {
	case s.awaitsAll && s.times == nil:
		s.unmatched.add(start, s.rows.Rows, 0)
	case s.awaitsAll:
		s.unmatched.add(start, s.rows.Rows, slices.Min(s.times.Ints[start:]))
	case s.hasBehind:
		for row := start; row < s.rows.Rows; row++ {
			s.await(row)
		}
	}
}

// countPartners notes that each of some rows has won a partner or lost one, as weight says.
func (s *side) countPartners(rows []int32, weight int64) {
	if weight > 0 {
		s.unmatched.settle(rows)
	}
	if !s.countsPartners {
		return
	}
	for _, row := range rows {
		if s.partners[row] += int32(weight); weight < 0 && s.partners[row] == 0 {
			s.await(int(row))
		}
	}
}

// showUnmatched emits the step's changes to the outer rows that are shown early.
// A behind row is never shown alone.
func (s *side) showUnmatched() error {
	left, came := s.unmatched.takeChanges()
	isBehind := func(row int32) bool { return s.isBehind(int(row)) }
	if err := s.emitAlone(slices.DeleteFunc(left, isBehind), -1); err != nil {
		return err
	}
	return s.emitAlone(slices.DeleteFunc(came, isBehind), +1)
}

// emitAlone emits rows with NULLs for the other side.
func (s *side) emitAlone(rows []int32, weight int64) error {
	for some := range slices.Chunk(rows, s.join.BatchRows) {
		var alone [2][]int32
		alone[s.number] = some
		if err := s.join.emit(alone, weight); err != nil {
			return err
		}
	}
	return nil
}
