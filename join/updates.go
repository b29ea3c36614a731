package join

import (
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/state"
)

// updates is what a side needs besides if its input retracts.
type updates struct {
	// pending nets out the changes of a step, in which a retraction may come before its row.
	pending *state.Bag
	// byValue chains the side's rows by all their columns, so that finding the one that is taken
	// back does not depend on how many share its key. A row that is unlinked here is gone.
	byValue chains
	gone    int
	hashes  []uint64
	rows    []int32
}

func newUpdates(types []column.Type) *updates {
	return &updates{pending: state.NewBag(types), byValue: chains{removable: true}}
}

func (s *side) isGone(row int) bool {
	return s.Retracts && s.updates.byValue.links[row].older == unlinked
}

// index adds the rows that the side has just stored.
func (u *updates) index(b *column.Batch) {
	start := len(u.byValue.links)
	u.hashes = state.Hash(u.hashes, b.Columns, b.Rows)
	for _, hash := range u.hashes {
		u.byValue.links = append(u.byValue.links, link{tag: state.Tag(hash)})
	}
	u.byValue.chain(start)
}

func (u *updates) keep(kept []int32) {
	u.byValue.keep(kept)
	u.gone = 0
}

// applyUpdates carries out the pending changes. The retractions of both sides go first, so that no
// pair is made only to be taken back.
func (j *join) applyUpdates() error {
	for _, weight := range []int64{-1, +1} {
		for _, s := range j.sides {
			if err := s.applyPending(weight); err != nil {
				return err
			}
		}
	}
	for _, s := range j.sides {
		if s.Retracts {
			s.updates.pending.Reset()
		}
	}
	return nil
}

func (s *side) applyPending(weight int64) error {
	if !s.Retracts || s.updates.pending.Len() == 0 {
		return nil
	}
	u := s.updates
	_, counts := u.pending.Rows()
	u.rows = u.rows[:0]
	for row, count := range counts {
		if count*weight > 0 {
			u.rows = append(u.rows, int32(row))
		}
	}
	if weight < 0 {
		return u.pending.Emit(u.rows, s.join.BatchRows, s.retract)
	}
	return u.pending.Emit(u.rows, s.join.BatchRows, s.add)
}

// retract removes a held row for each row of b, and takes back its pairs.
func (s *side) retract(b *column.Batch) error {
	u := s.updates
	u.hashes, s.selection = state.Hash(u.hashes, b.Columns, b.Rows), s.selection[:0]
	for row, hash := range u.hashes {
		held := s.find(b, row, state.Tag(hash))
		if held < 0 {
			return diag.Errorf("internal error: a join was told to take back a row that it does not hold").
				Hintf("this is a bug in stsql; please report it with the statement")
		}
		u.byValue.unlink(held)
		s.selection = append(s.selection, held)
	}
	u.gone += b.Rows
	if s.join.lookup == nil {
		s.hashKeys(b)
		s.observe(b, -1)
		if err := s.join.findPartners(s, s.selection, s.hashes, -1); err != nil {
			return err
		}
		s.unmatched.settle(s.selection)
	}
	for _, held := range s.selection {
		s.unlink(held)
	}
	return nil
}

// find returns a held row that equals a row of b, or -1.
func (s *side) find(b *column.Batch, row int, tag uint32) int32 {
	if s.rows.Rows == 0 {
		return -1
	}
	byValue := &s.updates.byValue
	held := *byValue.head(tag) - 1
	for held >= 0 && (byValue.links[held].tag != tag || !column.SameRow(b, row, s.rows, int(held))) {
		held = byValue.links[held].older - 1
	}
	return held
}
