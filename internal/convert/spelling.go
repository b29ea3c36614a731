package convert

import (
	"bytes"
	"slices"

	"stsql/internal/calendar"
)

// Spelling is how one input writes numbers and dates. It is part of a stored format. The zero value takes them as SQL does.
type Spelling struct {
	// Loose also takes numbers, and the lack of a value, as spreadsheets and people write them.
	Loose bool `json:"loose,omitempty"`
	// Decimal is the mark before a fraction, or EitherMark. If it is 0 a point is, but 1,234 may not be 1234.
	Decimal byte `json:"decimal,omitempty"`
	// Orders are those in which a date of three numbers may be meant.
	Orders calendar.Orders `json:"orders,omitempty"`
}

// EitherMark says that neither 1,234 nor 1.234 can be read.
const EitherMark = '?'

// isPlain reports whether a number that SQL can read means just that.
func (s Spelling) isPlain() bool { return s.Decimal == 0 || s.Decimal == '.' }

// arePlain is isPlain for some values. Only a point can mean something else than in SQL.
func (s Spelling) arePlain(data []byte, spans []Span) bool {
	return s.isPlain() || !slices.ContainsFunc(spans, func(span Span) bool {
		return span != Missing && bytes.IndexByte(data[span.Start:span.End], '.') >= 0
	})
}

// IsNull reports whether text stands for a missing number, time or truth value.
func (s Spelling) IsNull(text []byte) bool {
	switch string(text) {
	case "", "NULL", "null", "Null", `\N`, "NA", "N/A", "n/a", "#N/A":
		return s.Loose
	}
	return false
}

// NumberForm says what a text is as a number.
type NumberForm int

// The forms, from the surest to the least sure.
const (
	Number     NumberForm = iota
	WeakNumber            // it could as well be a label, a telephone number or an address
	Money                 // it has a currency sign
	AmbiguousNumber
	NoNumber
)

// AppendNumber writes a number as SQL does.
func (s Spelling) AppendNumber(dst, text []byte) ([]byte, NumberForm) {
	if s.Decimal == '.' || s.Decimal == ',' {
		return appendNumber(dst, text, s.Decimal)
	}
	plain, form := appendNumber(dst, text, '.')
	if form != NoNumber && (bytes.IndexByte(text, ',') >= 0 || s.Decimal == EitherMark && bytes.IndexByte(text, '.') >= 0) {
		if _, other := appendNumber(plain, text, ','); other != NoNumber {
			form = AmbiguousNumber
		}
	}
	return plain, form
}

func appendNumber(dst, text []byte, mark byte) ([]byte, NumberForm) {
	text, negative, form := stripNumber(text)
	if negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	dst, text, groups, separator := appendWhole(dst, text, mark)
	if len(text) > 0 && text[0] == mark {
		dst, text = appendDigits(append(dst, '.'), text[1:])
	} else if separator == ' ' || separator == '.' && groups == 4 {
		form = max(form, WeakNumber)
	}
	if groups < 0 || len(dst) == start || string(dst[start:]) == "." {
		return dst, NoNumber
	}
	if len(text) > 1 && text[0]|0x20 == 'e' && groups == 1 {
		digits := 1
		if text[1] == '+' || text[1] == '-' {
			digits++
		}
		if digits < len(text) {
			dst, text = appendDigits(append(dst, text[:digits]...), text[digits:])
		}
	}
	if len(text) > 0 {
		return dst, NoNumber
	}
	return dst, form
}

// stripNumber takes a sign and a currency from around the digits.
func stripNumber(text []byte) (_ []byte, negative bool, form NumberForm) {
	if n := len(text); n == 0 || text[0]-'0' <= 9 && text[n-1]-'0' <= 9 {
		return text, false, Number
	} else if text[0] == '(' && text[n-1] == ')' {
		text, negative, form = text[1:n-1], true, WeakNumber
	} else if text[n-1] == '-' {
		text, negative, form = text[:n-1], true, WeakNumber
	}
	cutSign := func() {
		for _, minus := range []string{"-", "−"} {
			if rest, found := bytes.CutPrefix(text, []byte(minus)); found && !negative {
				text, negative = rest, true
			}
		}
	}
	if cutSign(); !negative {
		text = bytes.TrimPrefix(text, []byte("+"))
	}
	if bare := bytes.Trim(text, "$€£¥₹"); len(bare) < len(text) {
		text, form = bytes.Trim(bare, " \u00a0"), Money
		cutSign()
	}
	return text, negative, form
}

func appendDigits(dst, text []byte) (_, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return append(dst, text[:n]...), text[n:]
}

var groupSeparators = [][]byte{{','}, {'.'}, {' '}, {'\''}, []byte("\u00a0"), []byte("\u202f"), []byte("’")}

// appendWhole copies the digits before the mark without the separators between their groups, and returns the first byte
// of those. Groups is -1 unless they are thousands, or the lakhs and crores of India.
func appendWhole(dst, text []byte, mark byte) (_, rest []byte, groups int, separator byte) {
	dst, rest = appendDigits(dst, text)
	first := len(text) - len(rest)
	for _, between := range groupSeparators {
		if len(rest) == 0 || rest[0] != between[0] || between[0] == mark || !bytes.HasPrefix(rest, between) {
			continue
		}
		size, middle := 0, 0
		for groups = 1; bytes.HasPrefix(rest, between); groups++ {
			if size != 0 && (middle != 0 && size != middle || size != 3 && (size != 2 || between[0] != ',')) {
				return dst, rest, -1, 0
			}
			before := len(dst)
			dst, rest = appendDigits(dst, rest[len(between):])
			if middle, size = size, len(dst)-before; size == 0 {
				return dst, rest, -1, 0
			}
		}
		if size != 3 || first < 1 || first > max(middle, 2) && (middle != 0 || first > 3) || text[0] == '0' {
			groups = -1
		}
		return dst, rest, groups, between[0]
	}
	return dst, rest, 1, 0
}
