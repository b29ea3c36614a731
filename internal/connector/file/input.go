package file

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
)

const stdinName = "stdin"

// Input is bytes that can be read only once, such as those of standard input.
// It keeps what inference has read for the query that follows.
type Input struct {
	name   string
	reader io.Reader
	closer io.Closer // nil if the reader belongs to the caller
	// file is set if the bytes are those under the layers of a regular file, and so never have to be waited for.
	file *fileFeed

	// mutex is held while sampling. Once claimed, the rest belongs to one cursor.
	mutex   sync.Mutex
	claimed bool

	pending []byte
	start   []byte  // what the format was told from, so that a query sees the one inference saw
	layers  *layers // once they have been taken off
	err     error   // why nothing follows pending
	// arriving has the result of a read that inference stopped waiting for.
	arriving chan arrival
	landing  []byte // the memory of that read
	// impatient is closed once a sample has had its time, which is samplePatience unless a test sets another.
	patience  time.Duration
	impatient chan struct{}
}

// samplePatience is how long a pipe has, after its first record, to deliver a sample.
const samplePatience = 300 * time.Millisecond

// deadline starts that time, unless it has begun.
func (in *Input) deadline() <-chan struct{} {
	if in.impatient == nil && in.file == nil {
		impatient := make(chan struct{})
		in.impatient = impatient
		time.AfterFunc(cmp.Or(in.patience, samplePatience), func() { close(impatient) })
	}
	return in.impatient
}

// remainder reads what an Input had and would have got, once a layer has taken its place.
type remainder struct{ *Input }

func (r remainder) Read(into []byte) (int, error) {
	for len(r.pending) == 0 && r.err == nil {
		if r.arriving == nil {
			return r.reader.Read(into)
		}
		_ = r.fill(nil) // only a deadline makes it fail
	}
	n := copy(into, r.pending)
	if r.pending = r.pending[n:]; n == 0 {
		return 0, r.err
	}
	return n, nil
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
func (in *Input) fill(deadline <-chan struct{}) error {
	if in.arriving == nil && deadline == nil {
		in.pending = slices.Grow(in.pending, blockSize)
		n, err := in.reader.Read(in.pending[len(in.pending):cap(in.pending)])
		in.pending, in.err = in.pending[:len(in.pending)+n], err
		return nil
	}
	if in.arriving == nil {
		arriving := make(chan arrival, 1)
		in.arriving = arriving
		in.landing = column.Resize(in.landing, 4*firstBlockSize)
		reader, data := in.reader, in.landing
		go func() {
			n, err := reader.Read(data)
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
