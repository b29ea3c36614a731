package file

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"stsql/internal/diag"
)

const stdinName = "stdin"

// Input is bytes that can be read only once, such as those of standard input.
// It keeps what inference has read for the query that follows.
type Input struct {
	name   string
	reader io.Reader
	closer io.Closer // nil if the reader belongs to the caller

	// mutex is held while sampling. Once claimed, the rest belongs to one cursor.
	mutex   sync.Mutex
	claimed bool

	pending []byte
	start   []byte // what the format was told from, so that a query sees the one inference saw
	err     error  // why nothing follows pending
	// arriving has the result of a read that inference stopped waiting for.
	arriving chan arrival
}

type arrival struct {
	data []byte
	err  error
}

// NewInput wraps standard input. A session has one.
func NewInput(r io.Reader) *Input { return &Input{name: stdinName, reader: r} }

func newPipeInput(e entry) *Input {
	p := &pipe{path: e.path}
	return &Input{name: e.name, reader: p, closer: p}
}

// pipe opens a FIFO or a device on the first read, since opening may wait for a writer.
type pipe struct {
	path string
	file *os.File
}

func (p *pipe) Read(into []byte) (n int, err error) {
	if p.file == nil {
		if p.file, err = os.Open(p.path); err != nil {
			return 0, err
		}
	}
	return p.file.Read(into)
}

func (p *pipe) Close() error { return p.file.Close() }

// claim returns the feed that uses the input up.
func (in *Input) claim() (*liveFeed, error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.claimed {
		return nil, in.usedUp()
	}
	in.claimed = true
	return &liveFeed{in: in}, nil
}

// borrow returns a feed that leaves all it reads in the input. It has to be closed.
func (in *Input) borrow() (*liveFeed, error) {
	in.mutex.Lock()
	if in.claimed {
		in.mutex.Unlock()
		return nil, in.usedUp()
	}
	return &liveFeed{in: in, borrowed: true}, nil
}

func (in *Input) usedUp() error {
	return diag.Errorf("%s can be read only once", quoteName(in.name)).
		Hintf("to use its rows twice, save them to a file or INSERT them into a stream first")
}

// errDeadline says that a borrowed feed has stopped waiting.
var errDeadline = errors.New("no more input has arrived")

// fill waits for one read, or until deadline if that is not nil.
func (in *Input) fill(deadline <-chan time.Time) error {
	if in.arriving == nil && deadline == nil {
		in.pending = slices.Grow(in.pending, blockSize)
		n, err := in.reader.Read(in.pending[len(in.pending):cap(in.pending)])
		in.pending, in.err = in.pending[:len(in.pending)+n], err
		return nil
	}
	if in.arriving == nil {
		arriving := make(chan arrival, 1)
		in.arriving = arriving
		go func() {
			data := make([]byte, 4*firstBlockSize)
			n, err := in.reader.Read(data)
			arriving <- arrival{data[:n], err}
		}()
	}
	select {
	case arrived := <-in.arriving:
		in.pending, in.err, in.arriving = append(in.pending, arrived.data...), arrived.err, nil
		return nil
	case <-deadline:
		return errDeadline
	}
}

// liveFeed reads an Input, waiting only when it has nothing new to show.
type liveFeed struct {
	in       *Input
	offset   int // in in.pending
	taken    int64
	borrowed bool
	deadline <-chan time.Time
}

// head waits for the first line that is not blank.
func (f *liveFeed) head() ([]byte, error) {
	for seen := 0; f.in.start == nil; {
		data, atEnd, err := f.peek(seen, firstBlockSize)
		if err != nil {
			return nil, err
		}
		if seen = len(data); atEnd || tellsFormat(data) {
			f.in.start = append([]byte{}, data...)
		}
	}
	return f.in.start, nil
}

func (f *liveFeed) peek(seen, limit int) ([]byte, bool, error) {
	in := f.in
	for len(in.pending)-f.offset <= seen && in.err == nil {
		if !f.borrowed && f.offset > 0 {
			in.pending, f.offset = append(in.pending[:0], in.pending[f.offset:]...), 0
		}
		if err := in.fill(f.deadline); err != nil {
			return nil, false, err
		}
	}
	data, ended := in.pending[f.offset:], errors.Is(in.err, io.EOF)
	if len(data) <= seen && !ended {
		return nil, false, readError(in.name, in.err)
	}
	return data[:min(len(data), limit)], ended && len(data) <= limit, nil
}

func (f *liveFeed) take(n int) *buffer {
	taken := newBuffer(n)
	taken.data = append(taken.data, f.in.pending[f.offset:f.offset+n]...)
	f.offset, f.taken = f.offset+n, f.taken+int64(n)
	return taken
}

func (f *liveFeed) progress() (taken, left int64) {
	return f.taken, int64(len(f.in.pending) - f.offset)
}

func (f *liveFeed) park() {}

func (f *liveFeed) close() {
	in := f.in
	if f.in = nil; in == nil {
		return
	}
	if f.borrowed {
		in.mutex.Unlock()
		return
	}
	if in.pending = nil; in.closer != nil {
		in.closer.Close()
	}
}
