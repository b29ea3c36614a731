package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/text/transform"
)

// OpensDocument reports whether JSON starts with an array of objects, or with a brace on a line of its own.
func OpensDocument(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(head, whiteSpace), []byte{'\n'})
	return isArray(head) || string(bytes.TrimSpace(first)) == "{"
}

// IsDocument reports whether JSON that starts with head is an array of objects, or has objects that are not one to a line.
func IsDocument(head []byte) bool {
	head = bytes.TrimLeft(head, whiteSpace)
	first, later, _ := bytes.Cut(head, []byte{'\n'})
	if first = bytes.TrimSpace(first); OpensDocument(head) {
		return true
	}
	var object json.RawMessage
	err := json.NewDecoder(bytes.NewReader(head)).Decode(&object)
	if !bytes.HasPrefix(head, []byte{'{'}) || err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF) && bytes.HasPrefix(bytes.TrimSpace(later), []byte{'"'})
	}
	after := bytes.TrimLeft(head[len(object):], " \t")
	return len(object) > len(first) || len(after) > 0 && (after[0] == ',' || after[0] == '{')
}

// AsLines rewrites such JSON so that each record is a line. It checks nothing: what is not an object is a line too.
func AsLines(r io.Reader) io.Reader { return transform.NewReader(r, &splitter{atLineStart: true}) }

var errUnclosedArray = errors.New("it ends inside its JSON array, so records may be missing")

// splitter finds the ends of records. It never cuts a well-formed one. After a broken one it goes on at
// the next line that starts an object and is indented no more than that record was.
type splitter struct {
	transform.NopResetter
	inArray bool

	// atLineStart holds until a line's first token, whose indent is then known.
	atLineStart bool
	indent      int

	inRecord bool
	// isObject says that the record began with a brace, and recordIndent is -1 unless that began a line.
	isObject          bool
	recordIndent      int
	depth             int
	open              []byte // the first brackets that are open
	inString, escaped bool
	last              byte // of the last token
}

func (s *splitter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const mostForOneByte = 3
	out := dst[:0]
	for ; read < len(src) && len(out)+mostForOneByte <= len(dst); read++ {
		switch c := src[read]; {
		case c == '\n' || !s.inString && (c == ' ' || c == '\t' || c == '\r'):
			out = s.space(out, c)
		case s.inString:
			s.inString, s.escaped = s.escaped || c != '"', !s.escaped && c == '\\'
			out = append(out, c)
		default:
			out = s.token(out, c)
			s.atLineStart = false
		}
	}
	if read < len(src) {
		err = transform.ErrShortDst
	} else if atEOF && s.inArray && !s.inRecord {
		err = errUnclosedArray
	}
	return len(out), read, err
}

// space keeps one space of each run, so that two numbers do not become one.
func (s *splitter) space(out []byte, c byte) []byte {
	wasInString := s.inString
	if c == '\n' {
		s.atLineStart, s.indent, s.inString, s.escaped = true, 0, false, false
	} else if s.atLineStart {
		s.indent++
		return out
	}
	switch {
	case wasInString:
		return append(out, '\r') // which no string may hold
	case s.inRecord:
		return append(out, ' ')
	}
	return out
}

func (s *splitter) token(out []byte, c byte) []byte {
	if s.inRecord && s.endsBefore(c) {
		out, s.inRecord = append(out, '\n'), false
	}
	if !s.inRecord {
		if c == ',' || c == '[' && !s.inArray || c == ']' && s.inArray {
			s.inArray = s.inArray != (c != ',')
			return out
		}
		s.begin(c)
	}
	switch out, s.last = append(out, c), c; c {
	case '"':
		s.inString = true
	case '{', '[':
		if s.depth++; s.depth <= maxDepth+1 {
			s.open = append(s.open, c)
		}
	case '}', ']':
		if s.close(c); s.depth == 0 && s.isObject {
			out, s.inRecord = append(out, '\n'), false
		}
	}
	return out
}

// begin starts a record. What is no object may be the rest of the last one, and so keeps its indent.
func (s *splitter) begin(c byte) {
	s.inRecord, s.isObject, s.depth, s.open = true, c == '{', 0, s.open[:0]
	if s.isObject && s.atLineStart {
		s.recordIndent = s.indent
	} else if s.isObject {
		s.recordIndent = -1
	}
}

// endsBefore reports whether c starts the next record or ends the array, although this record has not closed.
func (s *splitter) endsBefore(c byte) bool {
	isOutdented := s.atLineStart && s.indent <= max(s.recordIndent, 0)
	if !s.isObject && s.depth == 0 {
		return c == '{' && (isOutdented || s.recordIndent < 0 && s.last == ',') || c == ']' && s.inArray && (isOutdented || s.recordIndent <= 0)
	}
	inArray := s.depth > len(s.open) || s.open[len(s.open)-1] == '['
	expectsValue := s.last == ':' || s.last == '[' || s.last == ',' && inArray
	return isOutdented && (c == '{' && !expectsValue || c == ']' && s.inArray && !inArray)
}

// close ends the innermost bracket of its kind, and with it any that was left open inside.
func (s *splitter) close(c byte) {
	const toOpening = '}' - '{'
	if s.depth > len(s.open) {
		s.depth--
	} else if i := bytes.LastIndexByte(s.open, c-toOpening); i >= 0 {
		s.open, s.depth = s.open[:i], i
	}
}
