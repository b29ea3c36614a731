package calendar

import (
	"bytes"
	"strings"
	"time"
)

const blanks = " \t\r\n"

// Parse reads a time, which is in zone unless it names its own. What the layout leaves out is as in
// 1900-01-01 00:00:00. A blank in the layout stands for one or more.
func (l *Layout) Parse(text []byte, zone *time.Location) (int64, bool) {
	r := reading{year: 1900, month: 1, day: 1, weekday: -1, half: -1, zone: zone}
	text = bytes.TrimLeft(text, blanks)
	for i, step := range l.steps {
		var ok bool
		switch {
		case step.isBlank():
			rest := bytes.TrimLeft(text, blanks)
			text, ok = rest, len(rest) < len(text) || i == 0 || l.steps[i-1].isBlank()
		case step.verb == 0:
			if ok = len(text) > 0 && text[0] == step.literal; ok {
				text = text[1:]
			}
		case step.verb == 'Z':
			r.zone, text, ok = l.readZone(text)
		default:
			text, ok = r.read(step.verb, text)
		}
		if !ok {
			return 0, false
		}
	}
	instant, ok := r.instant()
	return instant, ok && len(bytes.TrimLeft(text, blanks)) == 0 && InRange(instant)
}

func (s layoutStep) isBlank() bool { return s.verb == 0 && strings.IndexByte(blanks, s.literal) >= 0 }

func (l *Layout) readZone(text []byte) (zone *time.Location, rest []byte, ok bool) {
	n := 0
	for n < len(text) && (text[n]|0x20-'a' < 26 || text[n]-'0' <= 9 || strings.IndexByte("/_+-:", text[n]) >= 0) {
		n++
	}
	if zone = l.lastZone.Load(); zone != nil && zone.String() == string(text[:n]) {
		return zone, text[n:], true
	}
	zone, err := LoadZone(string(text[:n]))
	if err == nil {
		l.lastZone.Store(zone)
	}
	return zone, text[n:], err == nil
}

// reading is what Parse has found so far.
type reading struct {
	year, month, day, yearDay int64
	hasDay                    bool
	week, weekday             int64 // Sunday is 0; -1 is none
	weekVerb                  byte
	hour, micros              int64
	half                      int64 // 0 for AM, 1 for PM, -1 for neither
	zone                      *time.Location
	offset                    int64
	hasOffset                 bool
}

func (r *reading) read(verb byte, text []byte) (rest []byte, ok bool) {
	switch verb {
	case 'a', 'A':
		r.weekday, rest, ok = readName(verb, 7, text)
	case 'b', 'B':
		r.month, rest, ok = readName(verb, 12, text)
		r.month++
	case 'p':
		r.half, rest, ok = readName(verb, 2, text)
	case 'z':
		r.offset, rest, ok = readOffset(text)
		r.hasOffset = true
	default:
		var n int64
		number := layoutNumbers[verb]
		n, rest, ok = digits(text, 1, number.width)
		ok = ok && number.least <= n && n <= number.most
		r.set(verb, n, len(text)-len(rest))
	}
	return rest, ok
}

func (r *reading) set(verb byte, n int64, width int) {
	switch verb {
	case 'Y', 'G':
		r.year = n
	case 'y':
		const firstYear = 1969 // as in POSIX
		r.year = firstYear + (n+100-firstYear%100)%100
	case 'm':
		r.month = n
	case 'd':
		r.day, r.hasDay = n, true
	case 'j':
		r.yearDay = n
	case 'U', 'W', 'V':
		r.week, r.weekVerb = n, verb
	case 'w', 'u':
		r.weekday = n % 7
	case 'H', 'I':
		r.hour = n
	case 'M':
		r.micros += n * Minute
	case 'S':
		r.micros += n * Second
	default:
		fraction := n * Second
		for range width {
			fraction /= 10
		}
		r.micros += fraction
	}
}

func readName(verb byte, count int, text []byte) (index int64, rest []byte, ok bool) {
	for i := range count {
		name := layoutName(verb, i)
		if len(text) >= len(name) && bytes.EqualFold(text[:len(name)], []byte(name)) {
			return int64(i), text[len(name):], true
		}
	}
	return 0, nil, false
}

// readOffset is parseOffset for an offset that more text may follow.
func readOffset(text []byte) (micros int64, rest []byte, ok bool) {
	for _, form := range [...]string{"+08:00", "+0800", "+08", "Z"} {
		if len(text) >= len(form) {
			if micros, rest, ok = parseOffset(text[:len(form)]); ok && len(rest) == 0 {
				return micros, text[len(form):], true
			}
		}
	}
	return 0, nil, false
}

func (r *reading) instant() (int64, bool) {
	date, ok := r.date()
	hour := r.hour
	if r.half >= 0 {
		hour, ok = hour%12+12*r.half, ok && hour <= 12
	}
	wall := date*Day + hour*Hour + r.micros
	if r.hasOffset {
		return wall - r.offset, ok
	}
	return FromWall(wall, r.zone), ok
}

func (r *reading) date() (int64, bool) {
	switch {
	case r.hasDay || r.yearDay == 0 && r.weekVerb == 0:
		return Date(r.year, r.month, r.day), r.day <= DaysInMonth(r.year, r.month)
	case r.yearDay != 0:
		date := Date(r.year, 1, r.yearDay)
		return date, date < Date(r.year+1, 1, 1)
	}
	// Week 1 is the one with 7 January in it, or 4 January in ISO 8601.
	anchor, first := Date(r.year, 1, 7), int64(time.Monday)
	switch r.weekVerb {
	case 'V':
		anchor = Date(r.year, 1, 4)
	case 'U':
		first = int64(time.Sunday)
	}
	date := anchor - (Weekday(anchor)+7-first)%7 + (r.week-1)*7
	if r.weekday >= 0 {
		date += (r.weekday + 7 - first) % 7
	}
	return date, true
}
