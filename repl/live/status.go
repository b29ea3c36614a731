package live

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

const (
	showAfter  = 500 * time.Millisecond
	quietAfter = 2 * time.Second
	// The figures change this often: faster, and they could not be read.
	sampleInterval = 500 * time.Millisecond
	rateSamples    = 5
)

// status puts a query's progress into words.
type status struct {
	start, lastOutput time.Time
	zone              *time.Location
	continuous        bool
	samples           []sample
}

type sample struct {
	at time.Time
	engine.Progress
}

func newStatus(now time.Time) status {
	return status{start: now, lastOutput: now, zone: time.UTC, samples: []sample{{at: now}}}
}

func (s *status) lines(on *screen.Screen, now time.Time, progress engine.Progress, width int) []string {
	if now.Sub(s.samples[len(s.samples)-1].at) >= sampleInterval {
		s.samples = append(s.samples[max(len(s.samples)-rateSamples+1, 0):], sample{now, progress})
	}
	if now.Sub(s.start) < showAfter {
		return nil
	}
	var lines []string
	if progress.Waiting != "" && now.Sub(s.lastOutput) >= quietAfter {
		for sentence := range strings.SplitSeq(progress.Waiting, "\n") {
			for _, line := range output.Wrap(diag.Printable(sentence), width) {
				lines = append(lines, on.Paint(screen.Yellow, line))
			}
		}
	}
	for _, line := range pack(s.figures(width), "Ctrl-C stops", width) {
		lines = append(lines, on.Paint(screen.Dim, line))
	}
	return lines
}

func (s *status) figures(width int) []string {
	first, last := s.samples[0], s.samples[len(s.samples)-1]
	var figures []string
	if last.Done >= 0 && !s.continuous {
		figures = append(figures, progressBar(last.Done, min(width/4, 30)))
	}
	figures = append(figures, last.at.Sub(s.start).Round(time.Second).String())
	if last.Rows > 0 || s.continuous {
		rate := float64(max(last.Rows-first.Rows, 0)) / last.at.Sub(first.at).Seconds()
		figures = append(figures, Figure(float64(last.Rows))+" read", Figure(rate)+" rows/s")
	}
	if !last.Watermark.IsZero() {
		figures = append(figures, "watermark "+Moment(last.Watermark.In(s.zone), last.at))
	}
	if last.Late > 0 {
		figures = append(figures, Figure(float64(last.Late))+" late")
	}
	if last.Bad > 0 {
		figures = append(figures, Figure(float64(last.Bad))+" bad")
	}
	return figures
}

// pack puts figures on as few lines as the width allows, and a hint if there is room left.
func pack(figures []string, hint string, width int) []string {
	const divider = " · "
	var lines []string
	for _, figure := range figures {
		if last := len(lines) - 1; last >= 0 && output.Width(lines[last]+divider+figure) <= width {
			lines[last] += divider + figure
		} else {
			lines = append(lines, output.Wrap(figure, width)...)
		}
	}
	if last := len(lines) - 1; output.Width(lines[last]+divider+hint) <= width {
		lines[last] += divider + hint
	}
	return lines
}

func progressBar(done float64, cells int) string {
	done = min(done, 1)
	full := int(done * float64(cells))
	return fmt.Sprintf("%s%s %d%%", strings.Repeat("█", full), strings.Repeat("░", cells-full), int(100*done))
}

// Figure writes a count or a rate in a few characters: 0.5, 9876, 12.3k, 4.6M.
func Figure(n float64) string {
	switch {
	case n < 10:
		return strconv.FormatFloat(math.Round(10*n)/10, 'f', -1, 64)
	case n < 9999.5:
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	units := "kMGT"
	for n /= 1000; n >= 999.95 && len(units) > 1; n /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f%c", n, units[0])
}

// Moment writes a time to the second, and without its date if that is today's.
func Moment(t, now time.Time) string {
	if t.Format(time.DateOnly) == now.In(t.Location()).Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}
