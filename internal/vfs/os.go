package vfs

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// OS is the real file system.
var OS FS = system{}

type system struct{}

func (system) OpenFile(name string, flag int, perm fs.FileMode) (File, error) {
	file, err := os.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Rename has some patience on Windows, which replaces no file while a job or a virus scanner is reading it.
func (system) Rename(from, to string) error {
	const sharingViolation = syscall.Errno(32)
	for pause := time.Millisecond; ; pause *= 2 {
		err := os.Rename(from, to)
		if runtime.GOOS != "windows" || pause > time.Second || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, sharingViolation) {
			return err
		}
		time.Sleep(pause)
	}
}

func (system) Remove(name string) error                   { return os.Remove(name) }
func (system) Chmod(name string, perm fs.FileMode) error  { return os.Chmod(name, perm) }
func (system) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (system) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }

func (s system) MkdirAll(name string, perm fs.FileMode) error { return makeFolders(s, name, perm) }

func (system) mkdir(name string, perm fs.FileMode) error { return os.Mkdir(name, perm) }

func (system) isEmpty(folder string) bool {
	dir, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

func (system) SyncDir(name string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Nor can some network file systems, which say so in one of these ways.
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EBADF) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (system) Lock(name string) (io.Closer, error) {
	lock := flock.New(name, flock.SetPermissions(0o600))
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, ErrLocked
	}
	// A lock is on the file, not on its name. Its last holder may have removed it since we opened it.
	locked, lockedErr := lock.Stat()
	named, namedErr := os.Stat(name)
	if err = cmp.Or(lockedErr, namedErr); err == nil && os.SameFile(locked, named) {
		return lock, nil
	}
	lock.Close()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = ErrLocked // as it was when we opened it
	}
	return nil, err
}

// Temp creates a real file in dir, or else in the system's temporary folder, that goes when it is
// closed or the process ends in any way.
func Temp(dir string) (File, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	const flags, windowsDeleteOnClose = os.O_RDWR | os.O_CREATE | os.O_EXCL, 0x04000000
	name := filepath.Join(dir, "stsql-"+rand.Text()+".tmp")
	if runtime.GOOS == "windows" {
		return OS.OpenFile(name, flags|windowsDeleteOnClose, 0o600)
	}
	file, err := OS.OpenFile(name, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(name); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
