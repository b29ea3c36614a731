package flink

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

var windowWords = []string{"TUMBLE", "HOP", "CUMULATE", "SESSION"}

// isEarlierWindow reports whether w only gathers the rows that share a bound of an earlier window.
func isEarlierWindow(w *planner.Window) bool { return w.Grid.Size == 1 }

// inWindows returns a table function over a view that has the window's rowtime, and the keys of a session.
func (t *translator) inWindows(view block, w *planner.Window, keys []*expr.Column) (block, error) {
	name, lengths, err := t.windowShape(w)
	if err != nil {
		return view, err
	}
	if view.updates {
		return view, dialect.Refuse("a window over rows that may be taken back", "window the stream before it is grouped, ranked or joined with no time bound", windowWords...)
	}
	if t.shifts[w.Of.Time] != 0 && !isEarlierWindow(w) {
		return view, refuseRowtime(w.Of.Time)
	}
	arguments := []string{"TABLE " + view.from, "DESCRIPTOR(" + view.sql[rowtime(w.Of.Time)] + ")"}
	if w.Gap > 0 && len(keys) > 0 {
		arguments[0] += " PARTITION BY (" + strings.Join(view.list(values(keys...)), ", ") + ")"
	}
	for _, length := range lengths {
		interval, err := dialect.Interval(length)
		if err != nil {
			return view, err
		}
		arguments = append(arguments, interval)
	}
	view.from, view.isView = fmt.Sprintf("TABLE(%s(%s))", name, strings.Join(arguments, ", ")), false
	return view, nil
}

// windowShape returns the name of Flink's table function and its durations.
func (t *translator) windowShape(w *planner.Window) (name string, lengths []int64, err error) {
	grid := w.Grid
	offset, isFixed := dialect.HasFixedOffset(t.zone)
	switch {
	case !w.Of.Watermarked:
		return "", nil, dialect.Refuse("a window over rows with no watermark", "add WATERMARK FOR "+w.Of.Named.Name+" LAG 5 SECONDS to CREATE STREAM", windowWords...)
	case w.Lateness > 0:
		return "", nil, dialect.Refuse("ALLOWED LATENESS", "add that time to the watermark's lag", "ALLOWED")
	case grid.Monthly:
		return "", nil, dialect.Refuse("a window of months or years", "group by date_trunc('month', ts), which gives an updating result", windowWords...)
	case !isFixed && (grid.Zone == time.UTC || w.Gap > 0 || grid.Offset%calendar.Day != 0 || w.Step.Micros != 0):
		// Flink lays windows on the wall clock, and so merges those of the hour that comes twice.
		return "", nil, dialect.Refuse("a window that is not of whole days, in a zone whose clocks change", "give this job WITH (time_zone = 'UTC')", windowWords...)
	case w.Gap > 0:
		return "SESSION", []int64{w.Gap}, nil
	case isEarlierWindow(w): // those rows all have one rowtime
		return "TUMBLE", []int64{calendar.Millisecond}, nil
	case grid.Size%grid.Slide != 0:
		return "", nil, dialect.Refuse("a HOP whose size is no multiple of its slide", "choose a slide that divides the size", "HOP")
	case w.Cumulates():
		name, lengths = "CUMULATE", []int64{w.Step.Longest(), grid.Size}
	case grid.Overlaps():
		name, lengths = "HOP", []int64{grid.Slide, grid.Size}
	default:
		name, lengths = "TUMBLE", []int64{grid.Size}
	}
	// Flink 2.2 loses the rows of windows that do not end at multiples of their slide in UTC, unless their zone has summer time.
	if grid.Offset%grid.Slide != 0 {
		return "", nil, dialect.Refuse("a window with an offset, or of weeks", "leave the offset out, or group by date_trunc('day', ts)", windowWords...)
	} else if !dialect.HasSummerTime(t.zone) && (!isFixed || int64(offset)*calendar.Second%grid.Slide != 0) {
		return "", nil, dialect.Refuse("a window of this length in the time zone "+t.zone.String(),
			"give this job WITH (time_zone = 'UTC'), or group by date_trunc('day', ts)", windowWords...)
	}
	return name, lengths, nil
}

// addBounds gives a block that reads a table function the wanted columns of the window. Flink's bounds are on the wall clock.
func (t *translator) addBounds(b block, w *planner.Window, wanted []ref) error {
	for _, r := range among(wanted, []*expr.Column{w.Start, w.End, w.Time}) {
		switch {
		case r.isRowtime && r.column == w.Start && (w.Gap > 0 || w.Cumulates() || w.Grid.Zone != time.UTC && t.zone != time.UTC):
			return refuseRowtime(r.column)
		case r.isRowtime:
			b.sql[r] = "window_time"
			t.shifts[r.column] = map[*expr.Column]int64{w.Start: w.Grid.Size - calendar.Millisecond, w.End: -calendar.Millisecond}[r.column]
		case r.column == w.Start:
			b.sql[r] = "CAST(window_start AS " + dialect.Instant + ")"
		case r.column == w.End:
			b.sql[r] = "CAST(window_end AS " + dialect.Instant + ")"
		default: // no interval is as short as a microsecond
			b.sql[r] = "CAST(DATE_FORMAT(window_end - INTERVAL '0.001' SECOND, 'yyyy-MM-dd HH:mm:ss.SSS') || '999' AS " + dialect.Instant + ")"
		}
	}
	return nil
}

// withoutRowtimes refuses those of a node's input, which end at that node.
func withoutRowtimes(refs []ref) error {
	if i := slices.IndexFunc(refs, func(r ref) bool { return r.isRowtime }); i >= 0 {
		return refuseRowtime(refs[i].column)
	}
	return nil
}

func (t *translator) windowInput(input planner.Node, w *planner.Window, keys []*expr.Column, refs []ref) (block, error) {
	if _, _, err := t.windowShape(w); err != nil {
		return block{}, err
	}
	view, err := t.viewOf(input, slices.Concat(refs, values(keys...), []ref{rowtime(w.Of.Time)}))
	if err != nil {
		return view, err
	}
	return t.inWindows(view, w, keys)
}

func (t *translator) windows(n *planner.Windows, wanted []ref) (block, error) {
	passed := among(wanted, n.Input.Columns())
	if err := withoutRowtimes(passed); err != nil {
		return block{}, err
	}
	wanted = slices.Concat(wanted, t.cutRefs(n))
	b, err := t.windowInput(n.Input, n.Window, n.Keys, passed)
	if err == nil {
		err = t.addBounds(b, n.Window, wanted)
	}
	if err != nil {
		return b, err
	}
	return t.afterCut(n, t.view(b, wanted))
}
