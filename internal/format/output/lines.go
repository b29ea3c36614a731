package output

import (
	"io"

	"stsql/internal/column"
)

const bufferBytes = 64 << 10

// lines buffers a format that has one record for each row. It passes on whole records only.
type lines struct {
	w         io.Writer
	header    []byte // nil once it is in the buffer
	buffer    []byte
	appendRow func(dst []byte, columns []*column.Vector, row int) []byte
}

func newLines(w io.Writer, records Records) *lines {
	return &lines{w: w, header: records.Header, appendRow: records.Append}
}

func (l *lines) Write(b *column.Batch) error {
	if b.Rows > 0 {
		l.start()
	}
	for row := range b.Rows {
		l.buffer = l.appendRow(l.buffer, b.Columns, row)
		if len(l.buffer) >= bufferBytes {
			if err := l.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lines) start() {
	l.buffer = append(l.buffer, l.header...)
	l.header = nil
}

func (l *lines) Flush() error {
	if len(l.buffer) == 0 {
		return nil
	}
	_, err := l.w.Write(l.buffer)
	l.buffer = l.buffer[:0]
	return err
}

func (l *lines) Close() error {
	l.start()
	return l.Flush()
}
