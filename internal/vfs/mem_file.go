package vfs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// node is a file or a folder of a Mem, whose lock guards it.
type node struct {
	mode fs.FileMode
	data []byte
	// stable is what is on the disk. It shares the memory of data until that changes within it.
	stable []byte
	// dropped marks the bytes that a failed sync has given up on. As on Linux they can still be
	// read, but no later sync stores them unless they are written again.
	dropped []bool
	handles int
	// abandoned says that a handle was closed with unsynced writes. Their failure might reach no later
	// handle, so they count as dropped.
	abandoned bool
}

// opened counts a handle. What is abandoned is marked only for a writer, since that takes a pass over the file.
func (n *node) opened(flag int) {
	if n.handles++; n.abandoned && flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		n.dropUnsynced()
		n.abandoned = false
	}
}

func (n *node) info(name string) memInfo {
	return memInfo{filepath.Base(name), int64(len(n.data)), n.mode}
}

// unshare lets data change from an offset on.
func (n *node) unshare(from int) {
	if from < len(n.stable) && len(n.data) > 0 && &n.data[0] == &n.stable[0] {
		n.stable = slices.Clone(n.stable)
	}
}

func (n *node) resize(size int) {
	n.unshare(size)
	n.data = append(n.data[:min(size, len(n.data))], make([]byte, max(size-len(n.data), 0))...)
	n.dropped = n.dropped[:min(size, len(n.dropped))]
}

func (n *node) write(p []byte, at int) {
	n.unshare(at)
	if end := at + len(p); end > cap(n.data) {
		n.data = slices.Grow(n.data, max(end-len(n.data), len(n.data)))
	}
	if at > len(n.data) {
		n.resize(at)
	}
	n.data = append(n.data, p[copy(n.data[at:], p):]...)
	clear(n.dropped[min(at, len(n.dropped)):min(at+len(p), len(n.dropped))])
}

// stableByte returns what the disk has at an offset, where a hole reads as zero.
func (n *node) stableByte(at int) byte {
	if at < len(n.stable) {
		return n.stable[at]
	}
	return 0
}

// synced returns what a sync would leave on the disk.
func (n *node) synced() []byte {
	if !slices.Contains(n.dropped, true) {
		return n.data
	}
	data := slices.Clone(n.data)
	for at, dropped := range n.dropped {
		if dropped {
			data[at] = n.stableByte(at)
		}
	}
	return data
}

func (n *node) dropUnsynced() {
	n.dropped = make([]bool, len(n.data))
	for at, b := range n.data {
		n.dropped[at] = b != n.stableByte(at)
	}
}

type memFile struct {
	fs     *Mem
	name   string
	node   *node
	flag   int
	offset int64
	closed bool
	// unsynced says that it has written since its last Sync.
	unsynced bool
}

func (f *memFile) locked(run func() error) error {
	return f.fs.locked(func() error {
		if f.closed {
			return fs.ErrClosed
		}
		return run()
	})
}

func (f *memFile) ReadAt(p []byte, at int64) (n int, err error) {
	err = pathError("read", f.name, f.locked(func() error {
		n = copy(p, f.node.data[min(at, int64(len(f.node.data))):])
		return nil
	}))
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *memFile) Write(p []byte) (int, error) {
	return f.write(p, func(n int) int64 {
		if f.flag&os.O_APPEND != 0 {
			f.offset = int64(len(f.node.data))
		}
		f.offset += int64(n)
		return f.offset - int64(n)
	})
}

func (f *memFile) WriteAt(p []byte, at int64) (int, error) {
	return f.write(p, func(int) int64 { return at })
}

// write does half of its work if it is to fail. Place says where n bytes go.
func (f *memFile) write(p []byte, place func(n int) int64) (n int, err error) {
	fault := f.fs.fault(Op{OpWrite, f.name})
	if fault != nil {
		p = p[:len(p)/2]
	}
	err = f.locked(func() error {
		if f.flag&(os.O_WRONLY|os.O_RDWR) == 0 {
			return syscall.EBADF
		}
		n, f.unsynced = len(p), true
		f.node.write(p, int(place(n)))
		return fault
	})
	return n, pathError(OpWrite, f.name, err)
}

func (f *memFile) Truncate(size int64) error {
	err := f.fs.fault(Op{OpTruncate, f.name})
	if err == nil {
		err = f.locked(func() error {
			f.node.resize(int(size))
			return nil
		})
	}
	return pathError(OpTruncate, f.name, err)
}

func (f *memFile) Sync() error {
	fault := f.fs.fault(Op{OpSync, f.name})
	return pathError(OpSync, f.name, f.locked(func() error {
		if f.unsynced = false; fault != nil {
			f.node.dropUnsynced()
		} else {
			f.node.stable = f.node.synced()
		}
		return fault
	}))
}

func (f *memFile) Close() error {
	return pathError("close", f.name, f.locked(func() error {
		f.closed = true
		f.fs.handles--
		f.node.handles--
		f.node.abandoned = f.node.abandoned || f.unsynced
		return nil
	}))
}
