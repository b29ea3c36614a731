package file

import (
	"bytes"
	"errors"
	"io"

	"stsql/internal/format/jsonl"
)

// liveFeed reads an Input, waiting only when it has nothing new to show.
type liveFeed struct {
	in       *Input
	offset   int // in in.pending
	passed   int64
	borrowed bool
	deadline <-chan struct{}
}

// head waits for the first line that is not blank.
func (f *liveFeed) head() ([]byte, error) {
	for seen := 0; f.in.start == nil; {
		data, atEnd, err := f.peek(seen, firstBlockSize)
		if err != nil {
			return nil, err
		}
		if seen = len(data); !atEnd && isUnfinishedJSON(data) {
			data, atEnd, err = f.look(firstBlockSize)
		}
		if err != nil {
			return nil, err
		} else if atEnd || tellsFormat(data) {
			f.in.start = append([]byte{}, data...)
		}
	}
	return f.in.start, nil
}

func (f *liveFeed) peek(seen, limit int) ([]byte, bool, error) {
	in := f.in
	wanted := seen + 1
	if in.file != nil {
		wanted = limit
	}
	for len(in.pending)-f.offset < wanted && in.err == nil {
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

// isUnfinishedJSON reports whether the first line starts JSON and does not end an object, so that the next ones tell the layout.
func isUnfinishedJSON(head []byte) bool {
	line, _, isWhole := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	isWhole = isWhole || bytes.HasSuffix(head, []byte{'\n'})
	return isWhole && jsonl.Sniff(line) && !bytes.HasSuffix(bytes.TrimSpace(line), []byte{'}'})
}

func (f *liveFeed) look(limit int) (data []byte, atEnd bool, err error) {
	if _, _, err = f.peek(0, limit); err != nil {
		return nil, false, err
	}
	for in := f.in; len(in.pending)-f.offset < limit && in.err == nil; {
		if in.fill(in.deadline()) != nil {
			break
		}
	}
	return f.peek(0, limit)
}

func (f *liveFeed) through(_ string, l *layer) feed {
	in := f.in
	outer := remainder{&Input{reader: in.reader, pending: in.pending, err: in.err, arriving: in.arriving}}
	in.reader, in.pending, in.start, in.err, in.arriving, in.landing = &inner{layer: l, outer: outer}, nil, nil, nil, nil, nil
	return f
}

func (f *liveFeed) seek(offset int64) error {
	for f.passed < offset {
		data, atEnd, err := f.peek(0, int(min(offset-f.passed, blockSize)))
		if f.offset, f.passed = f.offset+len(data), f.passed+int64(len(data)); err != nil || atEnd {
			return err
		}
	}
	return nil
}

func (f *liveFeed) taken() int64 { return f.passed }

func (f *liveFeed) take(n int) *buffer {
	taken := newBuffer(n)
	taken.data = append(taken.data, f.in.pending[f.offset:f.offset+n]...)
	f.offset, f.passed = f.offset+n, f.passed+int64(n)
	return taken
}

func (f *liveFeed) progress() (read, left int64) {
	if f.in.file != nil {
		return f.in.file.progress()
	}
	return f.passed, int64(len(f.in.pending) - f.offset)
}

func (f *liveFeed) park() {
	if f.in != nil && f.in.file != nil {
		f.in.file.park()
	}
}

func (f *liveFeed) close() {
	f.park()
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
