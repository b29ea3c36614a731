// Package calendar does the arithmetic of instants, dates and durations, and reads and writes them.
// An instant is microseconds since 1970-01-01 00:00:00 UTC; a date is days since that day.
package calendar

import (
	"time"
	_ "time/tzdata" // zones must work on machines that have no zone files

	"stsql/internal/diag"
)

// Lengths of time in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// The range of instants: the years 1 to 9999.
const (
	MinInstant = -719_162 * Day
	MaxInstant = 2_932_897*Day - 1
)

// InRange reports whether an instant lies in the years 1 to 9999.
func InRange(instant int64) bool { return MinInstant <= instant && instant <= MaxInstant }

// FloorDiv divides by a positive number and rounds down, also before 1970.
func FloorDiv(a, b int64) int64 {
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}

// LoadZone finds a time zone by its IANA name or by an offset such as "+08:00".
func LoadZone(name string) (*time.Location, error) {
	if offset, rest, ok := parseOffset([]byte(name)); ok && len(rest) == 0 {
		if offset == 0 {
			return time.UTC, nil
		}
		return time.FixedZone(name, int(offset/Second)), nil
	}
	// Go reads "Local" as the host's zone, which would make results depend on where they are computed.
	if zone, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		return zone, nil
	}
	return nil, diag.Errorf("unknown time zone %s", diag.Quote(name)).Hintf("write a name such as 'Europe/Berlin' or an offset such as '+08:00'")
}

// ToWall returns the instant at which a clock in UTC shows what a clock in zone shows at instant.
func ToWall(instant int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return instant
	}
	_, offset := time.UnixMicro(instant).In(zone).Zone()
	return instant + int64(offset)*Second
}

// FromWall undoes ToWall. A time that occurs twice is taken the first time; one that is skipped
// is read with the offset before the change, which moves it forward.
func FromWall(wall int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return wall
	}
	withOffsetAt := func(near int64) int64 { return wall - (ToWall(near, zone) - near) }
	before := withOffsetAt(wall - Day)
	if ToWall(before, zone) == wall {
		return before
	}
	if after := withOffsetAt(wall + Day); ToWall(after, zone) == wall {
		return after
	}
	return before
}

const (
	daysIn400Years = 146_097
	daysTo1970     = 719_468 // from 0000-03-01: a year that starts in March ends with its leap day
)

// Date returns the date of a day in the proleptic Gregorian calendar.
func Date(year, month, day int64) int64 {
	if month -= 3; month < 0 {
		month += 12
		year--
	}
	era := FloorDiv(year, 400)
	year -= era * 400
	return era*daysIn400Years + year*365 + year/4 - year/100 + (153*month+2)/5 + day - 1 - daysTo1970
}

// Civil undoes Date.
func Civil(date int64) (year, month, day int64) {
	y, m, d := time.Unix(date*(Day/Second), 0).UTC().Date()
	return int64(y), int64(m), int64(d)
}

// DaysInMonth returns 28 to 31.
func DaysInMonth(year, month int64) int64 {
	return MonthStart(MonthNumber(year, month)+1) - Date(year, month, 1)
}

// MonthNumber counts months from January 1970.
func MonthNumber(year, month int64) int64 { return (year-1970)*12 + month - 1 }

// MonthStart returns the first date of the month with that MonthNumber.
func MonthStart(number int64) int64 {
	years := FloorDiv(number, 12)
	return Date(1970+years, number-years*12+1, 1)
}

// Add moves an instant by d. Months and days keep the time of day in zone; a day that the month
// lacks becomes its last.
func Add(instant int64, d Duration, zone *time.Location) int64 {
	if d.Months == 0 && d.Days == 0 {
		return instant + d.Micros
	}
	wall := ToWall(instant, zone)
	date := FloorDiv(wall, Day)
	moved := date
	if d.Months != 0 {
		year, month, day := Civil(date)
		number := MonthNumber(year, month) + d.Months
		moved = min(MonthStart(number)+day, MonthStart(number+1)) - 1
	}
	return FromWall(wall+(moved+d.Days-date)*Day, zone) + d.Micros
}
