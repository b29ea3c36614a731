package write

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

// addition is the stored plan for the last draft: it takes the file from one ending to another.
// The same bytes always go to the same offsets, so it can be carried out any number of times.
type addition struct {
	Before ending `json:"before"`
	After  ending `json:"after"`
	// Lead comes before the draft: the header, or a line feed that the file lacks.
	Lead []byte `json:"lead,omitempty"`
}

// appender is the destination that is one file. A Part has one draft, which is finished.
type appender struct {
	stage  *stage
	ledger *ledger
	header []byte
	lock   io.Closer
	// end is the file's, after all that has been published.
	end ending
	// untouched says that no byte of the committed draft can be in the file.
	untouched bool
}

func newAppender(s *stage, l *ledger, header []byte) (*appender, error) {
	a := &appender{stage: s, ledger: l, header: header}
	var err error
	if a.lock, err = s.FS.Lock(a.lockPath()); errors.Is(err, vfs.ErrLocked) {
		return nil, diag.Errorf("cannot write to '%s', since another job or statement is writing to it", s.Name).
			Hintf("stop that one, or write to a folder, which any number can share")
	}
	return a, s.explain(err)
}

func (a *appender) lockPath() string {
	return filepath.Join(a.stage.folder, "."+filepath.Base(a.stage.Path)+".lock")
}

func (a *appender) close() {
	// Once the lock is released, the file may be another writer's. Only Windows, which removes no file that is open, can be asked then.
	err := a.stage.FS.Remove(a.lockPath())
	if a.lock.Close(); err != nil && runtime.GOOS == "windows" {
		_ = a.stage.FS.Remove(a.lockPath())
	}
}

func (a *appender) recover() error {
	if err := a.publish(); err != nil {
		return err
	}
	file, size, err := a.open()
	if err != nil {
		return err
	}
	defer file.Close()
	if a.end, err = endingOf(file, size); err != nil || size == 0 {
		return err
	}
	if last := a.ledger.Append; last != nil && (size != last.After.Size || !last.After.isIn(file)) {
		return a.changed()
	}
	return checkHeader(a.stage.Sink, file, size, a.header)
}

// open creates the file if it is missing.
func (a *appender) open() (file vfs.File, size int64, err error) {
	if file, err = a.stage.FS.OpenFile(a.stage.Path, os.O_RDWR|os.O_CREATE, fileMode); err != nil {
		return nil, 0, err
	}
	info, err := a.stage.FS.Stat(a.stage.Path)
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func (a *appender) changed() error {
	return diag.Errorf("cannot go on writing to '%s', since something else has changed it", a.stage.Name).
		Hintf("undo the change; or move the file away and leave an empty one in its place")
}

// plan sees to it that the file is there, so that if it is missing at recovery someone has taken it since.
func (a *appender) plan(next *entries) error {
	file, size, err := a.open()
	if err != nil {
		return err
	}
	defer file.Close()
	if size == 0 {
		a.end = ending{}
	} else if size != a.end.Size || !a.end.isIn(file) {
		return a.changed()
	}
	a.untouched = true
	return a.planFrom(a.end, next)
}

func (a *appender) planFrom(before ending, next *entries) error {
	plan, d := &addition{Before: before}, next.Drafts[0]
	if before.Size == 0 {
		plan.Lead = a.header
	} else if before.Last[len(before.Last)-1] != '\n' {
		plan.Lead = []byte{'\n'}
	}
	next.Append = plan
	return a.stage.use(d, func(rows vfs.File) (err error) {
		plan.After, err = endingOf(rows, d.Size)
		plan.After.Size += before.Size + int64(len(plan.Lead))
		return err
	})
}

func (a *appender) publish() error {
	for _, d := range a.ledger.finished() {
		waiting, err := a.stage.has(d)
		if waiting {
			if err = a.add(d); err == nil {
				err = a.stage.FS.Remove(a.stage.path(d))
			}
		}
		if err == nil {
			err = a.stage.FS.SyncDir(a.stage.folder)
		}
		if err != nil {
			return err
		}
		a.end = a.ledger.Append.After
	}
	return nil
}

func (a *appender) add(d entry) error {
	if _, err := a.stage.FS.Stat(a.stage.Path); errors.Is(err, fs.ErrNotExist) && !a.untouched {
		return diag.Errorf("cannot tell whether the last rows were written to '%s', since it is gone", a.stage.Name).
			Hintf("put the file back; or leave an empty one in its place, to have those rows written there")
	}
	file, size, err := a.open()
	if err != nil {
		return err
	}
	defer file.Close()
	if size == 0 {
		if err := a.startAfresh(); err != nil {
			return err
		}
	}
	plan := a.ledger.Append
	if size > plan.After.Size || !plan.Before.isIn(file) {
		return a.changed()
	}
	return a.stage.use(d, func(rows vfs.File) error {
		if ours, err := startsWith(plan.bytes(rows, d.Size), io.NewSectionReader(file, plan.Before.Size, size-plan.Before.Size)); err != nil {
			return err
		} else if !ours {
			return a.changed()
		}
		// What is there already is written again, since a failed sync may have given up on it.
		a.untouched = false
		if _, err := io.Copy(io.NewOffsetWriter(file, plan.Before.Size), plan.bytes(rows, d.Size)); err != nil {
			return err
		}
		return file.Sync()
	})
}

// startAfresh moves the plan to the top of an empty file, as is left when a consumer takes the rows.
func (a *appender) startAfresh() error {
	if err := a.stage.FS.SyncDir(a.stage.folder); err != nil || a.ledger.Append.Before.Size == 0 {
		return err
	}
	next := a.ledger.entries
	if err := a.planFrom(ending{}, &next); err != nil {
		return err
	}
	txn := a.ledger.store.Begin()
	a.ledger.put(txn, next)
	return txn.Commit()
}
