package planner

import (
	"fmt"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// maxWindowsPerRow bounds size/slide, and with it the output that one row can cause.
const maxWindowsPerRow = 1_000_000

func (b *binder) grid(durations map[string]calendar.Duration, text string) (calendar.Grid, error) {
	size := durations["size"]
	slide, hops := durations["slide"]
	if !hops {
		slide = size
	}
	offset, fixed := durations["offset"].Fixed()
	if !fixed {
		return calendar.Grid{}, diag.Errorf("a window's offset cannot be in months or years").Hintf("write it in days")
	}
	grid, ok := calendar.NewGrid(slide, size, offset, b.Expr.Zone)
	switch {
	case !ok:
		return grid, diag.Errorf("a window cannot mix months or years with shorter units, since their length varies").Hintf("write both in days")
	case grid.Size/grid.Slide > maxWindowsPerRow:
		return grid, diag.Errorf("each row would be in %d windows, and the limit is %d", grid.Size/grid.Slide, maxWindowsPerRow).
			Hintf("use a longer slide")
	case grid.Slide > grid.Size:
		b.warnings = append(b.warnings, fmt.Sprintf(
			"%s has a slide longer than its size, so rows in the gaps are in no window; the order is HOP(time, slide, size)", text))
	}
	return grid, nil
}

// cumulatedGrid returns the grid of a CUMULATE's longest windows.
func (b *binder) cumulatedGrid(durations map[string]calendar.Duration, text string) (calendar.Grid, error) {
	grid, err := b.grid(durations, text)
	if err != nil {
		return grid, err
	}
	step := durations["step"]
	length, fixed := step.Fixed()
	var divides bool
	switch {
	case !fixed:
		divides = grid.Monthly && step == calendar.Duration{Months: step.Months} && grid.Size%step.Months == 0
	case grid.Monthly:
		divides = calendar.Day%length == 0
	default:
		divides = grid.Size%length == 0
	}
	if !divides {
		return grid, diag.Errorf("the size of CUMULATE must be a whole number of steps").Hintf("the order is CUMULATE(time, step, size)")
	}
	if steps := durations["size"].Longest() / step.Longest(); steps > maxWindowsPerRow {
		return grid, diag.Errorf("a row could be in %d windows, and the limit is %d", steps, maxWindowsPerRow).Hintf("use a longer step")
	}
	return grid, nil
}

func sessionGap(gap calendar.Duration, input *relation) (int64, error) {
	length, fixed := gap.Fixed()
	if !fixed {
		return 0, diag.Errorf("the gap of SESSION cannot be in months or years, whose length varies").Hintf("write it in days")
	}
	if Updates(input.node) {
		return 0, diag.Errorf("SESSION over rows that may be taken back is not supported").OfKind(diag.Unsupported).
			Hintf("use EMIT FINAL, or a query that ends, so that its input is final")
	}
	return length, nil
}

// Cumulates reports whether w is a CUMULATE.
func (w *Window) Cumulates() bool { return w.Step != calendar.Duration{} }

// Delay is how far the watermark of window_time lies behind that of the rows.
func (w *Window) Delay() int64 {
	if w.Gap > 0 {
		return 1 // a session is open until the watermark is past its end
	}
	return w.Lateness
}

func (w *Window) columns() []*expr.Column { return []*expr.Column{w.Start, w.End, w.Time} }

// identity returns the columns of which each tells a window from the others of its key.
func (w *Window) identity() []*expr.Column {
	if w.Cumulates() {
		return []*expr.Column{w.End, w.Time}
	}
	return w.columns()
}

// times returns the window's columns as event times, of a node whose watermark speaks of window_time.
func (w *Window) times() []EventTime {
	if !w.Of.Watermarked {
		return []EventTime{{Named: w.Time, Time: w.Time}}
	}
	times := []EventTime{
		{Named: w.Time, Time: w.Time, Watermarked: true, punctual: true},
		{Named: w.End, Time: w.End, Watermarked: true, punctual: true, Low: 1, High: 1},
	}
	if w.Gap > 0 {
		return times // a session may have started any time ago
	}
	start := EventTime{Named: w.Start, Time: w.Start, Watermarked: true, punctual: true, Low: 1 - w.Grid.Longest()}
	if w.Grid.Slide <= w.Grid.Size {
		start.startOf = &w.Grid
	}
	return append(times, start)
}
