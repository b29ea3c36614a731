package calendar

import (
	"bytes"
	"encoding/binary"
	"time"

	"stsql/internal/decimal"
)

// Parser reads ISO 8601 times and their common variants. It remembers the last date and minute that it read.
type Parser struct {
	// Zone is the zone of text that names none.
	Zone *time.Location

	lastText [dateLength]byte
	lastDate int64
	minute   lastMinute
}

const dateLength = len("2006-01-02")

// Instant reads a date with an optional time of day and zone. Digits past the microsecond are cut.
func (p *Parser) Instant(text []byte) (int64, bool) {
	wall, rest, ok := p.minute.read(text)
	if !ok {
		if wall, rest, ok = p.wallTime(text); !ok {
			return 0, false
		}
	}
	if len(rest) == 0 {
		instant := FromWall(wall, p.Zone)
		return instant, InRange(instant)
	}
	if len(rest) == 1 && rest[0] == 'Z' {
		return wall, InRange(wall)
	}
	offset, rest, ok := parseOffset(bytes.TrimPrefix(rest, []byte(" ")))
	return wall - offset, ok && len(rest) == 0 && InRange(wall-offset)
}

func (p *Parser) wallTime(text []byte) (wall int64, rest []byte, ok bool) {
	date, rest, ok := p.date(text)
	if !ok || len(rest) == 0 {
		return date * Day, rest, ok
	} else if rest[0] != ' ' && rest[0] != 'T' && rest[0] != 't' {
		return 0, nil, false
	}
	hasWholeDate := len(text)-len(rest) == dateLength
	timeOfDay, rest, ok := parseTimeOfDay(rest[1:])
	if wall = date*Day + timeOfDay; ok && hasWholeDate {
		p.minute.remember(text, wall)
	}
	return wall, rest, ok
}

// Date reads a date that has no time of day.
func (p *Parser) Date(text []byte) (int64, bool) {
	date, rest, ok := p.date(text)
	return date, ok && len(rest) == 0
}

func (p *Parser) date(text []byte) (date int64, rest []byte, ok bool) {
	if len(text) >= dateLength && [dateLength]byte(text) == p.lastText && p.lastText[0] != 0 {
		return p.lastDate, text[dateLength:], true
	}
	year, rest, ok := digits(text, 4, 4)
	if !ok || year == 0 || len(rest) == 0 || rest[0] != '-' && rest[0] != '/' {
		return 0, nil, false
	}
	separator := rest[0]
	month, rest, ok := digits(rest[1:], 1, 2)
	if !ok || month < 1 || month > 12 || len(rest) == 0 || rest[0] != separator {
		return 0, nil, false
	}
	day, rest, ok := digits(rest[1:], 1, 2)
	if !ok || day < 1 || day > DaysInMonth(year, month) {
		return 0, nil, false
	}
	date = Date(year, month, day)
	if len(text)-len(rest) == dateLength {
		p.lastText, p.lastDate = [dateLength]byte(text), date
	}
	return date, rest, true
}

// fullTimeOfDay reads HH:MM:SS from one word, which is how nearly every time is written.
func fullTimeOfDay(text []byte) (micros int64, ok bool) {
	if len(text) < 8 {
		return 0, false
	}
	const zeros, colons, highBits = 0x30303a30303a3030, 0x0000ff0000ff0000, 0xf0f0f0f0f0f0f0f0
	word := binary.LittleEndian.Uint64(text) ^ zeros // digits become their values, and colons 0
	pairs := word*10 + word>>8
	hour, minute, second := int64(byte(pairs)), int64(byte(pairs>>24)), int64(byte(pairs>>48))
	ok = (word|(word+0x0606060606060606))&highBits|word&colons == 0 && hour <= 23 && minute <= 59 && second <= 59
	return hour*Hour + minute*Minute + second*Second, ok
}

func parseTimeOfDay(text []byte) (micros int64, rest []byte, ok bool) {
	if micros, ok := fullTimeOfDay(text); ok {
		return addFraction(micros, text[8:])
	}
	hour, rest, ok := digits(text, 1, 2)
	if !ok || hour > 23 || len(rest) == 0 || rest[0] != ':' {
		return 0, nil, false
	}
	minute, rest, ok := twoDigits(rest[1:])
	if !ok || minute > 59 {
		return 0, nil, false
	}
	micros = hour*Hour + minute*Minute
	if len(rest) == 0 || rest[0] != ':' {
		return micros, rest, true
	}
	second, rest, ok := twoDigits(rest[1:])
	if !ok || second > 59 {
		return 0, nil, false
	}
	return addFraction(micros+second*Second, rest)
}

// digitWorth has the microseconds that each digit after the point counts.
var digitWorth = [...]int64{100_000, 10_000, 1000, 100, 10, 1}

func addFraction(micros int64, rest []byte) (int64, []byte, bool) {
	if len(rest) < 2 || rest[0] != '.' && rest[0] != ',' {
		return micros, rest, true
	}
	n := 0
	for rest = rest[1:]; n < len(rest) && rest[n]-'0' <= 9; n++ {
		if n < len(digitWorth) {
			micros += int64(rest[n]-'0') * digitWorth[n]
		}
	}
	return micros, rest[n:], n > 0
}

// parseOffset reads Z, UTC, GMT, +08, +0800, +08:00 or, as zones had them long ago, +00:19:32.
func parseOffset(text []byte) (micros int64, rest []byte, ok bool) {
	switch string(text) {
	case "Z", "z", "UTC", "utc", "GMT":
		return 0, nil, true
	}
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, nil, false
	}
	hour, rest, ok := twoDigits(text[1:])
	var minute, second int64
	if ok && len(rest) > 0 {
		minute, rest, ok = twoDigits(bytes.TrimPrefix(rest, []byte(":")))
	}
	if ok && len(rest) > 0 && rest[0] == ':' {
		second, rest, ok = twoDigits(rest[1:])
	}
	micros = hour*Hour + minute*Minute + second*Second
	if text[0] == '-' {
		micros = -micros
	}
	return micros, rest, ok && hour <= 23 && minute <= 59 && second <= 59
}

func digits(text []byte, least, most int) (value int64, rest []byte, ok bool) {
	n := 0
	for ; n < most && n < len(text) && text[n]-'0' <= 9; n++ {
		value = value*10 + int64(text[n]-'0')
	}
	return value, text[n:], n >= least
}

func twoDigits(text []byte) (value int64, rest []byte, ok bool) {
	if len(text) < 2 || text[0]-'0' > 9 || text[1]-'0' > 9 {
		return 0, nil, false
	}
	return int64((text[0]-'0')*10 + text[1] - '0'), text[2:], true
}

// AppendDate writes 2026-01-01.
func AppendDate(dst []byte, date int64) []byte {
	return time.Unix(date*(Day/Second), 0).UTC().AppendFormat(dst, time.DateOnly)
}

// AppendInstant writes 2026-01-01 10:00:00 in zone, with 3 or 6 more digits where they are needed.
func AppendInstant(dst []byte, instant int64, zone *time.Location) []byte {
	wall := ToWall(instant, zone)
	date := FloorDiv(wall, Day)
	micros := wall - date*Day
	if year, month, day := Civil(date); 0 <= year && year <= 9999 {
		dst = appendPair(appendPair(dst, year/100), year%100)
		dst = appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
	} else {
		dst = AppendDate(dst, date)
	}
	dst = appendPair(append(dst, ' '), micros/Hour)
	dst = appendPair(append(dst, ':'), micros/Minute%60)
	return appendSeconds(dst, micros%Minute)
}

// appendSeconds writes the part of a time after its minute.
func appendSeconds(dst []byte, micros int64) []byte {
	digits := decimal.Spread(uint64(micros)) | decimal.ZeroDigits
	dst = append(dst, ':', byte(digits), byte(digits>>8))
	size := len(dst)
	switch {
	case micros%Millisecond != 0:
		size += len(".000000")
	case micros%Second != 0:
		size += len(".000")
	}
	return binary.LittleEndian.AppendUint64(dst, '.'|digits>>16<<8)[:size]
}

func appendPair(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// EpochSecondsBelow bounds the epoch numbers that are taken for seconds. Each finer unit has a thousand times the bound before.
const EpochSecondsBelow = 1e11

// EpochUnit tells the unit of an epoch number from its magnitude and returns the number of decimal
// places between that unit and a microsecond: 6 for seconds down to -3 for nanoseconds.
func EpochUnit(magnitude float64) int {
	switch {
	case magnitude < EpochSecondsBelow:
		return 6
	case magnitude < EpochSecondsBelow*1e3:
		return 3
	case magnitude < EpochSecondsBelow*1e6:
		return 0
	}
	return -3
}
