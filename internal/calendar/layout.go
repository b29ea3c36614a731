package calendar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"stsql/internal/diag"
)

// Layout is a strftime format, such as "%Y-%m-%d %H:%M". It is safe for concurrent use.
type Layout struct {
	steps []layoutStep
	// lastZone is what %Z read last: loading a zone is too slow to do for every row.
	lastZone atomic.Pointer[time.Location]
}

// layoutStep is a specifier or, if verb is 0, one byte that stands for itself.
type layoutStep struct {
	verb, literal byte
	unpadded      bool
	// digits, if set, cuts a fraction of a second.
	digits int
	// These write an offset as Z for UTC, with minutes that are zero, and without a colon.
	zulu, allMinutes, noColon bool
}

// layoutNumbers has the digits and the range of each specifier that is a number.
var layoutNumbers = [256]struct {
	width       int
	least, most int64
}{
	'Y': {4, 1, 9999}, 'G': {4, 1, 9999}, 'y': {2, 0, 99}, 'm': {2, 1, 12}, 'd': {2, 1, 31}, 'j': {3, 1, 366},
	'U': {2, 0, 53}, 'W': {2, 0, 53}, 'V': {2, 1, 53}, 'w': {1, 0, 6}, 'u': {1, 1, 7},
	'H': {2, 0, 23}, 'I': {2, 1, 12}, 'M': {2, 0, 59}, 'S': {2, 0, 59},
	'g': {3, 0, 999}, 'f': {6, 0, 999_999}, 'n': {9, 0, 999_999_999},
}

var layoutShorthands = strings.NewReplacer("%%", "%%", "%h", "%b",
	"%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d", "%X", "%H:%M:%S", "%T", "%H:%M:%S")

// ParseLayout reads a format with DuckDB's specifiers.
func ParseLayout(format string) (*Layout, error) {
	l := &Layout{}
	for rest := layoutShorthands.Replace(format); rest != ""; rest = rest[1:] {
		if rest[0] != '%' {
			l.steps = append(l.steps, layoutStep{literal: rest[0]})
			continue
		}
		var step layoutStep
		if rest, step.unpadded = strings.CutPrefix(rest[1:], "-"); rest != "" {
			step.verb = rest[0]
		}
		switch {
		case step.verb == '%' && !step.unpadded:
			step = layoutStep{literal: '%'}
		case step.unpadded && strings.IndexByte("dmyHIMSj", step.verb) < 0,
			layoutNumbers[step.verb].width == 0 && strings.IndexByte("aAbBpzZ", step.verb) < 0:
			return nil, diag.Errorf("the time format %s has an unknown specifier", diag.Quote(format)).
				Hintf("the common ones are %%Y, %%m, %%d, %%H, %%M, %%S, %%f and %%z; write %%%% for a per cent sign")
		}
		l.steps = append(l.steps, step)
	}
	return l, nil
}

// Append writes an instant as a clock in zone shows it.
func (l *Layout) Append(dst []byte, instant int64, zone *time.Location) []byte {
	wall := ToWall(instant, zone)
	t := time.UnixMicro(wall).UTC()
	for _, step := range l.steps {
		switch step.verb {
		case 0:
			dst = append(dst, step.literal)
		case 'a', 'A':
			dst = append(dst, layoutName(step.verb, int(t.Weekday()))...)
		case 'b', 'B':
			dst = append(dst, layoutName(step.verb, int(t.Month())-1)...)
		case 'p':
			dst = append(dst, layoutName(step.verb, t.Hour()/12)...)
		case 'z':
			dst = step.appendOffset(dst, wall-instant)
		case 'Z':
			dst = append(dst, zone.String()...)
		default:
			dst = step.appendNumber(dst, layoutNumber(step.verb, t))
		}
	}
	return dst
}

// WritesAlike is a quick test that Append writes the same for two instants. It errs towards no.
func (l *Layout) WritesAlike(a, b int64) bool {
	return a == b || a >= 0 && b >= 0 && a/Second == b/Second &&
		!slices.ContainsFunc(l.steps, func(s layoutStep) bool { return s.verb == 'g' || s.verb == 'f' || s.verb == 'n' })
}

// layoutName returns the i-th of the names that a specifier has, from 0.
func layoutName(verb byte, i int) string {
	switch verb {
	case 'A':
		return time.Weekday(i).String()
	case 'B':
		return time.Month(i + 1).String()
	case 'a':
		return layoutName('A', i)[:3]
	case 'b':
		return layoutName('B', i)[:3]
	}
	return [...]string{"AM", "PM"}[i]
}

func layoutNumber(verb byte, t time.Time) int {
	switch verb {
	case 'Y':
		return t.Year()
	case 'y':
		return t.Year() % 100
	case 'm':
		return int(t.Month())
	case 'd':
		return t.Day()
	case 'j':
		return t.YearDay()
	case 'G':
		year, _ := t.ISOWeek()
		return year
	case 'V':
		_, week := t.ISOWeek()
		return week
	case 'U':
		return (t.YearDay() + 6 - int(t.Weekday())) / 7
	case 'W':
		return (t.YearDay() + 6 - int(t.Weekday()+6)%7) / 7
	case 'w':
		return int(t.Weekday())
	case 'u':
		return cmp.Or(int(t.Weekday()), 7)
	case 'H':
		return t.Hour()
	case 'I':
		return cmp.Or(t.Hour()%12, 12)
	case 'M':
		return t.Minute()
	case 'S':
		return t.Second()
	case 'g':
		return t.Nanosecond() / 1e6
	case 'f':
		return t.Nanosecond() / 1e3
	}
	return t.Nanosecond()
}

func (s layoutStep) appendNumber(dst []byte, n int) []byte {
	var buffer [20]byte
	text, start := strconv.AppendInt(buffer[:0], int64(n), 10), len(dst)
	for i := len(text); i < layoutNumbers[s.verb].width && !s.unpadded; i++ {
		dst = append(dst, '0')
	}
	if dst = append(dst, text...); s.digits > 0 {
		return dst[:start+s.digits]
	}
	return dst
}

func (s layoutStep) appendOffset(dst []byte, offset int64) []byte {
	if offset == 0 && s.zulu {
		return append(dst, 'Z')
	}
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPair(append(dst, sign), offset/Hour)
	minutes := offset / Minute % 60
	if minutes == 0 && !s.allMinutes {
		return dst
	}
	if !s.noColon {
		dst = append(dst, ':')
	}
	return appendPair(dst, minutes)
}

// Weekday returns 0 for a Sunday up to 6 for a Saturday.
func Weekday(date int64) int64 { return (date%7 + 7 + int64(time.Thursday)) % 7 }
