// Package vfs is the little of a file system that durable writing needs: the real one, and one in
// memory that can fail and forget as a disk does.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// FS is a file system. Its methods work, and fail, like those of package os. What is written lasts
// through a power cut only after the file's Sync, and a new, changed or removed name only after SyncDir.
type FS interface {
	OpenFile(name string, flag int, perm fs.FileMode) (File, error)
	Rename(from, to string) error
	Remove(name string) error
	// MkdirAll also makes the new folders last, and any that an earlier call has left unsynced.
	MkdirAll(name string, perm fs.FileMode) error
	Chmod(name string, perm fs.FileMode) error
	ReadDir(name string) ([]fs.DirEntry, error)
	Stat(name string) (fs.FileInfo, error)
	SyncDir(name string) error
	// Lock creates a file if need be and holds it until Close or the end of the process.
	// It does not wait: the error is ErrLocked if another holds it. The holder may remove the file before Close.
	Lock(name string) (io.Closer, error)
}

// File is an open file. It is safe for concurrent use. Sync answers only for what the same File has
// written, and not once an earlier Sync has failed.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.WriteCloser
	Truncate(size int64) error
	Sync() error
}

// ErrLocked says that another holds a lock.
var ErrLocked = errors.New("locked by another process")

// ReadFile returns all of a file.
func ReadFile(fsys FS, name string) ([]byte, error) {
	info, err := fsys.Stat(name)
	if err != nil {
		return nil, err
	}
	file, err := fsys.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	n, err := io.ReadFull(io.NewSectionReader(file, 0, info.Size()), data)
	return data[:n], err
}

// WriteFile replaces what a file holds, creating it if need be. It does not sync.
func WriteFile(fsys FS, name string, data []byte, perm fs.FileMode) error {
	file, err := fsys.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
