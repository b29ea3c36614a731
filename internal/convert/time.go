package convert

import (
	"math"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
)

// SpreadsheetDays is the EpochUnit of numbers that count days on the wall clock from 1899-12-30.
const SpreadsheetDays = 100

// TimeType returns DATE or TIMESTAMP for a text that spells one, and else VARCHAR.
func (p *Parser) TimeType(text []byte) column.Type {
	if _, ok := p.byLayout(text); ok {
		return column.Timestamp
	}
	for range 2 {
		if _, ok := p.times.Date(text); ok {
			return column.Date
		} else if _, ok := p.times.Instant(text); ok {
			return column.Timestamp
		}
		text = p.asISO(text)
	}
	return column.Varchar
}

func (p *Parser) byLayout(text []byte) (int64, bool) {
	if p.Layout == nil {
		return 0, false
	}
	return p.Layout.Parse(text, p.times.Zone)
}

// asISO returns the ISO 8601 of another spelling, or nil. It is valid until the next call.
func (p *Parser) asISO(text []byte) []byte {
	spelled, ok := calendar.ReadSpelled(text), false
	if spelled.Fits == 0 || p.Layout != nil {
		return nil
	} else if p.scratch, ok = spelled.AppendISO(p.scratch[:0], p.Orders); !ok {
		return nil
	}
	return p.scratch
}

func (p *Parser) instant(text []byte) (instant int64, ok bool) {
	if instant, ok = p.byLayout(text); !ok {
		instant, ok = p.times.Instant(text)
	}
	if !ok {
		instant, ok = p.times.Instant(p.asISO(text))
	}
	return instant, ok
}

func (p *Parser) timestamp(text []byte) (int64, bool) {
	instant, ok := p.instant(text)
	if !ok && (p.EpochUnit != nil || p.Layout == nil && !p.Inferred) {
		return p.epoch(text)
	}
	return instant, ok
}

func (p *Parser) date(text []byte) (int64, bool) {
	if date, ok := p.times.Date(text); ok && p.Layout == nil {
		return date, true
	}
	instant, ok := p.instant(text)
	if !ok && p.EpochUnit != nil {
		instant, ok = p.epoch(text)
	}
	date := calendar.FloorDiv(calendar.ToWall(instant, p.times.Zone), calendar.Day)
	return date, ok && (!p.Inferred || calendar.FromWall(date*calendar.Day, p.times.Zone) == instant)
}

func (p *Parser) epoch(text []byte) (int64, bool) {
	if p.Decimal == ',' {
		var form NumberForm
		if p.scratch, form = p.AppendNumber(p.scratch[:0], text); form != Number {
			return 0, false
		}
		text = p.scratch
	}
	if p.EpochUnit != nil && *p.EpochUnit == SpreadsheetDays {
		return p.serialDate(text)
	}
	if digits, places, ok := plainNumber(text); ok {
		return Epoch(decimal.From(digits), places, p.EpochUnit)
	}
	const scale = 9
	number, isNumber := decimal.Scan(text)
	value, _, fits := number.Scaled(scale)
	instant, ok := Epoch(value, scale, p.EpochUnit)
	return instant, isNumber && fits && ok
}

// serialDate rounds to the millisecond, which is as fine as spreadsheets show a time.
func (p *Parser) serialDate(text []byte) (int64, bool) {
	const daysBefore1970, lastDay = 25_569, 2_958_465
	days, ok := parseFloat(text)
	if !ok || !(0 <= days && days < lastDay) {
		return 0, false
	}
	millis := int64(math.Round((days - daysBefore1970) * float64(calendar.Day/calendar.Millisecond)))
	return calendar.FromWall(millis*calendar.Millisecond, p.times.Zone), true
}

// IsSerialDate reports whether text is a number that a spreadsheet would show as a day from 1980 to 2070.
func IsSerialDate(text []byte) bool {
	days, ok := parseFloat(text)
	return ok && 29_221 <= days && days < 62_094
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

// isCompactDate reports whether a number can also be read as a date such as 20260131.
func isCompactDate(number decimal.Int128) bool {
	n, _ := number.Int64()
	year, month, day := n/10_000, n/100%100, n%100
	return 1900 <= year && year < 2200 && 1 <= month && month <= 12 && 1 <= day && day <= calendar.DaysInMonth(year, month)
}
