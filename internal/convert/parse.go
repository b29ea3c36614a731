package convert

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Span is where one value's text lies in a buffer.
type Span struct{ Start, End int32 }

// Missing is the span of a NULL.
var Missing = Span{-1, -1}

// Parser reads columns of text. One goroutine may use it at a time.
type Parser struct {
	times calendar.Parser
	// EpochUnit is the length in microseconds of an epoch number's unit, as a power of ten.
	// If it is nil, each number's magnitude tells.
	EpochUnit *int
	// Layout, if it is not nil, is tried first for times. Numbers are then epochs only if EpochUnit
	// is set, so that a mistyped 20261399 is not taken for one.
	Layout *calendar.Layout
	// Unsampled is told of the keys of objects that a ROW has no field for.
	Unsampled *Unsampled

	nested *valueReader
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
	case t.IsExact() && t.Layout() == column.Ints:
		return p.parseNarrowNumbers(out, data, spans, faults)
	case t == column.Double:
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
	text = bytes.Trim(text, " \t\r\n")
	switch out.Type.Kind {
	case column.KindBoolean:
		out.Ints[row], ok = parseBool(text)
	case column.KindDouble:
		out.Floats[row], ok = parseFloat(text)
	case column.KindDate:
		out.Ints[row], ok = p.date(text)
	case column.KindTimestamp:
		if out.Ints[row], ok = p.instant(text); !ok && (p.Layout == nil || p.EpochUnit != nil) {
			out.Ints[row], ok = p.epoch(text)
		}
	default:
		number, isNumber := decimal.Scan(text)
		value, exact, fits := number.Scaled(out.Type.Scale)
		out.SetExact(row, value)
		ok = isNumber && fits && out.Type.Holds(value) && (exact || !out.Type.IsInteger())
	}
	return ok
}

// Unreadable returns the error of text that is no value of type t.
func (p *Parser) Unreadable(text []byte, t column.Type) error {
	err := diag.Errorf("cannot read %s as %s", diag.Quote(text), t)
	number, isNumber := decimal.Scan(bytes.TrimSpace(text))
	switch value, whole, fits := number.Scaled(0); {
	case t.IsTime() && p.Layout != nil:
		err.Message += ": it does not match the timestamp_format"
	case isNumber && t.IsTime() && isCompactDate(value):
		err.Message += ": it may be a date or an epoch number"
		err.Hint = "for a date use strptime(…, '%Y%m%d') or the option timestamp_format; for an epoch, the option timestamp_unit"
	case isNumber && t.IsInteger() && fits && !whole:
		err.Message += ": it is not a whole number"
	case isNumber && (t.IsNumber() || t == column.Timestamp):
		err.Message += ": it is out of range"
	case t.IsTime():
		err.Message += ": times are written like 2026-01-31 10:00:00"
	}
	return err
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

func parseBool(text []byte) (int64, bool) {
	switch strings.ToLower(string(text)) {
	case "true", "t", "yes", "y", "on", "1":
		return 1, true
	case "false", "f", "no", "n", "off", "0":
		return 0, true
	}
	return 0, false
}

func parseFloat(text []byte) (float64, bool) {
	// Go also reads hexadecimal and digits with underscores, which SQL does not.
	if bytes.ContainsAny(text, "xX_") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}

func (p *Parser) instant(text []byte) (int64, bool) {
	if p.Layout != nil {
		if instant, ok := p.Layout.Parse(text, p.times.Zone); ok {
			return instant, true
		}
	}
	return p.times.Instant(text)
}

func (p *Parser) date(text []byte) (int64, bool) {
	if date, ok := p.times.Date(text); ok && p.Layout == nil {
		return date, true
	}
	instant, ok := p.instant(text)
	return calendar.FloorDiv(calendar.ToWall(instant, p.times.Zone), calendar.Day), ok
}

func (p *Parser) epoch(text []byte) (int64, bool) {
	if digits, places, ok := plainNumber(text); ok {
		return Epoch(decimal.From(digits), places, p.EpochUnit)
	}
	const scale = 9
	number, isNumber := decimal.Scan(text)
	value, _, fits := number.Scaled(scale)
	instant, ok := Epoch(value, scale, p.EpochUnit)
	return instant, isNumber && fits && ok
}

// Epoch returns the instant of an epoch number at a scale. For unit, see Parser.EpochUnit.
func Epoch(number decimal.Int128, scale int, unit *int) (int64, bool) {
	var places int
	if unit != nil {
		places = *unit
	} else if scale == 0 && isCompactDate(number) {
		return 0, false
	} else {
		magnitude := number.Abs()
		places = calendar.EpochUnit((float64(magnitude.Hi)*(1<<64) + float64(magnitude.Lo)) / math.Pow10(scale))
	}
	micros, fits := number.Shift(places - scale)
	if back, _ := micros.Shift(scale - places); places < scale && back.Compare(number) > 0 {
		micros = micros.Add(decimal.From(-1)) // cut, as in text: rounding up could cross into the next window
	}
	instant, narrow := micros.Int64()
	return instant, fits && narrow && calendar.InRange(instant)
}

func notUTF8(text []byte) error {
	return diag.Errorf("%s is not valid UTF-8", diag.Quote(text)).Hintf("convert the input, as with iconv -f WINDOWS-1252 -t UTF-8, or read it as BYTES")
}

// isCompactDate reports whether a number can also be read as a date such as 20260131.
func isCompactDate(number decimal.Int128) bool {
	n, _ := number.Int64()
	year, month, day := n/10_000, n/100%100, n%100
	return 1900 <= year && year < 2200 && 1 <= month && month <= 12 && 1 <= day && day <= calendar.DaysInMonth(year, month)
}

func parseVarchars(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	texts, startsMidCharacter := out.Bytes, false
	out.Offsets = column.Resize(out.Offsets, len(spans)+1)
	for row, span := range spans {
		if span.Start < span.End {
			texts = append(texts, data[span.Start:span.End]...)
			startsMidCharacter = startsMidCharacter || !utf8.RuneStart(data[span.Start])
		} else if span == Missing {
			out.SetNull(row)
		}
		out.Offsets[row+1] = len(texts)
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
