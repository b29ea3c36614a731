package jsonl

import (
	"bytes"
	"math/bits"

	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/simd"
)

// kind is what a decoder has to know of a value besides its place.
type kind uint8

const (
	bare kind = iota // a number, true or false
	null
	plainString
	escapedString
	nested
)

// value is a JSON value in a block. The span of a string leaves out its quotes.
type value struct {
	convert.Span
	kind kind
}

func newValue(start, end int, k kind) value {
	return value{convert.Span{Start: int32(start), End: int32(end)}, k}
}

func (v value) isString() bool { return v.kind == plainString || v.kind == escapedString }

// bounds returns where the JSON text of v lies, quotes and all.
func (v value) bounds() (start, end int) {
	if v.isString() {
		return int(v.Start) - 1, int(v.End) + 1
	}
	return int(v.Start), int(v.End)
}

const (
	// failed is returned in place of a position.
	failed   = -1
	maxDepth = 1000
)

// scanner checks JSON and finds its values. Its methods take the position at which something
// starts and return the one after it, or failed. None passes a line feed, and data ends with one.
type scanner struct {
	data     []byte
	textEnds simd.TextEnds
	// The members of the last line.
	keys, values []value

	problem   string
	problemAt int
}

func (s *scanner) fail(i int, problem string) int {
	s.problem, s.problemAt = problem, i
	return failed
}

// malformed describes the last failure, in the line at start, and returns the start of the next.
func (s *scanner) malformed(start int) (next int, err *diag.Error) {
	end := start + bytes.IndexByte(s.data[start:], '\n')
	line := bytes.TrimSuffix(s.data[start:end], []byte{'\r'})
	err = diag.Errorf("malformed JSON at byte %d: %s: %s", s.problemAt-start+1, s.problem, diag.Quote(line))
	if string(bytes.TrimSpace(line)) == "{" {
		err.Hint = "if objects span lines, set the option multiline = true"
	}
	return end + 1, err
}

// blankLine passes a line of white space. It returns failed, with no problem, for any other.
func (s *scanner) blankLine(i int) int {
	if i = s.space(i); s.data[i] == '\n' {
		return i + 1
	}
	return failed
}

// line reads a line that holds one object, and keeps its members.
func (s *scanner) line(i int) int {
	s.keys, s.values = s.keys[:0], s.values[:0]
	if i = s.space(i); s.data[i] != '{' {
		return s.fail(i, "expected an object")
	}
	if i = s.object(i, 0); i == failed {
		return failed
	}
	if i = s.space(i); s.data[i] != '\n' {
		return s.fail(i, "expected the end of the line")
	}
	return i + 1
}

func (s *scanner) space(i int) int {
	for c := s.data[i]; c <= ' ' && (c == ' ' || c == '\t' || c == '\r'); c = s.data[i] {
		i++
	}
	return i
}

// likelySpace is space for the places where writers put some. It passes a few spaces with no branch on their number.
func (s *scanner) likelySpace(i int) int {
	if i+simd.WordSize < len(s.data) {
		i += bits.TrailingZeros64(uint64(simd.Load(s.data, i)^simd.Repeat(' '))) / 8
	}
	return s.space(i)
}

func (s *scanner) object(i, depth int) int {
	if i = s.likelySpace(i + 1); s.data[i] == '}' {
		return i + 1
	}
	for {
		var key, member value
		if s.data[i] != '"' {
			return s.fail(i, "expected a name in double quotes")
		}
		if i = s.string(i, &key); i == failed {
			return failed
		}
		if i = s.space(i); s.data[i] != ':' {
			return s.fail(i, "expected a colon")
		}
		if i = s.value(s.likelySpace(i+1), depth, &member); i == failed {
			return failed
		}
		if depth == 0 {
			s.keys, s.values = append(s.keys, key), append(s.values, member)
		}
		switch i = s.space(i); s.data[i] {
		case '}':
			return i + 1
		case ',':
			i = s.likelySpace(i + 1)
		default:
			return s.fail(i, "expected a comma or a closing brace")
		}
	}
}

func (s *scanner) array(i, depth int) int {
	if i = s.space(i + 1); s.data[i] == ']' {
		return i + 1
	}
	for {
		var element value
		if i = s.value(i, depth, &element); i == failed {
			return failed
		}
		switch i = s.space(i); s.data[i] {
		case ']':
			return i + 1
		case ',':
			i = s.likelySpace(i + 1)
		default:
			return s.fail(i, "expected a comma or a closing bracket")
		}
	}
}

// value reads any value into v. Depth counts the arrays and objects around it, but for the line's.
func (s *scanner) value(i, depth int, v *value) int {
	end, k := failed, bare
	switch c := s.data[i]; {
	case c == '"':
		return s.string(i, v)
	case c == 'N' && depth == 0: // Python writes these three
		end = s.word(i, "NaN")
	case c == 'I' && depth == 0:
		end = s.word(i, "Infinity")
	case c == '-' && s.data[i+1] == 'I' && depth == 0:
		end = s.word(i, "-Infinity")
	case c == '-' || isDigit(c):
		end = s.number(i)
	case c == 't':
		end = s.word(i, "true")
	case c == 'f':
		end = s.word(i, "false")
	case c == 'n':
		end, k = s.word(i, "null"), null
	case c != '{' && c != '[':
		s.fail(i, "expected a value")
	case depth == maxDepth:
		s.fail(i, "values are nested too deeply")
	case c == '{':
		end, k = s.object(i, depth+1), nested
	default:
		end, k = s.array(i, depth+1), nested
	}
	*v = newValue(i, end, k)
	return end
}

func (s *scanner) word(i int, word string) int {
	if end := i + len(word); end <= len(s.data) && string(s.data[i:end]) == word {
		return end
	}
	return s.fail(i, "expected a value")
}

func (s *scanner) number(i int) int {
	if s.data[i] == '-' {
		i++
	}
	if s.data[i] == '0' {
		if i++; isDigit(s.data[i]) {
			return s.fail(i-1, "a number cannot have a leading zero")
		}
	} else if i = s.digits(i); i == failed {
		return failed
	}
	if s.data[i] == '.' {
		if i = s.digits(i + 1); i == failed {
			return failed
		}
	}
	if s.data[i] != 'e' && s.data[i] != 'E' {
		return i
	}
	if i++; s.data[i] == '+' || s.data[i] == '-' {
		i++
	}
	return s.digits(i)
}

func (s *scanner) digits(i int) int {
	if !isDigit(s.data[i]) {
		return s.fail(i, "expected a digit")
	}
	return skipDigits(s.data, i)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func skipDigits(data []byte, i int) int {
	for isDigit(data[i]) {
		i++
	}
	return i
}

func (s *scanner) string(quote int, v *value) int {
	k := plainString
	for i := quote + 1; ; {
		switch i = s.textEnds.Next(s.data, i); s.data[i] {
		case '"':
			*v = newValue(quote+1, i, k)
			return i + 1
		case '\\':
			size := escapeSize(s.data[i:])
			if size == 0 {
				return s.fail(i, "invalid escape in a string")
			}
			i, k = i+size, escapedString
		default:
			if s.blankLine(i) != failed {
				return s.fail(i, "the line ends inside a string")
			}
			return s.fail(i, "a control character in a string has to be escaped")
		}
	}
}
