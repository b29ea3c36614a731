package vfs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Mem is a file system in memory. It is safe for concurrent use.
type Mem struct {
	mu      sync.Mutex
	names   map[string]*node // files and folders
	stable  map[string]*node // the names that a crash is sure to leave
	pending []relink         // what leads from stable to names
	locks   map[string]bool
	handles int
	inject  func(Op) error
	crashed bool
}

// NewMem returns an empty file system, in which "." and "/" are folders.
func NewMem() *Mem {
	m := &Mem{names: map[string]*node{}, stable: map[string]*node{}, locks: map[string]bool{}}
	for _, root := range []string{".", string(filepath.Separator)} {
		m.addFolder(root, 0o755)
	}
	return m
}

func (m *Mem) addFolder(name string, perm fs.FileMode) {
	m.names[name] = &node{mode: fs.ModeDir | perm}
	m.stable[name] = m.names[name]
}

// do runs one operation under the lock, unless it is to fail. Its error is like one of package os.
func (m *Mem) do(kind OpKind, name string, run func(name string) error) error {
	name = filepath.Clean(name)
	err := m.fault(Op{kind, name})
	if err == nil {
		err = m.locked(func() error { return run(name) })
	}
	return pathError(kind, name, err)
}

func (m *Mem) locked(run func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.crashed {
		return ErrCrashed
	}
	return run()
}

func pathError(kind OpKind, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: string(kind), Path: name, Err: err}
}

func (m *Mem) checkFolder(name string) error {
	switch n := m.names[name]; {
	case n == nil:
		return syscall.ENOENT
	case !n.mode.IsDir():
		return syscall.ENOTDIR
	}
	return nil
}

// OpenFile implements FS.
func (m *Mem) OpenFile(name string, flag int, perm fs.FileMode) (file File, err error) {
	kind := opLook
	if flag&os.O_CREATE != 0 {
		kind = OpCreate
	}
	err = m.do(kind, name, func(name string) error {
		n, err := m.open(name, flag, perm)
		if err == nil {
			m.handles++
			n.opened(flag)
			file = &memFile{fs: m, name: name, node: n, flag: flag}
		}
		return err
	})
	return file, err
}

func (m *Mem) open(name string, flag int, perm fs.FileMode) (*node, error) {
	if err := m.checkFolder(filepath.Dir(name)); err != nil {
		return nil, err
	}
	n := m.names[name]
	switch {
	case n == nil && flag&os.O_CREATE == 0:
		return nil, syscall.ENOENT
	case n == nil:
		n = &node{mode: perm}
		m.relink(relink{to: name, node: n})
	case flag&os.O_EXCL != 0:
		return nil, syscall.EEXIST
	case n.mode.IsDir():
		return nil, syscall.EISDIR
	case flag&os.O_TRUNC != 0:
		n.resize(0)
	}
	return n, nil
}

// Rename implements FS, for files only.
func (m *Mem) Rename(from, to string) error {
	to = filepath.Clean(to)
	return m.do(OpRename, from, func(from string) error {
		n, err := m.open(from, os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		if err := m.checkFolder(filepath.Dir(to)); err != nil {
			return err
		}
		if m.checkFolder(to) == nil {
			return syscall.EISDIR
		}
		m.relink(relink{from, to, n})
		return nil
	})
}

// Remove implements FS.
func (m *Mem) Remove(name string) error {
	return m.do(OpRemove, name, func(name string) error {
		n := m.names[name]
		switch {
		case n == nil:
			return syscall.ENOENT
		case !n.mode.IsDir():
			m.relink(relink{from: name, node: n})
		case len(m.list(name)) > 0:
			return syscall.ENOTEMPTY
		default:
			m.syncDir(name)
			m.relink(relink{from: name, node: n})
		}
		return nil
	})
}

// MkdirAll implements FS.
func (m *Mem) MkdirAll(name string, perm fs.FileMode) error { return makeFolders(m, name, perm) }

func (m *Mem) mkdir(name string, perm fs.FileMode) error {
	return m.do(OpMkdir, name, func(name string) error {
		if name == filepath.Dir(name) { // the root of a drive
			m.addFolder(name, perm)
			return nil
		}
		_, err := m.open(name, os.O_CREATE|os.O_EXCL, fs.ModeDir|perm)
		return err
	})
}

func (m *Mem) isEmpty(folder string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name := range m.names {
		if filepath.Dir(name) == folder {
			return false
		}
	}
	return true
}

// Chmod implements FS. Permissions are kept, but bar nothing.
func (m *Mem) Chmod(name string, perm fs.FileMode) error {
	return m.do(opLook, name, func(name string) error {
		n := m.names[name]
		if n == nil {
			return syscall.ENOENT
		}
		n.mode = n.mode.Type() | perm
		return nil
	})
}

// ReadDir implements FS.
func (m *Mem) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = m.do(opLook, name, func(name string) error {
		entries = m.list(name)
		return m.checkFolder(name)
	})
	return entries, err
}

func (m *Mem) list(folder string) (entries []fs.DirEntry) {
	for name, n := range m.names {
		if name != folder && filepath.Dir(name) == folder {
			entries = append(entries, fs.FileInfoToDirEntry(n.info(name)))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// Stat implements FS.
func (m *Mem) Stat(name string) (info fs.FileInfo, err error) {
	err = m.do(opLook, name, func(name string) error {
		n := m.names[name]
		if n == nil {
			return syscall.ENOENT
		}
		info = n.info(name)
		return nil
	})
	return info, err
}

// SyncDir implements FS.
func (m *Mem) SyncDir(name string) error {
	return m.do(OpSyncDir, name, func(name string) error {
		m.syncDir(name)
		return m.checkFolder(name)
	})
}

// Lock implements FS.
func (m *Mem) Lock(name string) (lock io.Closer, err error) {
	err = m.do(opLook, name, func(name string) error {
		if m.locks[name] {
			return ErrLocked
		}
		if _, err := m.open(name, os.O_CREATE, 0o600); err != nil {
			return err
		}
		m.locks[name], lock = true, memLock{m, name}
		return nil
	})
	return lock, err
}

// Handles returns how many files are open.
func (m *Mem) Handles() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.handles
}

// IsOpen reports whether a file is open, in which case Windows would not let it be removed, renamed or replaced.
func (m *Mem) IsOpen(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := m.names[filepath.Clean(name)]
	return n != nil && n.handles > 0
}

type memLock struct {
	fs   *Mem
	name string
}

func (l memLock) Close() error {
	return l.fs.locked(func() error {
		delete(l.fs.locks, l.name)
		return nil
	})
}

type memInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i memInfo) Name() string      { return i.name }
func (i memInfo) Size() int64       { return i.size }
func (i memInfo) Mode() fs.FileMode { return i.mode }
func (i memInfo) IsDir() bool       { return i.mode.IsDir() }
func (memInfo) ModTime() time.Time  { return time.Time{} }
func (memInfo) Sys() any            { return nil }
