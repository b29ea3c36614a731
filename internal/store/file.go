package store

import (
	"encoding/binary"
	"os"
	"sync"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

const (
	dataMagic       = "stsqldat"
	dataSuffix      = ".data"
	dataHeaderBytes = versionBytes + 8
	numberDigits    = 16

	writeBufferBytes = 64 << 10
	// maxHandles is how many files may stay open between a write and their commit. A file is never
	// closed with unsynced writes, whose failure could go unseen; so further ones sync as they write.
	maxHandles = 128
)

// File is an append-only run of frames. It has one appender at a time, and any number of readers.
// After a failed write or sync it takes no frames, and cannot be kept, until Rewind.
type File struct {
	store  *Store // nil for a scratch file
	name   string
	number int64
	path   string

	syncMu sync.Mutex // held during a sync, while mu is not
	mu     sync.Mutex
	handle vfs.File // is there while some writes are not synced
	buffer []byte   // the frames from written up to size
	// The offsets up to which frames have been appended, given to the file system, and synced.
	size, written, synced int64
	exists                bool  // in the file system
	folderFaults          int64 // those of the store when it was created there
	retired               bool
	fault                 error
}

// NewScratch returns a file outside any store, in dir or else the system's temporary folder. It
// goes with Discard, or when the process ends in any way.
func NewScratch(dir string) (*File, error) {
	handle, err := vfs.Temp(dir)
	if err != nil {
		return nil, diskError(err)
	}
	return &File{path: "a temporary file", handle: handle}, nil
}

// Name is what Store.File knows f by.
func (f *File) Name() string { return f.name }

// Size returns the offset of the next frame.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// Append adds a frame, which it only borrows.
func (f *File) Append(frame []byte) error {
	if len(frame) > maxFrameBytes {
		return diag.Errorf("cannot store %d bytes in one piece; the most is 2 GiB", len(frame))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fault != nil {
		return f.fault
	}
	f.buffer = appendFrameHeader(f.buffer, f.number+f.size, frame)
	f.size += FrameBytes(frame)
	if len(f.buffer)+len(frame) >= writeBufferBytes {
		return f.write(frame)
	}
	f.buffer = append(f.buffer, frame...)
	return nil
}

func (f *File) flush() error {
	if f.fault != nil || f.exists && len(f.buffer) == 0 {
		return f.fault
	}
	return f.write(nil)
}

// write gives the file system the buffer and then more.
func (f *File) write(more []byte) error {
	err := f.openToWrite()
	for _, data := range [][]byte{f.buffer, more} {
		if err == nil && len(data) > 0 {
			if _, err = f.handle.WriteAt(data, dataHeaderBytes+f.written); err == nil {
				f.written += int64(len(data))
			}
		}
	}
	f.buffer = f.buffer[:0]
	if err == nil && f.store != nil && f.store.Durable() && f.store.handles.Load() > maxHandles {
		err = f.handle.Sync()
		f.closeHandle()
	}
	f.fault = diskError(err)
	return f.fault
}

func (f *File) openToWrite() (err error) {
	if f.handle == nil {
		flag := os.O_WRONLY
		if !f.exists {
			flag, f.folderFaults = flag|os.O_CREATE|os.O_TRUNC, f.store.folderFaults.Load()
		}
		if f.handle, err = f.store.fsys.OpenFile(f.path, flag, 0o600); err != nil {
			return err
		}
		f.store.handles.Add(1)
	}
	if !f.exists {
		f.exists = true
		_, err = f.handle.WriteAt(binary.LittleEndian.AppendUint64(appendVersion(nil, dataMagic), uint64(f.number)), 0)
	}
	return err
}

func (f *File) closeHandle() {
	if f.handle == nil {
		return
	}
	f.handle.Close()
	if f.handle = nil; f.store != nil {
		f.store.handles.Add(-1)
	}
}

// sync makes the first size bytes last. Appends go on meanwhile, with another handle.
func (f *File) sync(size int64) error {
	f.syncMu.Lock()
	defer f.syncMu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fault != nil || f.exists && size <= f.synced && f.synced > 0 {
		return f.fault
	}
	if size > f.size {
		return diag.Errorf("internal error: %s is to be kept at %d bytes, and has %d", f.path, size, f.size)
	}
	if err := f.flush(); err != nil {
		return err
	}
	handle, written := f.handle, f.written
	if f.buffer = nil; handle != nil && f.store.Durable() {
		f.handle = nil
		f.mu.Unlock()
		err := handle.Sync()
		handle.Close()
		f.store.handles.Add(-1)
		f.mu.Lock()
		if f.fault == nil {
			f.fault = diskError(err)
		}
	}
	if f.fault == nil {
		f.synced = written
	}
	return f.fault
}

// checkEntry fails a new file whose name a failed sync of the folder may have given up on.
func (f *File) checkEntry() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fault == nil && f.folderFaults != f.store.folderFaults.Load() {
		f.fault = diskError(&os.PathError{Op: "sync", Path: f.store.dir, Err: errFolderSync})
	}
	return f.fault
}
