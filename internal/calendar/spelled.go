package calendar

import (
	"bytes"
	"time"
)

// Orders is a set of the orders in which a date such as 01/02/03 can be meant.
type Orders uint8

// The orders.
const (
	DayFirst Orders = 1 << iota
	MonthFirst
	YearFirst
	AnyOrder = DayFirst | MonthFirst | YearFirst
)

// Spelled is a date, perhaps with a time, as people or logs write it.
type Spelled struct {
	// Fits has the orders in which it is a date. If its spelling leaves no choice, that is all of them.
	Fits Orders
	// IsOrdered says that the date is numbers whose meaning depends on the order.
	IsOrdered bool
	dates     [3]int64 // for each order
	time      []byte
}

// datePart is a number of so many digits or, with none, the name of a month.
type datePart struct {
	value  int64
	digits int
}

// ReadSpelled takes apart 31/01/2026, 31-Jan-26, January 31, 2026 and the like, with a weekday before and a time after.
func ReadSpelled(text []byte) (s Spelled) {
	if word := leadingLetters(text); nameIndex(word, 7, func(i int) string { return time.Weekday(i).String() }) >= 0 {
		text = bytes.TrimLeft(text[len(word):], ", ")
	}
	var parts [3]datePart
	var separators [3][]byte
	for i := range parts {
		var ok bool
		if parts[i], text, ok = readDatePart(text); !ok {
			return s
		}
		if rest := bytes.TrimLeft(text, " ,./-"); i < 2 {
			separators[i], text = text[:len(text)-len(rest)], rest
		}
	}
	a, b, c := parts[0], parts[1], parts[2]
	switch s.time = text; {
	case a.digits == 0:
		s.settle(c, a, b)
	case b.digits == 0 && a.digits == 4:
		s.settle(a, b, c)
	case b.digits == 0:
		s.settle(c, b, a)
	case c.digits == 0 || len(separators[0]) != 1 || !bytes.Equal(separators[0], separators[1]) || bytes.ContainsAny(separators[0], " ,"):
	case a.digits == 4:
		s.settle(a, b, c)
	case separators[0][0] == '.' && a.digits+b.digits+c.digits < 6:
		// 1.2.10 is a version.
	default:
		s.IsOrdered = true
		s.try(0, c, b, a)
		if separators[0][0] != '.' || c.digits == 4 { // 10.15.17 is a version too
			s.try(1, c, a, b)
		}
		s.try(2, a, b, c)
	}
	return s
}

func (s *Spelled) settle(year, month, day datePart) {
	for order := range s.dates {
		s.try(order, year, month, day)
	}
}

func (s *Spelled) try(order int, year, month, day datePart) {
	const firstShortYear = 69 // as in strptime
	if year.digits == 2 && year.value < firstShortYear {
		year.value += 2000
	} else if year.digits == 2 {
		year.value += 1900
	}
	isShaped := (year.digits == 2 || year.digits == 4) && month.digits <= 2 && (day.digits == 1 || day.digits == 2)
	if isShaped && year.value > 0 && 1 <= month.value && month.value <= 12 && 1 <= day.value && day.value <= DaysInMonth(year.value, month.value) {
		s.Fits, s.dates[order] = s.Fits|1<<order, Date(year.value, month.value, day.value)
	}
}

func readDatePart(text []byte) (part datePart, rest []byte, ok bool) {
	if word := leadingLetters(text); len(word) > 0 {
		month := nameIndex(word, 12, func(i int) string { return time.Month(i + 1).String() })
		return datePart{value: int64(month + 1)}, text[len(word):], month >= 0
	}
	part.value, rest, ok = digits(text, 1, 5)
	part.digits = len(text) - len(rest)
	return part, rest, ok
}

func leadingLetters(text []byte) []byte {
	n := 0
	for n < len(text) && text[n]|0x20-'a' < 26 {
		n++
	}
	return text[:n]
}

// nameIndex finds the English name that word is, or starts with at least three letters. It returns -1 if there is none.
func nameIndex(word []byte, names int, name func(int) string) int {
	for i := 0; i < names && len(word) >= 3; i++ {
		if full := name(i); len(word) <= len(full) && bytes.EqualFold(word, []byte(full[:len(word)])) {
			return i
		}
	}
	return -1
}

func (s *Spelled) date(allowed Orders) (date int64, readings int) {
	for order, candidate := range s.dates {
		if s.Fits&(1<<order) != 0 && (allowed&(1<<order) != 0 || !s.IsOrdered) && (readings == 0 || candidate != date) {
			date, readings = candidate, readings+1
		}
	}
	return date, readings
}

// AppendISO writes the text for Parser to read, if the allowed orders give just one date.
func (s *Spelled) AppendISO(dst []byte, allowed Orders) (_ []byte, ok bool) {
	date, readings := s.date(allowed)
	year, month, day := Civil(date)
	dst = appendPair(append(appendPair(append(appendPair(appendPair(dst, year/100), year%100), '-'), month), '-'), day)
	if len(s.time) == 0 {
		return dst, readings == 1
	}
	clock := bytes.TrimPrefix(bytes.TrimLeft(s.time, " ,:T"), []byte("at "))
	hour, rest, ok := digits(clock, 1, 2)
	end := len(rest) - len(bytes.TrimLeft(rest, "0123456789:.,"))
	minutes, zone := rest[:end], rest[end:]
	// Some systems put a narrow no-break space before AM and PM.
	if half := bytes.TrimLeft(zone, " \u202f"); len(leadingLetters(half)) == 2 && half[1]|0x20 == 'm' {
		ok = ok && 1 <= hour && hour <= 12 && (half[0]|0x20 == 'a' || half[0]|0x20 == 'p')
		if hour, zone = hour%12, half[2:]; half[0]|0x20 == 'p' {
			hour += 12
		}
	}
	return append(append(appendPair(append(dst, ' '), hour), minutes...), zone...), ok && readings == 1
}
