package spill

import (
	"cmp"
	"os"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// Space is what one partition of an operator may use: a share of the budget, and one scratch file
// for all its piles. After the file's first failure nothing is written and nothing can be read.
type Space struct {
	budget            *Budget
	wanted, allowance int

	file  *store.File // nil while nothing is on disk
	piles map[*Pile]struct{}
	live  int64 // the bytes of the file that are in piles
	frame []byte
	err   error
}

// Allowance returns how many bytes the operator may hold in this step.
func (s *Space) Allowance() int { return s.allowance }

// Want tells how many bytes would hold all of the operator's state.
func (s *Space) Want(bytes int) { s.wanted = bytes }

// Err returns the first failure of the scratch file.
func (s *Space) Err() error { return s.err }

func (s *Space) fail(err error) {
	if err == nil || s.err != nil {
		return
	}
	s.err = diag.Passing(diag.Errorf("the state beyond memory_limit cannot be kept in %s: %s", cmp.Or(s.budget.dir, os.TempDir()), diag.From(err).Message).
		Hintf("make room on that disk, or raise memory_limit"))
}

// extent is where a frame lies in the file. The batch in it belongs to one input of the operator.
type extent struct {
	from, to int64
	input    int
}

func (s *Space) write(frame []byte) (from, to int64) {
	if s.file == nil && s.err == nil {
		var err error
		s.file, err = store.NewScratch(s.budget.dir)
		s.fail(err)
	}
	if s.err != nil {
		return 0, 0
	}
	from = s.file.Size()
	s.fail(s.file.Append(frame))
	return from, s.file.Size()
}

func (s *Space) read(at extent, into *column.Batch) error {
	if s.err != nil {
		return s.err
	}
	for frame, err := range s.file.Frames(at.from, at.to) {
		if err == nil {
			err = column.DecodeBatch(frame, into)
		}
		s.fail(err)
	}
	return s.err
}

// Tidy copies the piles to a new file once most of the old one is dead. No pile may be in the
// middle of being read. It returns Err.
func (s *Space) Tidy() error {
	if s.file == nil || s.err != nil || s.live > 0 && s.file.Size() < 3*s.live+int64(s.allowance) {
		return s.err
	}
	old := s.file
	defer old.Discard()
	s.file = nil
	for p := range s.piles {
		for i := range p.extents {
			at := &p.extents[i]
			for frame, err := range old.Frames(at.from, at.to) {
				s.fail(err)
				at.from, at.to = s.write(frame)
			}
		}
	}
	return s.err
}

// Close removes the scratch file.
func (s *Space) Close() {
	if s.file != nil {
		s.file.Discard()
	}
	for p := range s.piles {
		p.Clear()
	}
	s.file, s.wanted = nil, 0
}
