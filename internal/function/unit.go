package function

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// timePart is a field of a time. Those that have a length are also units.
type timePart struct {
	// names has the full name first.
	names  []string
	length calendar.Duration
	// of takes the part from a wall time. It is nil for epoch, which is no integer.
	of func(wall int64) int64
}

var timeParts = []timePart{
	{[]string{"millennium", "millennia", "mil"}, months(12_000), func(wall int64) int64 { return (year(wall) + 999) / 1000 }},
	{[]string{"century", "centuries", "cent"}, months(1200), func(wall int64) int64 { return (year(wall) + 99) / 100 }},
	{[]string{"decade", "dec"}, months(120), func(wall int64) int64 { return year(wall) / 10 }},
	{[]string{"year", "y", "yr"}, months(12), year},
	{[]string{"quarter"}, months(3), func(wall int64) int64 { return monthIndex(wall)%12/3 + 1 }},
	{[]string{"month", "mon"}, months(1), func(wall int64) int64 { return monthIndex(wall)%12 + 1 }},
	{[]string{"week", "w", "weekofyear"}, calendar.Duration{Days: 7, Weeks: true}, isoWeek},
	{[]string{"day", "d", "dayofmonth"}, calendar.Duration{Days: 1}, func(wall int64) int64 { return int64(asTime(wall).Day()) }},
	clockPart(calendar.Hour, calendar.Day, "hour", "h", "hr"),
	clockPart(calendar.Minute, calendar.Hour, "minute", "m", "min"),
	clockPart(calendar.Second, calendar.Minute, "second", "s", "sec"),
	clockPart(calendar.Millisecond, calendar.Minute, "millisecond", "ms", "msec"),
	clockPart(1, calendar.Minute, "microsecond", "us", "usec"),
	{names: []string{"dayofweek", "dow", "weekday"}, of: weekday},
	{names: []string{"isodow"}, of: func(wall int64) int64 { return cmp.Or(weekday(wall), 7) }},
	{names: []string{"dayofyear", "doy"}, of: func(wall int64) int64 { return int64(asTime(wall).YearDay()) }},
	{names: []string{"isoyear"}, of: isoYear},
	{names: []string{"yearweek"}, of: func(wall int64) int64 { return isoYear(wall)*100 + isoWeek(wall) }},
	{names: []string{"epoch"}},
}

func months(n int64) calendar.Duration { return calendar.Duration{Months: n} }

func clockPart(length, within int64, names ...string) timePart {
	return timePart{names, calendar.Duration{Micros: length}, func(wall int64) int64 { return floorMod(wall, within) / length }}
}

func floorMod(a, b int64) int64 { return a - calendar.FloorDiv(a, b)*b }

func asTime(wall int64) time.Time { return time.UnixMicro(wall).UTC() }

func dateOf(wall int64) int64 { return calendar.FloorDiv(wall, calendar.Day) }

func year(wall int64) int64 { return int64(asTime(wall).Year()) }

func weekday(wall int64) int64 { return calendar.Weekday(dateOf(wall)) }

func isoYear(wall int64) int64 {
	year, _ := asTime(wall).ISOWeek()
	return int64(year)
}

func isoWeek(wall int64) int64 {
	_, week := asTime(wall).ISOWeek()
	return int64(week)
}

// monthIndex counts months from the year 0, with which decades and centuries align.
func monthIndex(wall int64) int64 {
	year, month, _ := calendar.Civil(dateOf(wall))
	return year*12 + month - 1
}

// timePart finds the part, or the unit, that the first argument names in the singular or the plural.
func (c call) timePart(unitsOnly bool) (timePart, error) {
	what := "part"
	if unitsOnly {
		what = "unit"
	}
	text, err := c.literal(0, what)
	if err != nil {
		return timePart{}, err
	}
	word := strings.ToLower(text)
	var known []string
	for _, part := range timeParts {
		if unitsOnly && part.length == (calendar.Duration{}) {
			continue
		}
		if slices.ContainsFunc(part.names, func(name string) bool { return word == name || len(name) > 1 && word == name+"s" }) {
			return part, nil
		}
		known = append(known, part.names[0])
	}
	return timePart{}, diag.Errorf("%s has no %s %s", c.name, what, diag.Quote(text)).
		Hintf("the %ss are %s", what, diag.List(known)).Suggest(word, known)
}

// monday is a wall time at which weeks start. DuckDB aligns buckets to this one.
var monday = calendar.Date(2000, 1, 3) * calendar.Day

// truncate returns the start of the unit that an instant lies in.
func truncate(unit calendar.Duration, instant int64, zone *time.Location) int64 {
	wall := calendar.ToWall(instant, zone)
	if unit.Micros != 0 {
		// Keeping the offset tells apart the two times of an hour that the clock repeats.
		return instant - floorMod(wall, unit.Micros)
	}
	origin := monday
	if unit.Months != 0 {
		origin = calendar.Date(0, 1, 1) * calendar.Day
	}
	return calendar.FromWall(floorWall(unit, wall, origin), zone)
}

// floorWall rounds a wall time down to a multiple of some months or days from origin.
func floorWall(width calendar.Duration, wall, origin int64) int64 {
	if width.Months == 0 {
		return wall - floorMod(wall-origin, width.Days*calendar.Day)
	}
	index := monthIndex(wall)
	index -= floorMod(index-monthIndex(origin), width.Months)
	return calendar.MonthStart(calendar.MonthNumber(0, 1)+index) * calendar.Day
}

// boundaries counts the starts of a unit after start and up to end. As in DuckDB, weeks are days / 7.
func boundaries(unit calendar.Duration, start, end int64, zone *time.Location) int64 {
	if unit.Micros != 0 {
		return (truncate(unit, end, zone) - truncate(unit, start, zone)) / unit.Micros
	}
	start, end = calendar.ToWall(start, zone), calendar.ToWall(end, zone)
	if unit.Days != 0 {
		return (dateOf(end) - dateOf(start)) / unit.Days
	}
	return monthIndex(end)/unit.Months - monthIndex(start)/unit.Months
}

// wholeUnits counts the units that fit between start and end.
func wholeUnits(unit calendar.Duration, start, end int64, zone *time.Location) int64 {
	switch {
	case unit.Micros != 0:
		return (end - start) / unit.Micros
	case end < start:
		return -wholeUnits(unit, end, start, zone)
	}
	start, end = calendar.ToWall(start, zone), calendar.ToWall(end, zone)
	if unit.Days != 0 {
		return (end - start) / (unit.Days * calendar.Day)
	}
	n := monthIndex(end) - monthIndex(start)
	if n > 0 && calendar.Add(start, months(n), time.UTC) > end {
		n--
	}
	return n / unit.Months
}
