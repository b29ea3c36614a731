package csv

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/simd"
)

// Syntax is how records are taken apart. It is part of a stored format.
type Syntax struct {
	Delimiter byte `json:"delimiter,omitempty"`
	// Padded says that spaces around a field are not part of it.
	Padded bool `json:"padded,omitempty"`
	// Unquoted makes a quote an ordinary character.
	Unquoted bool `json:"unquoted,omitempty"`
}

// ParseDelimiter reads the option delimiter.
func ParseDelimiter(value string) (byte, error) {
	if value == `\t` || strings.EqualFold(value, "tab") {
		return '\t', nil
	}
	if len(value) != 1 || value[0] >= utf8.RuneSelf || strings.ContainsAny(value, "\"\r\n\x00") {
		return 0, diag.Errorf("cannot use %s as a delimiter", diag.Quote(value)).
			Hintf(`a delimiter is one ASCII character other than a quote or a line end, or '\t' for a tab`)
	}
	return value[0], nil
}

// field is one value of a record. The span of a quoted field leaves out the outer quotes.
type field struct {
	convert.Span
	quoted  bool
	escaped bool // it has doubled quotes
}

// appendValue appends the value of f, which lies in data, with its quotes undoubled.
func (f *field) appendValue(dst, data []byte) []byte {
	for i := f.Start; i < f.End; i++ {
		if dst = append(dst, data[i]); f.escaped && data[i] == '"' {
			i++
		}
	}
	return dst
}

// text returns the value of f, which lies in data.
func (f *field) text(data []byte) []byte {
	if f.escaped {
		return f.appendValue(nil, data)
	}
	return data[f.Start:f.End]
}

// scanner takes records apart. Its data is empty or ends with a line feed.
type scanner struct {
	Syntax
	data []byte
	// most is how many fields of a record are kept, so that a malformed one takes little memory.
	most int
	// keepsBlank makes a blank line a record, as it is in a file of one column: that is how NULL is written.
	keepsBlank bool

	position int
	nextLine int64

	// The last record.
	start   int
	line    int64
	fields  []field
	count   int
	problem string
}

// next reads the next record, passing blank lines, and reports whether there was one.
func (s *scanner) next() bool {
	data, i := s.data, s.position
	for ; i < len(data) && !s.keepsBlank && isLineEnd(data, i); i++ {
		if data[i] == '\n' {
			s.nextLine++
		}
	}
	if i == len(data) {
		return false
	}
	s.start, s.line, s.problem = i, s.nextLine, ""
	fields, count := s.fields[:0], 0
	for more := true; more; i++ {
		var f field
		if data[i] == '"' && !s.Unquoted {
			f, i = s.quoted(i)
		} else if s.Padded {
			f, i = s.padded(i)
		} else {
			f.Start = int32(i)
			i = fieldEnd(data, i, s.Delimiter)
			if f.End = int32(i); data[i] == '\n' && f.End > f.Start && data[i-1] == '\r' {
				f.End--
			}
		}
		if count++; count <= s.most {
			fields = append(fields, f)
		}
		more = data[i] != '\n'
	}
	s.fields, s.count, s.position = fields, count, i
	s.nextLine++
	return true
}

// padded reads a field that may have spaces around it.
func (s *scanner) padded(i int) (f field, end int) {
	if i = s.skipPadding(i); s.data[i] == '"' && !s.Unquoted {
		return s.quoted(i)
	}
	end = fieldEnd(s.data, i, s.Delimiter)
	f.Start, f.End = int32(i), int32(i+len(bytes.TrimRight(s.data[i:end], " \r")))
	return f, end
}

func (s *scanner) skipPadding(i int) int {
	for s.data[i] == ' ' && s.Delimiter != ' ' {
		i++
	}
	return i
}

// isEmpty reports whether the last record has only delimiters and spaces.
func (s *scanner) isEmpty() bool {
	for _, c := range s.data[s.start:s.position] {
		if c != s.Delimiter && c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return false
		}
	}
	return true
}

// record returns the text of the last record, without its line end.
func (s *scanner) record() []byte { return bytes.TrimRight(s.data[s.start:s.position], "\r\n") }

func isLineEnd(data []byte, i int) bool {
	return data[i] == '\n' || data[i] == '\r' && data[i+1] == '\n'
}

// quoted reads a quoted field and returns the position of the delimiter or line feed after it.
func (s *scanner) quoted(quote int) (f field, end int) {
	data := s.data
	f.Start, f.quoted = int32(quote+1), true
	for i := quote + 1; ; i++ {
		i = fieldEnd(data, i, '"')
		switch {
		case i == len(data)-1:
			s.problem, f.End = "a quote is never closed", f.Start
			return f, i
		case data[i] == '\n':
			s.nextLine++
		case data[i+1] == '"':
			f.escaped = true
			i++
		default:
			f.End = int32(i)
			if i = s.skipPadding(i + 1); data[i] == s.Delimiter {
				return f, i
			}
			if !isLineEnd(data, i) {
				s.problem = "there is text after a closing quote"
			}
			return f, fieldEnd(data, i, s.Delimiter)
		}
	}
}

// fieldEnd returns the position of the next stop or line feed, searching a word at a time.
func fieldEnd(data []byte, i int, stop byte) int {
	for stops := simd.Repeat(stop); i+simd.WordSize <= len(data); i += simd.WordSize {
		w := simd.Load(data, i)
		if marks := w.Equal(stops) | w.Equal(simd.Repeat('\n')); marks != 0 {
			return i + marks.First()
		}
	}
	for data[i] != stop && data[i] != '\n' {
		i++
	}
	return i
}

// check returns what is wrong with the last record, which should have width fields.
func (s *scanner) check(width int) error {
	if s.problem == "" && s.count == width {
		return nil
	}
	text := diag.Quote(s.record())
	if s.problem != "" {
		return diag.Errorf("malformed CSV: %s: %s", s.problem, text).Hintf("a quote inside a quoted field is written twice; if quotes are just text, set the option quoted = false")
	}
	return diag.Errorf("malformed CSV: expected %s but found %d: %s", diag.Count(width, "field"), s.count, text)
}
