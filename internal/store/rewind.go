package store

import (
	"errors"
	"os"

	"stsql/internal/diag"
)

// Rewind drops the frames after the committed length, and with them any failure to write them.
func (f *File) Rewind() error {
	var length int64
	var committed bool
	if s := f.store; s != nil {
		s.logMu.Lock()
		defer s.logMu.Unlock()
		if s.closed.Load() {
			return errClosed
		}
		if err := s.settle(); err != nil {
			return diskError(err)
		}
		length, committed = s.contents.lengths[f.name]
	}
	f.syncMu.Lock()
	defer f.syncMu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.retired || f.fault == nil && f.size == length {
		return f.fault
	}
	f.buffer, f.size, f.written, f.synced = nil, length, length, length
	f.fault = diskError(f.cut(committed))
	return f.fault
}

// cut frees the space after size. A file that was never committed is made anew at its next write.
func (f *File) cut(committed bool) error {
	if f.store == nil {
		f.exists = false
		return f.handle.Truncate(0)
	}
	defer f.closeHandle()
	if !committed {
		f.exists = false
		f.closeHandle() // Windows cannot remove an open file
		if err := f.store.fsys.Remove(f.path); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := f.openToWrite(); err != nil {
		return err
	}
	return f.handle.Truncate(dataHeaderBytes + f.size)
}

// Discard closes and deletes a file that no commit has kept. It does nothing to any other.
func (f *File) Discard() {
	s := f.store
	if s == nil {
		f.retire()
		return
	}
	s.logMu.Lock()
	defer s.logMu.Unlock()
	if _, committed := s.contents.lengths[f.name]; !committed && !s.closed.Load() {
		s.forget(f)
		_ = s.settle() // or else the next use deletes it
	}
}

// retire ends all use of f.
func (f *File) retire() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeHandle()
	f.buffer, f.retired, f.fault = nil, true, diag.Errorf("the rows in %s were dropped while they were in use, or the data store is closed", f.path).OfKind(diag.Changed)
}
