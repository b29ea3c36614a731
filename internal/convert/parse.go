package convert

import (
	"bytes"
	"encoding/hex"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/simd"
)

// Span is where one value's text lies in a buffer.
type Span = simd.Span

// Missing is the span of a NULL.
var Missing = Span{Start: -1, End: -1}

// Parser reads columns of text. One goroutine may use it at a time.
type Parser struct {
	times calendar.Parser
	// EpochUnit is the length in microseconds of an epoch number's unit, as a power of ten.
	// If it is nil, each number's magnitude tells.
	EpochUnit *int
	// Layout, if it is not nil, is tried first for times. Numbers are then epochs only if EpochUnit
	// is set, so that a mistyped 20261399 is not taken for one.
	Layout *calendar.Layout
	Spelling
	// Inferred says that the types are a guess, so that a value must not lose anything to fit one.
	Inferred bool
	// Unsampled, if set, is told of the keys of objects that a ROW has no field for.
	Unsampled func(key string)

	nested  *valueReader
	scratch []byte
}

// NewParser returns a parser that takes times with no zone to be in zone.
func NewParser(zone *time.Location) *Parser { return &Parser{times: calendar.Parser{Zone: zone}} }

// Column makes out the values at spans of data. A value that cannot be read becomes NULL and
// is appended to faults.
func (p *Parser) Column(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	out.Reset()
	out.Resize(len(spans))
	switch t := out.Type; {
	case t == column.Varchar:
		return parseVarchars(out, data, spans, faults)
	case t.IsNested():
		return p.parseNested(out, data, spans, faults)
	case t.IsExact() && t.Layout() == column.Ints && p.arePlain(data, spans):
		return p.parseNarrowNumbers(out, data, spans, faults)
	case t == column.Double && p.arePlain(data, spans):
		return p.parseDoubles(out, data, spans, faults)
	case t == column.Timestamp && p.Layout == nil:
		return p.parseInstants(out, data, spans, faults)
	}
	for row, span := range spans {
		faults = p.parseValue(out, row, data, span, faults)
	}
	return faults
}

// parseValue is the general path. The loops for single types take the commonest spelling
// themselves and leave all else to it.
func (p *Parser) parseValue(out *column.Vector, row int, data []byte, span Span, faults []column.Fault) []column.Fault {
	if span == Missing {
		out.SetNull(row)
	} else if text := data[span.Start:span.End]; !p.set(out, row, text) {
		out.SetNull(row)
		faults = append(faults, column.Fault{Row: row, Err: p.Unreadable(text, out.Type)})
	}
	if out.Type.Layout() == column.Texts {
		out.EndText()
	}
	return faults
}

func (p *Parser) set(out *column.Vector, row int, text []byte) (ok bool) {
	if out.Type == column.Bytes {
		return appendBytes(out, text)
	}
	text = bytes.TrimSpace(text)
	switch {
	case p.IsNull(text):
		out.SetNull(row)
		return true
	case out.Type == column.Boolean:
		out.Ints[row], ok = ParseBool(text)
	case out.Type == column.Date:
		out.Ints[row], ok = p.date(text)
	case out.Type == column.Timestamp:
		out.Ints[row], ok = p.timestamp(text)
	default:
		ok = p.setNumber(out, row, text)
	}
	return ok
}

func appendBytes(out *column.Vector, text []byte) bool {
	digits, isHex := bytes.CutPrefix(text, []byte(`\x`))
	if !isHex {
		out.Bytes = append(out.Bytes, text...)
		return true
	}
	decoded, err := hex.AppendDecode(out.Bytes, digits)
	out.Bytes = decoded
	return err == nil
}

// ParseBool reads a truth value, also in the words of some spreadsheets in other languages.
func ParseBool(text []byte) (int64, bool) {
	switch strings.ToLower(string(text)) {
	case "true", "t", "yes", "y", "on", "1", "wahr", "vrai", "verdadero":
		return 1, true
	case "false", "f", "no", "n", "off", "0", "falsch", "faux", "falso":
		return 0, true
	}
	return 0, false
}

func parseVarchars(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	texts, startsMidCharacter := out.Bytes, false
	out.Offsets = column.Resize(out.Offsets, len(spans)+1)
	ends := out.Offsets[1:]
	for row, span := range spans {
		if span.Start < span.End {
			texts = column.CopyText(texts, data, int(span.Start), int(span.End))
			startsMidCharacter = startsMidCharacter || !utf8.RuneStart(data[span.Start])
		} else if span == Missing {
			out.SetNull(row)
		}
		ends[row] = len(texts)
	}
	out.Bytes = texts
	if !startsMidCharacter && utf8.Valid(texts) {
		return faults
	}
	for row := range spans {
		if text := out.Text(row); !utf8.Valid(text) {
			out.SetNull(row)
			faults = append(faults, column.Fault{Row: row, Err: notUTF8(text)})
		}
	}
	return faults
}
