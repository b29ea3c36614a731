package file

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"stsql/internal/connector/file/shared"
	"stsql/internal/connector/file/watch"
)

// maxHandles is how many files a follower keeps open. A handle lets a file be read to its end
// wherever it is moved and even if it is deleted, so those that were written last keep theirs.
const maxHandles = 64

// errChanged says that a file is not where or what it was. The next survey finds out more.
var errChanged = errors.New("the file has changed")

// tracked is one content of a followed file, wherever that is moved.
type tracked struct {
	follower *follower
	// The entry's name is the one it was found under; its path and info are the latest.
	entry
	at      string // its latest name
	inode   uint64
	content fingerprint
	// overwritten says that the file no longer has the content.
	overwritten bool
	changedAt   time.Time
	file        *os.File // or nil
}

// look brings t up to date with its file.
func (t *tracked) look() error {
	if t.file != nil {
		info, err := t.file.Stat()
		if err != nil {
			return readError(t.name, err)
		}
		return t.update(info)
	}
	info, err := shared.Stat(t.path)
	if err != nil || !os.SameFile(info, t.info) {
		return errChanged
	}
	return t.update(info)
}

// update takes in a new look at the same file. One that is open is checked even if it looks the
// same, since times of modification are coarse.
func (t *tracked) update(info os.FileInfo) error {
	if info.Size() <= t.content.Size {
		if t.file == nil && info.Size() == t.content.Size && watch.Unchanged(info, t.info) {
			return nil
		}
		t.info = info
		return t.verify()
	}
	grown, err := takeFingerprint(t, info.Size())
	if err == nil {
		err = t.verify()
	}
	if err != nil {
		return t.explain(err)
	}
	t.info, t.content, t.changedAt = info, grown, t.follower.clock.Now()
	return nil
}

// verify has to come after the reads that it vouches for.
func (t *tracked) verify() error {
	if !t.overwritten {
		intact, err := t.content.isIn(t)
		if err != nil {
			return t.explain(err)
		}
		t.overwritten = !intact
	}
	if t.overwritten {
		return errChanged
	}
	return nil
}

func (t *tracked) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, os.ErrNotExist) || errors.Is(err, errChanged) {
		return errChanged
	}
	if _, fromSystem := errors.AsType[*os.PathError](err); fromSystem {
		return readError(t.name, err)
	}
	return err
}

// ReadAt reads whatever the file has now.
func (t *tracked) ReadAt(into []byte, offset int64) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	if err := t.open(); err != nil {
		return 0, err
	}
	return t.file.ReadAt(into, offset)
}

// read implements storage.
func (t *tracked) read(into []byte, offset int64) error {
	if _, err := t.ReadAt(into, offset); err != nil {
		return t.explain(err)
	}
	return t.verify()
}

// park implements storage. It keeps the handle, since maxHandles bounds those.
func (t *tracked) park() {}

func (t *tracked) open() error {
	if t.file != nil {
		return nil
	}
	file, err := shared.Open(t.path)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || !os.SameFile(info, t.info) {
		file.Close()
		return errChanged
	}
	f := t.follower
	if len(f.open) == maxHandles {
		slices.MinFunc(f.open, func(a, b *tracked) int { return a.info.ModTime().Compare(b.info.ModTime()) }).closeFile()
	}
	t.file, f.open = file, append(f.open, t)
	return nil
}

func (t *tracked) closeFile() {
	if t.file != nil {
		t.file.Close()
		t.file, t.follower.open = nil, slices.DeleteFunc(t.follower.open, func(open *tracked) bool { return open == t })
	}
}
