package convert

import (
	"bytes"
	"math"
	"strconv"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

func (p *Parser) setNumber(out *column.Vector, row int, text []byte) (ok bool) {
	if p.Inferred && IsCode(text) {
		return false
	}
	if p.Loose {
		var form NumberForm
		switch p.scratch, form = p.AppendNumber(p.scratch[:0], text); {
		case form <= WeakNumber, form == Money && !p.Inferred:
			text = p.scratch
		case form != NoNumber || bytes.ContainsAny(text, "0123456789"): // which leaves NaN and the infinities
			return false
		}
	}
	if out.Type == column.Double {
		out.Floats[row], ok = parseFloat(text)
		return ok && (!p.Inferred || !LosesUnits(text))
	}
	number, isNumber := decimal.Scan(text)
	value, exact, fits := number.Scaled(out.Type.Scale)
	out.SetExact(row, value)
	return isNumber && fits && out.Type.Holds(value) && (exact || !out.Type.IsInteger() && !p.Inferred)
}

func parseFloat(text []byte) (float64, bool) {
	// Go also reads hexadecimal and digits with underscores, which SQL does not.
	if bytes.ContainsAny(text, "xX_") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}

// IsCode reports whether a number starts as postal codes and telephone numbers do: with a needless zero, or a plus and no fraction.
func IsCode(text []byte) bool {
	return len(text) > 1 && (text[0] == '0' && text[1]-'0' <= 9 || text[0] == '+' && !bytes.ContainsAny(text, ".,"))
}

// LosesUnits reports whether a number with no exponent is too great for a DOUBLE to hold its whole part.
func LosesUnits(text []byte) bool {
	const alwaysHeld = 15
	whole, _, _ := bytes.Cut(bytes.TrimLeft(text, "+-0"), []byte{'.'})
	if len(whole) <= alwaysHeld || bytes.ContainsAny(text, "eE") {
		return false
	}
	f, _ := parseFloat(whole)
	return math.IsInf(f, 0) || strconv.FormatFloat(f, 'f', -1, 64) != string(whole)
}

// IsDouble reports whether a text is a number in the range of DOUBLE.
func IsDouble(text []byte) bool {
	_, ok := parseFloat(text)
	return ok
}
