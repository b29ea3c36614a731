package jsonl

import (
	"bytes"

	"stsql/internal/format/record"
)

// shape is a well-formed line with its values taken out. A line that has the same bytes around
// any values is well formed too and has the same keys, so none of them has to be read or looked up.
type shape struct {
	// gaps has the bytes before each value, such as `,"city":`, and then those up to the next line.
	gaps []gap
	text []byte // the memory of the gaps
	// members has, for each wanted column, the index of its value or absent.
	members []int
}

const absent = -1

// gap is bytes that a line is expected to have. The first of them are also kept as two words.
type gap struct {
	words, masks [2]record.Word
	text         []byte
}

const shortGap = 2 * record.WordSize

func newGap(text []byte) gap {
	var head [shortGap]byte
	n := copy(head[:], text)
	mask := func(size int) record.Word { return 1<<(8*max(size, 0)) - 1 }
	return gap{
		words: [2]record.Word{record.Load(head[:], 0), record.Load(head[:], record.WordSize)},
		masks: [2]record.Word{mask(n), mask(n - record.WordSize)},
		text:  text,
	}
}

// startsWords reports whether the first shortGap bytes of text agree with g.
func (g *gap) startsWords(text *[shortGap]byte) bool {
	return record.Load(text[:], 0)&g.masks[0] == g.words[0] && record.Load(text[:], record.WordSize)&g.masks[1] == g.words[1]
}

// learn takes the gaps of the line from start up to end, which s has just read.
func (p *shape) learn(s *scanner, start, end int) {
	p.gaps, p.text = p.gaps[:0], p.text[:0]
	add := func(text []byte) {
		p.text = append(p.text, text...)
		p.gaps = append(p.gaps, newGap(p.text[len(p.text)-len(text):]))
	}
	for _, v := range s.values {
		valueStart, valueEnd := v.bounds()
		add(s.data[start:valueStart])
		start = valueEnd
	}
	add(s.data[start:end])
}

// match reads the line at i if it has this shape. It leaves the values in s and returns the start
// of the next line, or failed.
func (p *shape) match(s *scanner, i int) int {
	// The scanner has had room for these values since the shape was learned.
	data, values := s.data, s.values[:max(len(p.gaps)-1, 0)]
	s.values = values
	for k := range p.gaps {
		g := &p.gaps[k]
		if len(g.text) <= shortGap && i+shortGap <= len(data) {
			if !g.startsWords((*[shortGap]byte)(data[i : i+shortGap])) {
				return failed
			}
		} else if !bytes.HasPrefix(data[i:], g.text) {
			return failed
		}
		if i += len(g.text); k >= len(values) {
			return i
		}
		// The commonest values are taken here, without a call. All else is left to the scanner.
		if c := data[i]; c == '"' {
			if end := skipText(data, i+1); data[end] == '"' {
				values[k], i = newValue(i+1, end, plainString), end+1
				continue
			}
		} else if '1' <= c && c <= '9' {
			if end := skipPlainNumber(data, i); data[end]|0x20 != 'e' {
				values[k], i = newValue(i, end, bare), end
				continue
			}
		}
		if i = s.value(i, 0, &values[k]); i == failed {
			return failed
		}
	}
	return failed
}

// skipPlainNumber passes digits and their fraction, if they have one.
func skipPlainNumber(data []byte, i int) int {
	if i = skipDigits(data, i+1); data[i] == '.' && isDigit(data[i+1]) {
		return skipDigits(data, i+2)
	}
	return i
}
