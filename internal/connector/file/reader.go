package file

import (
	"bytes"
	"fmt"

	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/record"
)

// reader cuts a split into chunks of whole records. Scans and inference both use it.
type reader struct {
	name string
	feed feed
	// header is nil for JSON.
	header *csv.Header

	cutter record.Cutter
	line   int64
	window int // how many bytes to look at for the next chunk
}

// chunk is whole records, the last with its line feed.
type chunk struct {
	*buffer
	line int64
	last bool
}

// newReader tells the split's format and reads up to its first row. Declared, if not nil, names
// the fields of records that have no header.
func newReader(name string, f feed, o *options, declared []string) (*reader, error) {
	head, err := f.head()
	if err != nil {
		return nil, err
	}
	head, marked := bytes.CutPrefix(head, []byte(byteOrderMark))
	d, err := o.dialectOf(name, head, len(declared))
	if err != nil {
		return nil, err
	}
	if marked {
		f.take(len(byteOrderMark)).release()
	}
	r := &reader{name: name, feed: f, line: 1, window: firstBlockSize}
	if d.isJSON {
		r.resetCutter()
		return r, nil
	}
	r.header = &csv.Header{Delimiter: d.delimiter}
	r.resetCutter()
	if o.noHeader && declared != nil {
		r.header.Names = declared
		return r, nil
	}
	return r, r.readHeader(!o.noHeader)
}

// resetCutter forgets how far the search for the next record has come.
func (r *reader) resetCutter() {
	if r.header == nil {
		r.cutter = &record.LineCutter{}
	} else {
		r.cutter = &csv.Cutter{Delimiter: r.header.Delimiter}
	}
}

// readHeader learns the fields from the first record, and passes it if it is their names.
func (r *reader) readHeader(named bool) error {
	for {
		data, lines, last, err := r.cut(1)
		if err != nil {
			return err
		}
		if *r.header, err = csv.ReadHeader(data, r.header.Delimiter, named); err != nil {
			return r.locate(err, r.line)
		}
		found := len(r.header.Names) > 0
		if named || !found {
			r.feed.take(len(data)).release()
			r.line += int64(lines)
		}
		if found || last {
			return nil
		}
	}
}

// next returns at most limit records.
func (r *reader) next(limit int) (chunk, error) {
	data, lines, last, err := r.cut(limit)
	if err != nil {
		return chunk{}, err
	}
	c := chunk{r.feed.take(len(data)), r.line, last}
	c.data = record.Terminate(c.data)
	r.line += int64(lines)
	r.window = nextWindow(len(data), lines, limit)
	return c, nil
}

// nextWindow guesses from the last chunk how many bytes limit records take, and adds a little.
// Reading a whole block to keep a few rows of it would waste most of the read.
func nextWindow(size, lines, limit int) int {
	const least = 256
	guess := (int64(size)/int64(max(lines, 1)) + 1) * int64(min(limit, blockSize))
	return int(min(guess+guess/32+least, blockSize))
}

// cut returns the next whole records without taking them, widening the window until it holds one.
func (r *reader) cut(limit int) (records []byte, lines int, last bool, err error) {
	for seen, window := 0, r.window; ; {
		data, atEnd, err := r.feed.peek(seen, window)
		if err != nil {
			return nil, 0, false, err
		}
		size, lines := r.cutter.Cut(data, limit)
		switch seen = len(data); {
		case size > 0:
			return data[:size], lines, atEnd && size == len(data), nil
		case seen > maxRecordSize:
			return nil, 0, false, r.tooLong()
		case atEnd:
			return data, 0, true, nil
		case seen == window:
			if window *= 4; window >= maxRecordSize {
				window = maxRecordSize + 1
			}
		}
	}
}

func (r *reader) tooLong() error {
	err := diag.Errorf("a record is longer than %d MiB", maxRecordSize>>20).Hintf("each record has to end with a line feed")
	if r.header != nil {
		err.Hint = "look for a quote that is never closed"
	}
	return r.locate(err, r.line)
}

func (r *reader) locate(cause error, line int64) *diag.Error {
	located := diag.From(cause)
	located.Message = fmt.Sprintf("%s, line %d: %s", r.name, line, located.Message)
	return located
}
