package file

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stsql/internal/connector/file/shared"
	"stsql/internal/connector/file/watch"
)

const (
	// memory is how long a lost file's copies are recognised.
	memory = time.Minute
	// retryDelay keeps a file that always has less than its size says from taking a whole core.
	retryDelay = 100 * time.Millisecond
)

// survey is one comparison of a follower's tails with the file system.
type survey struct {
	*follower
	folders map[string][]entry // those that neighbours has read
	lost    []*tail            // those that were lost before their end
}

// survey finds the files that are new, renamed, truncated or gone.
func (f *follower) survey() error {
	entries, err := f.list()
	if err != nil {
		return err
	}
	s := survey{follower: f, folders: map[string][]entry{}}
	return s.run(entries)
}

func (s *survey) run(entries []entry) error {
	owners, missing := s.match(entries)
	for i, e := range entries {
		if err := s.retryIfChanged(s.admit(e, owners[i])); err != nil {
			return err
		}
	}
	for _, t := range missing {
		if err := s.retryIfChanged(s.trace(t)); err != nil {
			return err
		}
	}
	for _, t := range s.lost {
		s.rescue(t)
		s.countGone(t)
	}
	s.tidy()
	return nil
}

// retryIfChanged leaves a file that changed while it was being looked at to the next survey.
func (s *survey) retryIfChanged(err error) error {
	if errors.Is(err, errChanged) {
		s.cancelRetry()
		s.cancelRetry = s.clock.At(s.clock.Now().Add(retryDelay), s.wake)
		return nil
	}
	return err
}

// match returns the tail, or nil, that has the file of each entry, and the tails that are left over.
func (s *survey) match(entries []entry) (owners, missing []*tail) {
	places := make(map[string]int, len(entries))
	for i, e := range entries {
		places[e.path] = i
	}
	owners = make([]*tail, len(entries))
	for _, t := range s.tails {
		if t.phase == lost {
			continue
		}
		if i, listed := places[t.path]; listed && !t.borrows && owners[i] == nil && os.SameFile(t.info, entries[i].info) {
			owners[i] = t
		} else {
			missing = append(missing, t)
		}
	}
	for i, e := range entries {
		if owners[i] != nil {
			continue
		}
		if k := slices.IndexFunc(missing, func(t *tail) bool { return !t.borrows && os.SameFile(t.info, e.info) }); k >= 0 {
			owners[i] = missing[k]
			missing = slices.Delete(missing, k, k+1)
		}
	}
	return owners, missing
}

// admit gives an entry a split, unless its owner is still reading it or has read it all.
func (s *survey) admit(e entry, owner *tail) error {
	if e.isLive() {
		if !s.pipes[e.name] {
			s.pipes[e.name], s.fresh = true, append(s.fresh, &split{scan: s.scan, entry: e})
		}
		return nil
	}
	if owner != nil {
		if err := s.refresh(owner, e); err != nil {
			return err
		}
		if resumes := owner.phase == ended && owner.content.Size > owner.endSize; !resumes && owner.phase != lost {
			return nil
		}
	}
	t, err := s.newTail(e)
	if err != nil {
		return err
	}
	if owner != nil && owner.phase == ended {
		t.succeed(owner)
		owner.end(lost)
	}
	s.add(t)
	return nil
}

// refresh takes in where and how a tail's file was found.
func (s *survey) refresh(t *tail, e entry) error {
	if e.path != t.path {
		t.path, t.at = e.path, e.name
		t.rewatch()
		s.rotate(t)
	} else if !watch.Unchanged(t.info, e.info) {
		t.wakeCursor()
	}
	err := t.update(e.info)
	if t.overwritten {
		s.lose(t)
		return nil
	}
	if t.isOver() {
		t.closeFile()
	}
	return err
}

// trace looks for the file of a tail that the path no longer matches.
func (s *survey) trace(t *tail) error {
	if t.isOver() {
		s.lose(t)
		return nil
	}
	for _, e := range s.neighbours(t) {
		if os.SameFile(t.info, e.info) && (t.file != nil || t.content.Size > 0) {
			return s.refresh(t, e)
		}
	}
	if t.file != nil {
		if err := t.look(); !t.overwritten {
			s.rotate(t)
			return err
		}
	}
	s.lose(t)
	return nil
}

// neighbours returns the regular files in the folder of a tail, in name order.
func (s *survey) neighbours(t *tail) []entry {
	folder := filepath.Dir(t.path)
	entries, known := s.folders[folder]
	if !known {
		children, _ := os.ReadDir(folder)
		for _, child := range children {
			if !child.Type().IsRegular() {
				continue
			}
			path := filepath.Join(folder, child.Name())
			if info, err := shared.Stat(path); err == nil && info.Mode().IsRegular() {
				entries = append(entries, entry{filepath.Join(filepath.Dir(t.at), child.Name()), path, info})
			}
		}
		s.folders[folder] = entries
	}
	return entries
}

func (s *survey) rotate(t *tail) {
	if t.phase == current {
		t.phase, t.changedAt = rotated, s.clock.Now()
	}
	t.wakeCursor()
}

func (s *survey) lose(t *tail) {
	if !t.isOver() {
		s.lost = append(s.lost, t)
		t.wakeCursor()
	}
	t.end(lost)
}

// tidy lets the files that may be copies try again.
func (s *survey) tidy() {
	for _, t := range s.tails {
		if t.awaitsProof() {
			t.wakeCursor()
		}
	}
	s.forget()
}

// forget drops the files that were lost long ago, once no new file may be a copy of them.
func (f *follower) forget() {
	if longAgo := f.clock.Now().Add(-memory); !slices.ContainsFunc(f.tails, (*tail).awaitsProof) {
		f.tails = slices.DeleteFunc(f.tails, func(t *tail) bool {
			t.forgotten = t.phase == lost && t.changedAt.Before(longAgo)
			return t.forgotten
		})
	}
}
