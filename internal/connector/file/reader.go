package file

import (
	"bytes"
	"cmp"
	"fmt"

	"stsql/internal/column"
	"stsql/internal/connector/file/write"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/record"
)

// reader cuts a split into chunks of whole records. Scans and inference both use it.
type reader struct {
	name    string
	feed    feed
	options *options
	columns schema
	notices *diag.Notices

	layers
	format format
	// header is nil unless the text is delimited.
	header     *csv.Header
	doubts     csv.Doubts
	isSurveyed bool

	cutter record.Cutter
	line   int64
	window int // how many bytes to look at for the next chunk
}

// schema is all the columns that a stream stores. It has none while they are being inferred.
type schema struct {
	fields   []column.Field
	inferred bool
}

// chunk is whole records, the last with its line feed.
type chunk struct {
	*buffer
	line int64
	last bool
}

// open tells the split's format, unless an earlier reader has come to a position, and reads up to its first row.
// It may replace the feed.
func (r *reader) open(at position) (err error) {
	o := *r.options
	o.format = cmp.Or(at.format(), o.format)
	o.mayBeRaw = len(r.columns.fields) == 0 || len(r.columns.fields) == 1 && r.columns.fields[0].Name == record.RawColumn
	if r.feed, r.layers, err = o.unwrap(r.name, r.feed); err != nil {
		return err
	}
	head, err := r.feed.head()
	if err != nil {
		return err
	}
	r.format, r.line, r.window = o.formatOf(r.name, head), 1, firstBlockSize
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		r.feed.take(len(byteOrderMark)).release()
	}
	if r.format == rawFormat && len(r.columns.fields) > 1 {
		return diag.Errorf("cannot read %s as raw lines into %d columns", quoteName(r.name), len(r.columns.fields)).
			Hintf("declare one VARCHAR column, and take it apart in computed columns such as status AS split_part(line, ' ', 9)")
	} else if !r.format.isDelimited() {
		r.resetCutter()
		return nil
	}
	if r.isSurveyed = at.AfterRows; at.Offset == 0 {
		if at.Dialect, err = r.sniff(); err != nil {
			return err
		}
	}
	return r.readHeader(at.Dialect)
}

// isOurs reports whether a sink has written the file, so that it has no titles and no row that is not meant.
func (r *reader) isOurs() bool { return write.IsPublished(r.name) }

// unit is what the lines of the split's chunks are to the user.
func (r *reader) unit() string {
	if r.isDocument {
		return "record"
	}
	return "line"
}

// resetCutter forgets how far the search for the next record has come.
func (r *reader) resetCutter() {
	if r.header == nil {
		r.cutter = &record.LineCutter{}
	} else {
		r.cutter = &csv.Cutter{Syntax: r.header.Syntax}
	}
}

// next returns at most limit records.
func (r *reader) next(limit int) (chunk, error) {
	data, lines, last, err := r.cut(limit)
	if err == nil && r.header != nil && !r.isSurveyed {
		// Only now is there a whole record to look at.
		if err = r.survey(); err == nil {
			r.resetCutter()
			data, lines, last, err = r.cut(limit)
		}
	}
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
	} else if r.isDocument {
		err.Hint = "if one object holds an array of all the records, take that out, as with jq -c '.data[]'"
	}
	return r.locate(err, r.line)
}

func (r *reader) locate(cause error, line int64) *diag.Error {
	located := diag.From(cause)
	located.Message = fmt.Sprintf("%s, %s %d: %s", r.name, r.unit(), line, located.Message)
	return located
}
