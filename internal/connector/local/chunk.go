package local

import (
	"slices"
	"sync"
	"sync/atomic"

	"stsql/internal/column"
	"stsql/internal/store"
)

// chunk is the rows of some frames, which a cursor and its blocks share.
type chunk struct {
	rows   *column.Batch
	start  int64
	marks  []mark // the writer's
	users  atomic.Int32
	pooled bool
}

var chunks = sync.Pool{New: func() any { return &chunk{rows: &column.Batch{}, pooled: true} }}

func (c *chunk) end() int64 { return c.start + int64(c.rows.Rows) }

func (c *chunk) share() *chunk {
	c.users.Add(1)
	return c
}

func (c *chunk) release() {
	if c != nil && c.users.Add(-1) == 0 && c.pooled {
		chunks.Put(c)
	}
}

// segmentReader reads a split's segments in order. It has no file open between calls.
type segmentReader struct {
	since int64 // rows that were stored earlier are skipped, up to the first that was not
	// The next frame is at offset in file, and starts with row.
	file        string
	offset, row int64
	scratch     *column.Batch
}

// read returns the frame that has row from and, if that is small, enough of the next to make about
// so many rows. They all have the same of the stream's columns.
func (r *segmentReader) read(s segment, from int64, rows int, columns []column.Field, trailer trailer) (*chunk, error) {
	if s.file == nil {
		return (&chunk{rows: s.rows}).share(), nil
	}
	if r.file != s.File {
		r.file, r.offset, r.row = s.File, 0, s.Start
	}
	c := chunks.Get().(*chunk).share()
	c.rows.Rows, c.marks = 0, c.marks[:0]
	fits := func(b *column.Batch) bool {
		n := trailer.width(b)
		return n >= 0 && n <= len(columns) && slices.Equal(b.Types(), trailer.after(columns[:n]))
	}
	bytes := 0
	for frame, err := range s.file.Frames(r.offset, s.Bytes) {
		if err != nil {
			return nil, err
		}
		if len(frame) < frameHeaderBytes {
			return nil, s.file.Damaged("a frame is too short")
		}
		header := parseFrameHeader(frame)
		if r.row+header.rows > from && header.stored >= r.since {
			into := r.batchFor(c)
			if err := decodeRows(s.file, frame[frameHeaderBytes:], into, func(b *column.Batch) bool { return int64(b.Rows) == header.rows && fits(b) }); err != nil {
				return nil, err
			}
			if into == c.rows {
				c.start, r.since = r.row, always
			} else if len(into.Columns) == len(c.rows.Columns) {
				c.rows.Append(into)
			} else {
				break
			}
			c.marks, bytes = append(c.marks, mark{r.row, header.watermark}), bytes+len(frame)
		}
		r.offset, r.row = r.offset+store.FrameBytes(frame), r.row+header.rows
		// The next frame is likely to be as large as this one.
		if c.rows.Rows > 0 && (c.rows.Rows+int(header.rows) > rows || bytes > frameBytes) {
			break
		}
	}
	if c.rows.Rows == 0 {
		return nil, s.file.Damaged("it lacks row %d", from+1)
	}
	return c, nil
}

// batchFor returns where to decode the next frame of c.
func (r *segmentReader) batchFor(c *chunk) *column.Batch {
	if c.rows.Rows == 0 {
		return c.rows
	}
	if r.scratch == nil {
		r.scratch = &column.Batch{}
	}
	return r.scratch
}
