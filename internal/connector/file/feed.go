package file

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"stsql/internal/connector/file/shared"
	"stsql/internal/diag"
)

// feed is the unread bytes of a split.
type feed interface {
	// head returns the first bytes, from which the format is told. It is called before the others.
	head() ([]byte, error)
	// peek returns at most limit bytes, and whether the input ends with them. Unless it does, they
	// are more than seen. They are valid until the next call of any method.
	peek(seen, limit int) (data []byte, atEnd bool, err error)
	// look is a first peek that wants all of limit. It gives a pipe a moment to deliver that.
	look(limit int) (data []byte, atEnd bool, err error)
	// through returns a feed of what is under a layer, in place of this one, from which nothing has been taken.
	through(name string, l *layer) feed
	// seek passes all before an offset.
	seek(offset int64) error
	// take hands over the first n bytes of the last peek.
	take(n int) *buffer
	// taken returns how many bytes have been taken or passed.
	taken() int64
	// progress returns how many bytes of the split itself have been read, and how many more are known to be there.
	progress() (read, left int64)
	park()
	close()
}

// errStarved says that a growing file has no more whole records for now.
var errStarved = errors.New("the rest of the file is not written yet")

// storage is the bytes of a regular file.
type storage interface {
	// read fills into from offset.
	read(into []byte, offset int64) error
	park()
}

// fileFeed reads a regular file up to a size. It reads by offset and always as much as is asked
// for, so parking it cannot move the boundaries of blocks.
type fileFeed struct {
	storage storage
	size    int64
	// growing says that size is not the end, so that a record which stops there is not whole.
	growing bool
	offset  int64
	held    *buffer // the bytes at offset, or nil
}

// newFileFeed reads a file up to the size it had when it was first listed.
func newFileFeed(e entry, size int64, o *options) *fileFeed {
	return &fileFeed{storage: &fixedFile{entry: e}, size: size, growing: o.follow}
}

// head starts again, since an earlier try may have starved in the header.
func (f *fileFeed) head() ([]byte, error) {
	if f.offset > 0 {
		_ = f.seek(0) // it has no errors
	}
	data, _, err := f.peek(0, firstBlockSize)
	if err == nil && f.growing && !tellsFormat(data) {
		return nil, errStarved
	}
	return data, err
}

func (f *fileFeed) peek(seen, limit int) ([]byte, bool, error) {
	left := f.size - f.offset
	if f.growing && left <= int64(seen) {
		return nil, false, errStarved
	}
	size := int(min(int64(limit), left))
	if f.held == nil {
		f.held = newBuffer(size)
	} else if old := f.held; old.room < size {
		f.held = newBuffer(size)
		f.held.data = append(f.held.data, old.data...)
		old.release()
	}
	if known := len(f.held.data); known < size {
		if err := f.storage.read(f.held.data[known:size], f.offset+int64(known)); err != nil {
			return nil, false, err
		}
		f.held.data = f.held.data[:size]
	}
	return f.held.data[:size], int64(size) == left && !f.growing, nil
}

// take drops what was read beyond n. Reading that again costs no more than copying it would.
func (f *fileFeed) take(n int) *buffer {
	taken := f.held
	taken.data = taken.data[:n]
	f.held, f.offset = nil, f.offset+int64(n)
	return taken
}

func (f *fileFeed) look(limit int) ([]byte, bool, error) { return f.peek(0, limit) }

func (f *fileFeed) seek(offset int64) error {
	f.held.release()
	f.held, f.offset = nil, offset
	return nil
}

func (f *fileFeed) through(name string, l *layer) feed {
	f.park()
	return &liveFeed{in: &Input{name: name, reader: &inner{layer: l, outer: bufio.NewReaderSize(f, 4*firstBlockSize)}, file: f}}
}

// Read is how a layer gets its bytes.
func (f *fileFeed) Read(into []byte) (int, error) {
	n := min(int64(len(into)), f.size-f.offset)
	if n == 0 {
		return 0, io.EOF
	} else if err := f.storage.read(into[:n], f.offset); err != nil {
		return 0, err
	}
	f.offset += n
	return int(n), nil
}

func (f *fileFeed) taken() int64 { return f.offset }

func (f *fileFeed) progress() (read, left int64) { return f.offset, f.size - f.offset }

func (f *fileFeed) park() {
	f.held.release()
	f.held = nil
	f.storage.park()
}

func (f *fileFeed) close() { f.park() }

// fixedFile is a file that has to stay what it was when it was listed, but for growing.
type fixedFile struct {
	entry
	file *os.File // or nil
}

func (f *fixedFile) read(into []byte, offset int64) error {
	if f.file == nil {
		if err := f.open(); err != nil {
			return err
		}
	}
	_, err := f.file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return diag.Errorf("the file '%s' became shorter while it was being read", f.name)
	}
	return readError(f.name, err)
}

func (f *fixedFile) open() error {
	file, err := shared.Open(f.path)
	if err != nil {
		return readError(f.name, err)
	}
	if info, err := file.Stat(); err == nil && !os.SameFile(info, f.info) {
		file.Close()
		return diag.Errorf("the file '%s' was replaced while it was being read", f.name)
	}
	f.file = file
	return nil
}

func (f *fixedFile) park() {
	if f.file != nil {
		f.file.Close()
		f.file = nil
	}
}

// readError words a failure of the operating system. It returns nil for nil.
func readError(name string, err error) error {
	if _, isWorded := errors.AsType[*diag.Error](err); isWorded || err == nil {
		return err
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.Errorf("cannot read %s: %v", quoteName(name), err)
}

func quoteName(name string) string {
	if name == stdinName {
		return "standard input"
	}
	return "'" + name + "'"
}
