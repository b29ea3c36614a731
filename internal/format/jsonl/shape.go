package jsonl

import (
	"bytes"
	"encoding/binary"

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

// gap is bytes that a line is expected to have. A short one is also kept as words to compare.
type gap struct {
	words, masks [3]record.Word
	text         []byte
}

const shortGap = len(gap{}.words) * record.WordSize

func newGap(text []byte) gap {
	g := gap{text: text}
	if len(text) > shortGap {
		g.words[0] = 1 // which nothing equals under an empty mask
		return g
	}
	var padded [shortGap]byte
	copy(padded[:], text)
	for k := range g.words {
		size := max(len(text)-k*record.WordSize, 0)
		g.words[k], g.masks[k] = record.Load(padded[:], k*record.WordSize), 1<<(8*size)-1
	}
	return g
}

// starts reports whether g is short and the window starts with it.
func (g *gap) starts(w *window) bool {
	return (w.load(0)&g.masks[0]^g.words[0])|(w.load(8)&g.masks[1]^g.words[1])|(w.load(16)&g.masks[2]^g.words[2]) == 0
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
	if len(p.gaps) == 0 {
		return failed
	}
	// The scanner has had room for these values since the shape was learned.
	s.values = s.values[:len(p.gaps)-1]
	for k := 0; ; k++ {
		if k, i = p.matchPlain(s, k, i); k == len(p.gaps) {
			return i
		}
		if !bytes.HasPrefix(s.data[i:], p.gaps[k].text) {
			return failed
		}
		if i += len(p.gaps[k].text); k == len(s.values) {
			return i
		}
		if i = s.value(i, 0, &s.values[k]); i == failed {
			return failed
		}
	}
}

// window is the bytes from the start of a gap. A byte cannot index beyond it, so the compiler
// leaves out the bounds checks.
type window [256 + record.WordSize]byte

// windowEnd is the last place in a window from which a word can be passed.
const windowEnd = 255 - 2*record.WordSize

func (w *window) load(at uint8) record.Word {
	return record.Word(binary.LittleEndian.Uint64(w[at:]))
}

// matchPlain passes gap k at i, its value, and so on for as long as gaps are short and values are
// short strings without escapes or plain numbers. It returns the gap at which it stopped and its
// place. It calls nothing, so that its variables stay in registers.
func (p *shape) matchPlain(s *scanner, k, i int) (int, int) {
	for ; k < len(p.gaps) && i+len(window{}) <= len(s.data); k++ {
		g, w := &p.gaps[k], (*window)(s.data[i:i+len(window{})])
		if !g.starts(w) {
			break
		}
		start := uint8(len(g.text))
		if k >= len(s.values) {
			return k + 1, i + int(start)
		}
		end := start + 1
		if first := w[start]; first == '"' {
			marks := textEnds(w.load(end))
			for marks == 0 && end < windowEnd {
				end += record.WordSize
				marks = textEnds(w.load(end))
			}
			if end += uint8(marks.First()); marks == 0 || w[end] != '"' {
				break
			}
			s.values[k] = newValue(i+int(start)+1, i+int(end), plainString)
			i += int(end) + 1
		} else {
			if end = w.skipDigits(end); w[end] == '.' && isDigit(w[end+1]) {
				end = w.skipDigits(end + 2)
			}
			// This leaves zeros, signs, exponents and very long numbers to the scanner.
			if first-'1' > 8 || w[end] != ',' && w[end] != '}' {
				break
			}
			s.values[k] = newValue(i+int(start), i+int(end), bare)
			i += int(end)
		}
	}
	return k, i
}

// skipDigits is a loop over bytes because a column's numbers are mostly of one length: the branch
// is predicted, and the next gap need not wait for the result.
func (w *window) skipDigits(at uint8) uint8 {
	for isDigit(w[at]) && at < windowEnd {
		at++
	}
	return at
}
