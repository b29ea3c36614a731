package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

const (
	lockName   = "LOCK"
	lockHeader = "stsql lock 1\n"
)

// Open locks the store in a folder and recovers it, or starts one if the folder is empty or missing.
// It changes nothing in a folder that it refuses.
func Open(fsys vfs.FS, dir string) (_ *Store, err error) {
	s := newStore(fsys, dir)
	if err := fsys.MkdirAll(dir, 0o700); err != nil {
		return nil, diag.Errorf("cannot create the data folder: %v", err)
	}
	if _, err := s.survey(); err != nil { // before a lock is left in somebody's folder
		return nil, err
	}
	if s.lock, err = fsys.Lock(s.path(lockName)); err != nil {
		return nil, s.lockError(err)
	}
	if err := s.recover(); err != nil {
		if s.manifest != nil && s.manifest.handle != nil {
			s.manifest.handle.Close()
		}
		s.lock.Close()
		return nil, err
	}
	host, _ := os.Hostname()
	// The note is only a courtesy, so a full disk may lose it.
	_ = vfs.WriteFile(fsys, s.path(lockName), fmt.Appendf(nil, "%sprocess %d on %s\n", lockHeader, os.Getpid(), host), 0o600)
	return s, nil
}

// InUse reports whether some process has the store in a folder open.
func InUse(fsys vfs.FS, dir string) bool {
	lock, err := fsys.Lock(newStore(fsys, dir).path(lockName))
	if err == nil {
		lock.Close()
	}
	return errors.Is(err, vfs.ErrLocked)
}

// holder returns who has the folder or had it last, if that is known.
func (s *Store) holder() string {
	note, _ := vfs.ReadFile(s.fsys, s.path(lockName))
	if holder, ok := strings.CutPrefix(string(note), lockHeader); ok {
		return diag.Shorten(strings.TrimSpace(holder), 100)
	}
	return ""
}

func (s *Store) lockError(err error) error {
	if !errors.Is(err, vfs.ErrLocked) {
		return diag.Errorf("cannot lock the data folder %s: %v", s.dir, err)
	}
	return diag.Errorf("the data folder %s is locked: it is in use by %s", s.dir, cmp.Or(s.holder(), "another process")).
		Hintf("stop that stsql first, or use another folder; a folder can be shared only through stsql serve")
}

func isDataName(name string) bool {
	digits, ok := strings.CutSuffix(name, dataSuffix)
	return ok && len(digits) >= 8 && strings.Trim(digits, "0123456789") == ""
}

// survey lists the folder, and refuses it unless it has a manifest or has never had one.
func (s *Store) survey() (names []string, err error) {
	used := s.holder() != "" // asked first, since the note is written after the manifest
	entries, err := s.fsys.ReadDir(s.dir)
	if err != nil {
		return nil, diag.Errorf("cannot read the data folder: %v", err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if slices.Contains(names, manifestName) {
		if start, err := s.readStart(s.path(manifestName), len(manifestMagic)); err != nil || string(start) == manifestMagic {
			return names, diskError(err)
		}
		return nil, damaged(s.path(manifestName), "it is empty, or not the manifest of a data folder")
	}
	if used || slices.ContainsFunc(names, isDataName) {
		return nil, damaged(s.path(manifestName), "it is missing")
	}
	for _, name := range names {
		if !slices.Contains([]string{lockName, nextManifestName, "lost+found", ".DS_Store"}, name) {
			return nil, diag.Errorf("%s is not a data folder of stsql, and is not empty: it has %s", s.dir, name).
				Hintf("name a new or an empty folder")
		}
	}
	return names, nil
}

// readStart returns the first n bytes of a file, or all if it has fewer.
func (s *Store) readStart(path string, n int) ([]byte, error) {
	handle, err := s.fsys.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	start := make([]byte, n)
	if n, err = handle.ReadAt(start, 0); errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:n], err
}

// recover checks all that the manifest names before it deletes what that does not.
func (s *Store) recover() error {
	names, err := s.survey()
	if err != nil {
		return err
	}
	if err := s.load(slices.Contains(names, manifestName)); err != nil {
		return err
	}
	kept := map[string]bool{}
	var overlong []*File
	for _, name := range s.Files("") {
		f, extra, err := s.loadFile(name)
		if err != nil {
			return err
		}
		if kept[f.path] = true; extra {
			overlong = append(overlong, f)
		}
	}
	for _, name := range names {
		if (isDataName(name) || name == nextManifestName) && !kept[s.path(name)] {
			s.garbage = append(s.garbage, s.path(name))
		}
	}
	if !s.manifest.inDoubt {
		err = s.openManifest()
	}
	if err == nil {
		err = s.settle()
	}
	for _, f := range overlong {
		if err == nil {
			err = f.cut(true)
		}
	}
	if err == nil && len(s.garbage) > 0 { // their numbers are about to be given out again
		err = fmt.Errorf("%s cannot be deleted", s.garbage[0])
	}
	return diskError(err)
}

func (s *Store) load(exists bool) error {
	if !exists {
		s.manifest = &manifest{inDoubt: true}
		// A folder that is only lent, such as a mounted volume, may refuse; its files are private still.
		_ = s.fsys.Chmod(s.dir, 0o700)
		return nil
	}
	data, err := vfs.ReadFile(s.fsys, s.path(manifestName))
	if err != nil {
		return diskError(err)
	}
	s.manifest, err = readManifest(s.path(manifestName), data, &s.contents)
	s.lastFile.Store(s.contents.lastFile)
	return err
}

// loadFile checks a committed file's header and length, and reports whether more follows that.
func (s *Store) loadFile(name string) (f *File, extra bool, err error) {
	number, err := strconv.ParseInt(name[max(len(name)-numberDigits, 0):], 16, 64)
	if err != nil {
		return nil, false, damaged(s.path(manifestName), "it names a file %s", name)
	}
	length := s.contents.lengths[name]
	f = s.addFile(name, number)
	f.exists, f.size, f.written, f.synced = true, length, length, length
	info, err := s.fsys.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, f.Damaged("it is missing")
	} else if err != nil {
		return nil, false, diskError(err)
	}
	header, err := s.readStart(f.path, dataHeaderBytes)
	if err != nil {
		return nil, false, diskError(err)
	}
	if err := checkVersion(f.path, header, dataMagic, dataHeaderBytes); err != nil {
		return nil, false, err
	}
	if found := binary.LittleEndian.Uint64(header[versionBytes:]); found != uint64(number) {
		return nil, false, f.Damaged("its header is that of file %d", found)
	}
	if info.Size() < dataHeaderBytes+length {
		return nil, false, f.Damaged("it has been cut from %d bytes to %d", dataHeaderBytes+length, info.Size())
	}
	return f, info.Size() > dataHeaderBytes+length, nil
}
