package pgvalue

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
)

const maxRowBytes = 64 << 20

// copyReader is one COPY FROM.
type copyReader struct {
	*CopyFormat
	from   *bufio.Reader
	fields []column.Field
	rows   *convert.Builder
	cell   []byte
	// lineEnd is the last byte of each line so far, or 0 before the first.
	lineEnd byte
}

// Decode reads all rows. After each it asks hasRoom whether to go on.
func (f *CopyFormat) Decode(from *bufio.Reader, fields []column.Field, rows *convert.Builder, hasRoom func() error) (err error) {
	r := &copyReader{CopyFormat: f, from: from, fields: fields, rows: rows}
	readRow := r.readTextRow
	if f.IsBinary(0) {
		readRow, err = r.readBinaryRow, r.readBinaryHeader()
	} else if f.hasHeader {
		err = r.readLine()
	}
	for err == nil {
		if err = readRow(); err == nil {
			err = cmp.Or(rows.EndRow(), hasRoom())
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return rows.Errorf("the data ends in the middle of it")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	if rest, err := io.Copy(io.Discard, from); err != nil || rest == 0 {
		return err
	}
	return rows.Errorf("it follows the mark that ends the data")
}

// readLine reads a record without its end. It may have line breaks between quotes in CSV, and else after a backslash.
func (r *copyReader) readLine() error {
	r.line = r.line[:0]
	isCSV, inQuotes, isEscaped := r.name == "csv", false, false
	for len(r.line) <= maxRowBytes {
		b, err := r.from.ReadByte()
		if err != nil {
			if !errors.Is(err, io.EOF) || len(r.line) == 0 {
				return err
			} else if inQuotes {
				return r.rows.Errorf("a quote is never closed")
			}
			return nil
		}
		switch {
		case isEscaped:
			isEscaped = false
		case b == '\\' && !isCSV:
			isEscaped = true
		case b == '"' && isCSV:
			inQuotes = !inQuotes
		case (b == '\n' || b == '\r') && !inQuotes:
			return r.endLine(b)
		}
		r.line = append(r.line, b)
	}
	return r.rows.Errorf("it is longer than %d MiB", maxRowBytes>>20)
}

// endLine reads the rest of a line break. Lone carriage returns among line feeds are more likely data than ends, and are refused.
func (r *copyReader) endLine(end byte) error {
	if end == '\r' {
		if next, err := r.from.Peek(1); err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if err == nil && next[0] == '\n' {
			end, _ = r.from.ReadByte() // it is in the buffer
		}
	}
	if r.lineEnd = cmp.Or(r.lineEnd, end); r.lineEnd != end {
		return r.rows.Errorf("it ends differently from the first line").Hintf(`write a line break in a value as \r or \n, or in CSV between quotes`)
	}
	return nil
}

func (r *copyReader) readTextRow() error {
	if err := r.readLine(); err != nil {
		return err
	}
	if string(r.line) == endMarker {
		return io.EOF
	}
	readCell := r.readEscaped
	if r.name == "csv" {
		readCell = r.readQuoted
	}
	for i, rest := 0, r.line; ; i++ {
		r.cell = r.cell[:0]
		length := readCell(rest)
		if err := r.add(i, r.cell, string(rest[:length]) == r.null); err != nil || length == len(rest) {
			return err
		}
		rest = rest[length+1:]
	}
}

func (r *copyReader) add(i int, value []byte, isNull bool) error {
	if isNull || i >= len(r.fields) { // a value too many only has to be counted
		r.rows.AddNull()
		return nil
	}
	if t := r.fields[i].Type; r.IsBinary(i) || t.IsArray() || t == column.Bytes {
		text, err := r.values.Read(OID(t), value, r.IsBinary(i))
		if err != nil {
			return r.rows.Errorf("column %s: %v", r.fields[i].Name, err)
		}
		value = []byte(text)
	}
	r.rows.Add(value)
	return nil
}

// readQuoted reads the first value of CSV into cell, and returns how long its text is.
func (r *copyReader) readQuoted(text []byte) (at int) {
	for inQuotes := false; at < len(text) && (inQuotes || text[at] != r.delimiter); at++ {
		switch {
		case text[at] != '"':
			r.cell = append(r.cell, text[at])
		case inQuotes && at+1 < len(text) && text[at+1] == '"':
			r.cell, at = append(r.cell, '"'), at+1
		default:
			inQuotes = !inQuotes
		}
	}
	return at
}

// readEscaped is readQuoted for the text format.
func (r *copyReader) readEscaped(text []byte) (at int) {
	for at < len(text) && text[at] != r.delimiter {
		b, length := text[at], 0
		if at++; b == '\\' && at < len(text) {
			b, length = unescape(text[at:])
		}
		r.cell, at = append(r.cell, b), at+length
	}
	return at
}

// unescape reads what follows a backslash: a letter, up to three octal digits, x and up to two hexadecimal ones, or any byte.
func unescape(text []byte) (b byte, length int) {
	if i := strings.IndexByte(controlLetters, text[0]); i >= 0 {
		return controls[i], 1
	}
	start, base := 0, 8
	if text[0] == 'x' {
		start, base = 1, 16
	}
	for end := min(3, len(text)); end > start; end-- {
		if n, err := strconv.ParseUint(string(text[start:end]), base, 16); err == nil {
			return byte(n), end
		}
	}
	return text[0], 1
}

func (r *copyReader) readBinaryHeader() error {
	header := make([]byte, len(binaryMagic)+8)
	if _, err := io.ReadFull(r.from, header); err != nil {
		return whole(err)
	}
	if !bytes.HasPrefix(header, []byte(binaryMagic)) {
		return r.rows.Errorf("the data is not in the binary format of COPY")
	}
	if criticalFlags := binary.BigEndian.Uint16(header[len(binaryMagic):]); criticalFlags != 0 {
		return r.rows.Errorf("the header has a flag that is not supported").Hintf("write the data without OIDs, or as text")
	}
	_, err := r.from.Discard(int(binary.BigEndian.Uint32(header[len(binaryMagic)+4:])))
	return whole(err)
}

// whole turns the end of the data into an error.
func whole(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *copyReader) readBinaryRow() error {
	var count int16
	if err := binary.Read(r.from, binary.BigEndian, &count); err != nil {
		return err
	} else if count == -1 {
		return io.EOF
	} else if count < 0 {
		return r.rows.Errorf("it has %d values", count)
	}
	for i, total := 0, 0; i < int(count); i++ {
		var size int32
		if err := binary.Read(r.from, binary.BigEndian, &size); err != nil {
			return whole(err)
		} else if size < -1 {
			return r.rows.Errorf("a value has the length %d", size)
		}
		if total += max(int(size), 0); total > maxRowBytes {
			return r.rows.Errorf("it is longer than %d MiB", maxRowBytes>>20)
		}
		r.cell = column.Resize(append(r.cell[:0], 0), max(int(size), 0)) // an empty value must not be nil
		if _, err := io.ReadFull(r.from, r.cell); err != nil {
			return whole(err)
		}
		if err := r.add(i, r.cell, size < 0); err != nil {
			return err
		}
	}
	return nil
}
