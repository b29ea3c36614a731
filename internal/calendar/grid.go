package calendar

import "time"

// Grid is a numbered series of periods [start, end), one for each multiple of a slide. Periods of
// days, weeks or months follow the calendar of a zone; any others are aligned to 1970-01-01 UTC.
type Grid struct {
	// Slide and Size are in months if Monthly is set, else in microseconds.
	Slide, Size int64
	Monthly     bool
	// Offset moves every period, in microseconds.
	Offset int64
	// Zone is UTC unless the periods follow a calendar.
	Zone *time.Location
}

// NewGrid returns the grid of positive durations. It reports false if they mix months with other
// units, which have no common measure.
func NewGrid(slide, size Duration, offset int64, zone *time.Location) (Grid, bool) {
	if slide.Months != 0 || size.Months != 0 {
		onlyMonths := slide == Duration{Months: slide.Months} && size == Duration{Months: size.Months}
		return Grid{slide.Months, size.Months, true, offset, zone}, onlyMonths
	}
	if slide.Micros != 0 || size.Micros != 0 {
		zone = time.UTC
	}
	if slide.Weeks {
		offset += 4 * Day // 1970-01-05 was a Monday
	}
	return Grid{slide.Longest(), size.Longest(), false, offset, zone}, true
}

// Start returns the first instant of period k.
func (g Grid) Start(k int64) int64 { return g.instant(k * g.Slide) }

// End returns the instant after period k.
func (g Grid) End(k int64) int64 { return g.instant(k*g.Slide + g.Size) }

// Overlaps reports whether an instant can be in several periods.
func (g Grid) Overlaps() bool { return g.Size > g.Slide }

// Beyond returns the number after the last period that starts at least a slide before the end of period k.
func (g Grid) Beyond(k int64) int64 { return k + g.Size/g.Slide }

func (g Grid) instant(position int64) int64 { return FromWall(g.wall(position), g.Zone) }

func (g Grid) wall(position int64) int64 {
	if g.Monthly {
		position = MonthStart(position) * Day
	}
	return position + g.Offset
}

// Last returns the last period that starts at or before an instant.
func (g Grid) Last(instant int64) int64 { return g.lastAt(instant, 0) }

// First returns the first period that ends after an instant.
func (g Grid) First(instant int64) int64 { return g.lastAt(instant, g.Size) + 1 }

// lastAt returns the last period whose start, moved on by extent, is at or before an instant.
func (g Grid) lastAt(instant, extent int64) int64 {
	position := ToWall(instant, g.Zone) - g.Offset
	if g.Monthly {
		year, month, _ := Civil(FloorDiv(position, Day))
		position = MonthNumber(year, month)
	}
	k := FloorDiv(position-extent, g.Slide)
	if g.Zone == time.UTC {
		return k
	}
	// A boundary may lie in an hour that the clocks skip or repeat.
	for g.instant(k*g.Slide+extent) > instant {
		k--
	}
	for g.instant((k+1)*g.Slide+extent) <= instant {
		k++
	}
	return k
}

// Longest returns a bound on the length of a period, in microseconds.
func (g Grid) Longest() int64 {
	length := g.Size
	if g.Monthly {
		length *= 31 * Day
	}
	if g.Zone != time.UTC {
		length += Day
	}
	return length
}
