package calendar

// Cumulation is a numbered series of windows that start with a period and grow by a step until they
// fill it. Periods differ in length, so each has the same count of numbers, and those that it does
// not need are empty windows at its end, which First and Last never return.
type Cumulation struct {
	periods Grid
	step    Duration
	numbers int64 // for each period
}

// NewCumulation returns the series of a grid of back-to-back periods. The step may be in months
// only if the periods are.
func NewCumulation(periods Grid, step Duration) Cumulation {
	steps := periods.Longest() / step.Longest()
	if step.Months != 0 {
		steps = periods.Size / step.Months
	}
	return Cumulation{periods, step, steps + 1}
}

// after returns the instant at which so many steps of a period are over.
func (c Cumulation) after(period, steps int64) int64 {
	g := c.periods
	var instant int64
	switch {
	case c.step.Months != 0:
		instant = g.instant(period*g.Slide + steps*c.step.Months)
	case c.step.Micros == 0:
		instant = FromWall(g.wall(period*g.Slide)+steps*c.step.Longest(), g.Zone)
	default:
		instant = g.Start(period) + steps*c.step.Longest()
	}
	return min(instant, g.End(period))
}

func (c Cumulation) place(k int64) (period, steps int64) {
	period = FloorDiv(k, c.numbers)
	return period, k - period*c.numbers
}

// Start returns the first instant of window k.
func (c Cumulation) Start(k int64) int64 {
	period, steps := c.place(k)
	if end := c.periods.End(period); c.after(period, steps) == end {
		return end
	}
	return c.periods.Start(period)
}

// End returns the instant after window k.
func (c Cumulation) End(k int64) int64 {
	period, steps := c.place(k)
	return c.after(period, steps+1)
}

// First returns the first window that ends after an instant.
func (c Cumulation) First(instant int64) int64 {
	period := c.periods.Last(instant)
	steps := (instant - c.periods.Start(period)) / c.step.Longest()
	for c.after(period, steps) > instant {
		steps--
	}
	for c.after(period, steps+1) <= instant {
		steps++
	}
	return period*c.numbers + steps
}

// Last returns the last window that starts at or before an instant.
func (c Cumulation) Last(instant int64) int64 {
	return c.First(c.periods.End(c.periods.Last(instant)) - 1)
}

// Overlaps reports whether an instant can be in several windows.
func (c Cumulation) Overlaps() bool { return true }

// Beyond returns the number after the last window that has all of window k.
func (c Cumulation) Beyond(k int64) int64 { return c.Last(c.Start(k)) + 1 }
