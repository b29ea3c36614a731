package jsonl

import (
	"bytes"

	"github.com/tidwall/gjson"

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
	members := make([]member, 0, len(s.values))
	for k, v := range s.values {
		if key := s.keys[k]; key.Start < key.End { // no column can be named ""
			start, end := v.bounds()
			name := appendUnescaped(nil, s.data[key.Start:key.End])
			members = append(members, member{string(name), sample.Column(name), gjson.ParseBytes(s.data[start:end])})
		}
	}
	observeAll(members)
	sample.Records++
}

// member is a key of an object, its value, and the guess that it is for, if any.
type member struct {
	key   string
	guess *record.Guess
	value gjson.Result
}

// observeAll shows the members that a decoder would take: one that is spelled like its column wins over others.
func observeAll(members []member) {
	var keys map[string]bool // made only when a key differs from its column's name, which is rare
	for _, m := range members {
		if m.guess != nil && m.key != m.guess.Name() {
			if keys == nil {
				keys = map[string]bool{}
				for _, other := range members {
					keys[other.key] = true
				}
			}
			if keys[m.guess.Name()] {
				m.guess.Shadows(m.key)
				continue
			}
		}
		observe(m.guess, m.value)
	}
}

func observe(g *record.Guess, v gjson.Result) {
	switch {
	case g == nil || v.Type == gjson.Null:
	case v.Type == gjson.String:
		g.String([]byte(v.Str))
	case v.IsObject():
		g.Object()
		var members []member
		v.ForEach(func(key, value gjson.Result) bool {
			field := g.Field([]byte(key.Str))
			members = append(members, member{key.Str, field, value})
			return field != nil
		})
		observeAll(members)
	case v.IsArray():
		elements := g.Array()
		v.ForEach(func(_, element gjson.Result) bool {
			observe(elements, element)
			return elements != nil
		})
	default:
		g.Text([]byte(v.Raw))
	}
}

const whiteSpace = " \t\r\n"

// Sniff reports whether the start of an input looks like JSON: it starts an object or an array of them,
// or most of its lines start an object.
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
	return objects > 0 && 2*objects >= lines || isArray(head)
}

// isArray reports whether an input starts like one JSON array of objects.
func isArray(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(head, whiteSpace), []byte{'['})
	rest = bytes.TrimLeft(rest, whiteSpace)
	return ok && (len(rest) == 0 || rest[0] == '{' || rest[0] == ']')
}
