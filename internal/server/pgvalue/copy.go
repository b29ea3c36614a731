package pgvalue

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// binaryMagic starts the binary format. Flags and the length of an extension follow it.
const binaryMagic = "PGCOPY\n\xff\r\n\x00"

// CopyFormat is the text, CSV or binary format of one COPY.
type CopyFormat struct {
	name      string
	delimiter byte
	null      string
	hasHeader bool

	// unsent is the binary header, until it goes with the first row or the trailer. Clients take each message for a row.
	unsent []byte
	line   []byte
	values Reader
}

// NewCopyFormat reads the options of a COPY.
func NewCopyFormat(options []ast.Option) (*CopyFormat, error) {
	f := &CopyFormat{name: "text", delimiter: '\t', null: `\N`}
	for _, option := range options {
		if option.Name.Text == "format" {
			if f.name = strings.ToLower(option.Value); f.name == "csv" {
				f.delimiter, f.null = ',', ""
			}
		}
	}
	for _, option := range options {
		switch name, value := option.Name.Text, strings.ToLower(option.Value); {
		case name == "format" && (value == "text" || value == "csv" || value == "binary"):
		case name == "encoding" && (value == "utf8" || value == "utf-8"):
		case f.name == "binary":
			return nil, diag.At(option.Name.Pos, "the binary format takes no option %s", name).OfKind(diag.Syntax)
		case name == "header" && slices.Contains([]string{"true", "on", "1", "false", "off", "0"}, value):
			f.hasHeader = value == "true" || value == "on" || value == "1"
		case name == "delimiter" && len(value) == 1 && !strings.ContainsAny(value, "\r\n\"\\"):
			f.delimiter = option.Value[0]
		case name == "null":
			f.null = option.Value
		default:
			return nil, diag.At(option.Name.Pos, "COPY does not support %s = %s", name, diag.Quote(option.Value)).
				Hintf("its options are FORMAT (text, csv or binary), HEADER, DELIMITER and NULL").OfKind(diag.Unsupported)
		}
	}
	return f, f.checkMarks()
}

// checkMarks refuses a delimiter or a NULL with which rows would not read back as they were written.
func (f *CopyFormat) checkMarks() error {
	const afterBackslash = "abcdefghijklmnopqrstuvwxyz0123456789."
	delimiter := string([]byte{f.delimiter})
	switch {
	case f.name == "text" && strings.Contains(afterBackslash, delimiter):
		return diag.Errorf("the text format cannot escape the delimiter %s", diag.Quote(delimiter)).
			Hintf("choose another, or use FORMAT csv").OfKind(diag.BadSetting)
	case strings.Contains(f.null, delimiter) || strings.ContainsAny(f.null, "\r\n") || f.name == "csv" && strings.Contains(f.null, `"`):
		return diag.Errorf("the text for NULL, %s, has the delimiter, a line break or a quote", diag.Quote(f.null)).
			Hintf("choose another NULL or DELIMITER").OfKind(diag.BadSetting)
	}
	return nil
}

// IsBinary reports whether the values of a column are. All columns are alike.
func (f *CopyFormat) IsBinary(int) bool { return f.name == "binary" }

// Start returns the line of names that comes before the first row, if there is one.
func (f *CopyFormat) Start(fields []column.Field) []byte {
	if f.IsBinary(0) {
		f.unsent = appendInt32(appendInt32([]byte(binaryMagic), 0), 0)
	}
	if !f.hasHeader {
		return nil
	}
	names := make([][]byte, len(fields))
	for i, field := range fields {
		names[i] = []byte(field.Name)
	}
	return f.Encode(names)
}

// End returns what comes after the last row.
func (f *CopyFormat) End() []byte {
	if f.IsBinary(0) {
		return append(f.unsent, 0xff, 0xff)
	}
	return nil
}

// Encode returns a row of values, of which nil is NULL. It is valid until the next call.
func (f *CopyFormat) Encode(values [][]byte) []byte {
	if f.line, f.unsent = append(f.line[:0], f.unsent...), nil; f.IsBinary(0) {
		f.line = binary.BigEndian.AppendUint16(f.line, uint16(len(values)))
		for _, value := range values {
			f.line = appendSized(f.line, value)
		}
		return f.line
	}
	for i, value := range values {
		if i > 0 {
			f.line = append(f.line, f.delimiter)
		}
		switch {
		case value == nil:
			f.line = append(f.line, f.null...)
		case f.name == "text":
			f.appendEscaped(value)
		case string(value) == f.null || string(value) == endMarker || bytes.ContainsAny(value, "\"\r\n") || bytes.IndexByte(value, f.delimiter) >= 0:
			f.line = append(append(append(f.line, '"'), bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))...), '"')
		default:
			f.line = append(f.line, value...)
		}
	}
	f.line = append(f.line, '\n')
	return f.line
}

// In the text format, each of the controls is written as a backslash and its letter.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
	endMarker      = `\.`
)

func (f *CopyFormat) appendEscaped(value []byte) {
	for _, b := range value {
		if i := strings.IndexByte(controls, b); i >= 0 {
			f.line = append(f.line, '\\', controlLetters[i])
		} else if b == '\\' || b == f.delimiter {
			f.line = append(f.line, '\\', b)
		} else {
			f.line = append(f.line, b)
		}
	}
}
