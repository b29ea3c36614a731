package simd

// Margin is how many bytes of the data must follow the line feed of a line that a Pass reads.
const Margin = 2*vectorSize + 1

// Cursor is how far the line of a row has been read.
type Cursor struct{ At, Row int32 }

// Pass takes many lines of JSON one value further. Since no line waits for another, the processor
// works on several at once, which it cannot do along one line.
//
// A line passes if it has the gap at its cursor, and then a value in the commonest spelling. Its cursor
// then moves past the value. The others are left as they are, for a reader that knows all of JSON.
type Pass struct {
	Data    []byte
	Cursors []Cursor
	// Gap has no line feed. If it is longer than 32 bytes, no line passes.
	Gap []byte
	// Spans gets the place of each value that is passed, at its cursor's Row.
	Spans []Span

	left []int32
}

// Strings passes strings that have no escape; a span leaves out the quotes. It returns the indexes of
// the cursors that it has left, borrowed until the next call.
func (p *Pass) Strings() (left []int32) { return p.run(passStringsAVX2, (*Pass).plainString) }

// Numbers is Strings for numbers of under 32 bytes that have no exponent.
func (p *Pass) Numbers() (left []int32) { return p.run(passNumbersAVX2, (*Pass).plainNumber) }

// A kernel is a pass in assembly. It fills the start of left and returns how much of it.
type kernel func(data []byte, cursors []Cursor, spans []Span, left []int32, gap [vectorSize]byte, gapSize int) int

// A twin finds the same value as a kernel, in one line. End is 0 if the kernel leaves that line.
type twin func(p *Pass, start int32) (value Span, end int32)

func (p *Pass) run(vector kernel, portable twin) []int32 {
	if !hasAVX2 || len(p.Gap) > vectorSize {
		return p.runPortable(portable)
	}
	if cap(p.left) < len(p.Cursors) {
		p.left = make([]int32, 2*len(p.Cursors))
	}
	var gap [vectorSize]byte
	copy(gap[:], p.Gap)
	return p.left[:vector(p.Data, p.Cursors, p.Spans, p.left[:len(p.Cursors)], gap, len(p.Gap))]
}

func (p *Pass) runPortable(value twin) []int32 {
	p.left = p.left[:0]
	for i, c := range p.Cursors {
		if start := c.At + int32(len(p.Gap)); len(p.Gap) <= vectorSize && string(p.Data[c.At:start]) == string(p.Gap) {
			if span, end := value(p, start); end > 0 {
				p.Spans[c.Row], p.Cursors[i].At = span, end
				continue
			}
		}
		p.left = append(p.left, int32(i))
	}
	return p.left
}

func (p *Pass) plainString(quote int32) (Span, int32) {
	if p.Data[quote] != '"' {
		return Span{}, 0
	}
	if end := int32(textEndPortable(p.Data, int(quote)+1)); p.Data[end] == '"' {
		return Span{quote + 1, end}, end + 1
	}
	return Span{}, 0
}

func (p *Pass) plainNumber(start int32) (Span, int32) {
	first := start
	if p.Data[first] == '-' {
		first++
	}
	end := p.skipDigits(first)
	if end == first || p.Data[first] == '0' && end > first+1 {
		return Span{}, 0
	}
	if point := end; p.Data[point] == '.' {
		if end = p.skipDigits(point + 1); end == point+1 {
			return Span{}, 0
		}
	}
	if end-start >= vectorSize || p.Data[end]|0x20 == 'e' {
		return Span{}, 0
	}
	return Span{start, end}, end
}

func (p *Pass) skipDigits(i int32) int32 {
	for p.Data[i]-'0' <= 9 {
		i++
	}
	return i
}
