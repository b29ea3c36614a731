package calendar

import (
	"strings"

	"stsql/internal/diag"
)

// javaFields has the step for each run of a letter in a Java pattern, but for those of S.
var javaFields = map[string]layoutStep{
	"y": {verb: 'Y', unpadded: true}, "yy": {verb: 'y'}, "yyyy": {verb: 'Y'}, "uuuu": {verb: 'Y'}, "YYYY": {verb: 'G'},
	"M": {verb: 'm', unpadded: true}, "MM": {verb: 'm'}, "MMM": {verb: 'b'}, "MMMM": {verb: 'B'},
	"w": {verb: 'V', unpadded: true}, "ww": {verb: 'V'},
	"d": {verb: 'd', unpadded: true}, "dd": {verb: 'd'}, "D": {verb: 'j', unpadded: true}, "DDD": {verb: 'j'},
	"E": {verb: 'a'}, "EE": {verb: 'a'}, "EEE": {verb: 'a'}, "EEEE": {verb: 'A'},
	"H": {verb: 'H', unpadded: true}, "HH": {verb: 'H'}, "h": {verb: 'I', unpadded: true}, "hh": {verb: 'I'}, "a": {verb: 'p'},
	"m": {verb: 'M', unpadded: true}, "mm": {verb: 'M'}, "s": {verb: 'S', unpadded: true}, "ss": {verb: 'S'},
	"Z": plainOffset, "ZZ": plainOffset, "ZZZ": plainOffset, "xxx": {verb: 'z', allMinutes: true}, "VV": {verb: 'Z'},
	"X":   {verb: 'z', zulu: true, noColon: true},
	"XX":  {verb: 'z', zulu: true, allMinutes: true, noColon: true},
	"XXX": {verb: 'z', zulu: true, allMinutes: true},
}

var plainOffset = layoutStep{verb: 'z', allMinutes: true, noColon: true}

// ParseJavaLayout reads a pattern of Java's DateTimeFormatter, such as "yyyy-MM-dd'T'HH:mm", as Flink's functions take.
func ParseJavaLayout(pattern string) (*Layout, error) {
	if strings.Contains(pattern, "%Y") {
		return nil, diag.Errorf("%s is a format, not a Java pattern", diag.Quote(pattern)).
			Hintf("write it as in 'yyyy-MM-dd HH:mm:ss', or use strftime or strptime")
	}
	l, quoted := &Layout{}, false
	for rest := pattern; rest != ""; {
		first, length := rest[0], 1
		switch isLetter := first|0x20-'a' < 26; {
		case strings.HasPrefix(rest, "''"):
			l.steps, length = append(l.steps, layoutStep{literal: '\''}), 2
		case first == '\'':
			quoted = !quoted
		case quoted || !isLetter:
			l.steps = append(l.steps, layoutStep{literal: first})
		default:
			length = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			step, ok := javaFields[rest[:length]]
			if first == 'S' && length <= 9 {
				step, ok = layoutStep{verb: 'n', digits: length}, true
			}
			if !ok {
				return nil, diag.Errorf("the time pattern %s has the unknown field %s", diag.Quote(pattern), diag.Shorten(rest[:length], 10)).
					Hintf("the common ones are yyyy, MM, dd, HH, mm, ss, SSS and XXX; put other letters in single quotes")
			}
			l.steps = append(l.steps, step)
		}
		rest = rest[length:]
	}
	if quoted {
		return nil, diag.Errorf("the time pattern %s has a quote that is never closed", diag.Quote(pattern))
	}
	return l, nil
}
