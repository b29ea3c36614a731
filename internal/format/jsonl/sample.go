package jsonl

import (
	"bytes"

	"stsql/internal/column"
	"stsql/internal/format/record"
)

// Observe shows sample the lines of data, which is as for Decode.
func Observe(sample *record.Sample, data []byte, line int64) {
	s := scanner{data: data}
	for i := 0; i < len(data); line++ {
		if next := s.blankLine(i); next != failed {
			i = next
		} else if next = s.line(i); next != failed {
			observeMembers(sample, &s)
			i = next
		} else {
			var err error
			i, err = s.malformed(i)
			sample.Reject(line, err)
		}
	}
}

func observeMembers(sample *record.Sample, s *scanner) {
	text := func(v value) []byte {
		if v.kind == escapedString {
			return appendUnescaped(nil, s.data[v.Start:v.End])
		}
		return s.data[v.Start:v.End]
	}
	for k, v := range s.values {
		t := column.Varchar
		switch {
		case v.kind == null:
			t = column.Null
		case v.kind == bare:
			t = sample.TextType(text(v))
		case v.isString():
			t = sample.StringType(text(v))
		}
		sample.Observe(text(s.keys[k]), t)
	}
	sample.Records++
}

const whiteSpace = " \t\r\n"

// Sniff reports whether the start of an input looks like JSON Lines: its first line starts an
// object, or most of its lines do.
func Sniff(head []byte) bool {
	lines, objects := 0, 0
	for line := range bytes.Lines(head) {
		if line = bytes.TrimLeft(line, whiteSpace); len(line) == 0 {
			continue
		}
		if lines++; line[0] == '{' {
			if objects++; lines == 1 {
				return true
			}
		}
	}
	return objects > 0 && 2*objects >= lines
}

// IsArray reports whether an input starts like one JSON array of objects.
func IsArray(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(head, whiteSpace), []byte{'['})
	rest = bytes.TrimLeft(rest, whiteSpace)
	return ok && (len(rest) == 0 || rest[0] == '{' || rest[0] == ']')
}
