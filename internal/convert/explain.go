package convert

import (
	"bytes"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// The remedies for text that can be read in two ways.
const (
	DecimalRemedy = "set the option decimal_separator to '.' or ','"
	OrderRemedy   = "set the option date_order to 'dmy', 'mdy' or 'ymd'"
)

// QuantityRemedy is for a number with a currency, a unit or marks for thousands, of which TRY_CAST only makes NULL.
const QuantityRemedy = "in CSV a column declared as DECIMAL takes currencies and thousands, and DESCRIBE gives the statement to change; else remove them with regexp_replace"

// Unreadable returns the error of text that is no value of type t.
func (p *Parser) Unreadable(text []byte, t column.Type) error {
	err := diag.Errorf("cannot read %s as %s", diag.Quote(text), t).OfKind(diag.BadText)
	var reason string
	if text = bytes.TrimSpace(text); t.IsTime() {
		reason, err.Hint = p.whyNoTime(text, t)
	} else if t.IsNumber() {
		reason, err.Hint = p.whyNoNumber(text, t)
	}
	if reason != "" {
		err.Message += ": " + reason
	}
	return err
}

func (p *Parser) whyNoTime(text []byte, t column.Type) (reason, hint string) {
	number, isNumber := decimal.Scan(text)
	value, _, _ := number.Scaled(0)
	spelled := calendar.ReadSpelled(text)
	_, isInstant := p.instant(text)
	_, isInOrder := spelled.AppendISO(nil, p.Orders)
	switch {
	case isInstant:
		return "it has a time of day", ""
	case p.Layout != nil:
		return "it does not match the timestamp_format", ""
	case isNumber && isCompactDate(value):
		return "it may be a date or an epoch number", "for a date use strptime(…, '%Y%m%d') or the option timestamp_format; for an epoch, the option timestamp_unit"
	case isNumber && p.Loose && IsSerialDate(text):
		return "it may be a spreadsheet's count of days", "if so, set the option timestamp_unit to 'spreadsheet'"
	case isNumber && t == column.Timestamp && !p.Inferred:
		return "it is out of range", ""
	case spelled.Fits != 0 && spelled.IsOrdered && !isInOrder:
		return "the order of day and month is in doubt", OrderRemedy + ", or use strptime"
	}
	return "times are written like 2026-01-31 10:00:00", ""
}

func (p *Parser) whyNoNumber(text []byte, t column.Type) (reason, hint string) {
	if p.Loose {
		plain, form := p.AppendNumber(nil, text)
		_, withPoint := appendNumber(nil, text, '.')
		_, withComma := appendNumber(nil, text, ',')
		switch {
		case form == AmbiguousNumber:
			return "its separator may start a fraction or mark thousands", DecimalRemedy
		case form == NoNumber && min(withPoint, withComma) != NoNumber:
			return "its decimal separator is not that of the file", DecimalRemedy
		case form == NoNumber:
			return "", ""
		case p.Inferred && form == Money:
			return "it has a currency", ""
		case text[0] != '+':
			text = plain
		}
	}
	number, isNumber := decimal.Scan(text)
	switch _, exact, fits := number.Scaled(t.Scale); {
	case !isNumber:
		if _, form := appendNumber(nil, text, '.'); form != NoNumber && !p.Loose {
			return "", QuantityRemedy
		}
		return "", ""
	case p.Inferred && IsCode(text):
		return "it would lose its leading zero or plus", ""
	case p.Inferred && t == column.Double && LosesUnits(text):
		return "it would lose digits", ""
	case t.IsInteger() && fits && !exact:
		return "it is not a whole number", ""
	case p.Inferred && t.IsExact() && fits && !exact:
		return "it would be rounded", ""
	}
	return "it is out of range", ""
}

func notUTF8(text []byte) error {
	return diag.Errorf("%s is not valid UTF-8", diag.Quote(text)).Hintf("for a file set the option encoding, such as 'windows-1252'; or read it as BYTES")
}
