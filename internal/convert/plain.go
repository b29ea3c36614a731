package convert

import (
	"math"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// plainNumber reads the commonest spelling of a number: an optional minus and at most 18 digits,
// with an optional point among them. The number is digits / 10^places.
func plainNumber(text []byte) (digits int64, places int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > decimal.NarrowDigits || text[0] == '0' && IsCode(text) {
		return 0, 0, false
	}
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.' && places == 0 && i+1 < len(text):
			places = len(text) - i - 1
		default:
			return 0, 0, false
		}
	}
	if negative {
		digits = -digits
	}
	return digits, places, true
}

func (p *Parser) parseNarrowNumbers(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	// For text with a number of places: what brings it to the scale, and the least that is too great.
	var factors, limits [decimal.NarrowDigits + 1]int64
	for places := range out.Type.Scale + 1 {
		factors[places] = decimal.Pow10(out.Type.Scale - places)
		limits[places] = decimal.Pow10(min(out.Type.WholeDigits()+places, decimal.NarrowDigits))
	}
	if out.Type == column.Int {
		limits[0] = math.MaxInt32
	}
	for row, span := range spans {
		if span.Start >= 0 {
			digits, places, ok := shortNumber(data, span)
			if !ok {
				digits, places, ok = plainNumber(data[span.Start:span.End])
			}
			if ok && max(digits, -digits) < limits[places] {
				out.Ints[row] = digits * factors[places]
				continue
			}
		}
		faults = p.parseValue(out, row, data, span, faults)
	}
	return faults
}

func (p *Parser) parseDoubles(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	const exactInteger = 1 << 53
	for row, span := range spans {
		if span.Start >= 0 {
			digits, places, ok := shortNumber(data, span)
			if !ok {
				digits, places, ok = plainNumber(data[span.Start:span.End])
			}
			if ok && max(digits, -digits) <= exactInteger {
				out.Floats[row] = float64(digits) / float64(decimal.Pow10(places))
				continue
			}
		}
		faults = p.parseValue(out, row, data, span, faults)
	}
	return faults
}

func (p *Parser) parseInstants(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	for row, span := range spans {
		if span.Start >= 0 {
			if instant, ok := p.times.Instant(data[span.Start:span.End]); ok {
				out.Ints[row] = instant
				continue
			}
		}
		faults = p.parseValue(out, row, data, span, faults)
	}
	return faults
}
