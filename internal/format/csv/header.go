package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// maxFields is the most fields that the first record of an input may have.
const maxFields = 1 << 20

// Dialect is how one input is written. It is part of a stored format.
type Dialect struct {
	Syntax
	convert.Spelling
	// Skip is how many lines lie above the header, or above the first record if there is none.
	Skip     int  `json:"skip_lines,omitempty"`
	NoHeader bool `json:"no_header,omitempty"`
	// Trailing is how many empty fields each record has beyond those of the header.
	Trailing int `json:"trailing,omitempty"`
	// HeaderIsNoRow says that the header cannot be data, and so is left out if it comes again.
	HeaderIsNoRow bool `json:"header_is_no_row,omitempty"`
	// KeepsEmptyRows makes a record of only delimiters a row of NULLs.
	KeepsEmptyRows bool `json:"keeps_empty_rows,omitempty"`
	// Null, unless it is in quotes, stands for NULL as an empty field does.
	Null string `json:"null,omitempty"`
}

// Header says how the records of one input are laid out.
type Header struct {
	Dialect
	// Names has a different name for each field of a record.
	Names []string

	text string // of the header's record, if it is left out when it comes again
	// spare is how many of the last fields had no name.
	spare int
	// twins has, for the first field with a repeated name, the name that the second has got.
	twins map[int]string
}

// ReadHeader reads the first record of data, which it does not change. Under NoHeader the record only tells
// the number of fields. Fields with no name are called column1, column2 and so on, and a second id is id_2.
// The header has no names if data is blank.
func ReadHeader(data []byte, d Dialect) (Header, error) {
	h := Header{Dialect: d}
	s := scanner{Syntax: d.Syntax, data: record.Terminate(slices.Clip(data)), most: maxFields}
	if !s.next() || s.isEmpty() && (s.count == 1 || !d.KeepsEmptyRows) {
		return h, nil
	}
	if s.count > maxFields {
		return h, diag.Errorf("the first record has more than %d fields", maxFields)
	}
	if err := s.check(s.count); err != nil && !d.NoHeader {
		return h, err
	}
	written := make([]string, s.count+d.Trailing)
	for i := range written {
		if i < s.count && !d.NoHeader {
			written[i] = strings.Join(strings.Fields(strings.ToValidUTF8(string(s.fields[i].text(s.data)), "\uFFFD")), " ")
		}
		if h.spare++; written[i] != "" || d.NoHeader {
			h.spare = 0
		}
		if written[i] == "" {
			written[i] = "column" + strconv.Itoa(i+1)
		}
	}
	if d.HeaderIsNoRow {
		h.text = string(s.record())
	}
	h.name(written)
	return h, nil
}

func (h *Header) name(written []string) {
	h.Names, h.twins = record.UniqueNames(written), map[int]string{}
	first := map[string]int{}
	for i, name := range slices.Backward(written) {
		first[record.Fold(name)] = i
	}
	for i, name := range slices.Backward(h.Names) {
		if name != written[i] {
			h.twins[first[record.Fold(written[i])]] = name
		}
	}
}

// isAmong reports whether every field that has a name is one of the columns.
func (h *Header) isAmong(columns []column.Field) bool {
	names := h.Names[:len(h.Names)-h.spare]
	return newMatcher(column.Names(columns), nil).count(names) == len(names)
}

// isNoRow reports whether the last record is only spaces or delimiters, or the header again, as in files that were joined with cat.
func (h *Header) isNoRow(s *scanner) bool {
	switch c := s.data[s.start]; {
	case len(h.Names) == 1:
		return h.text != "" && string(s.record()) == h.text
	case c == h.Delimiter || c == ' ' || c == '\t':
		if s.isEmpty() {
			return s.count == 1 || !h.KeepsEmptyRows
		}
	case h.text == "" || c != h.text[0] && c != byteOrderMark[0]:
		return false
	}
	return h.text != "" && string(bytes.TrimPrefix(s.record(), []byte(byteOrderMark))) == h.text
}

// mayBeNoRow is a quicker isNoRow that errs towards yes. It takes a record of several fields, without its line feed.
func (h *Header) mayBeNoRow(text []byte) bool {
	if isBlank := func(c byte) bool { return c == h.Delimiter || c <= ' ' }; isBlank(text[0]) {
		if !slices.ContainsFunc(text, func(c byte) bool { return !isBlank(c) }) {
			return true
		}
	}
	return h.text != "" && (text[0] == byteOrderMark[0] || text[0] == h.text[0] && len(text) >= len(h.text) && string(text[:len(h.text)]) == h.text)
}

const byteOrderMark = "\uFEFF"
