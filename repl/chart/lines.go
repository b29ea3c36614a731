package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

// pens tell series apart, by their marks where there is no colour.
var pens = []struct {
	mark  rune
	style screen.Style
}{{'●', screen.Cyan}, {'▲', screen.Yellow}, {'■', screen.Magenta}, {'◆', screen.Green}, {'+', screen.Red}, {'x', screen.Blue}}

type point struct {
	x, y float64
	row  int
}

type series struct {
	name   string
	points []point
	size   float64
}

// lines draws y along x, with a series for each label.
func (c *chart) lines() ([]string, error) {
	all := c.series()
	if len(all) == 0 {
		return nil, diag.Errorf("no row has both a %s and a finite %s", c.Fields[c.x].Name, c.Fields[c.y].Name)
	}
	drawn := all[:min(len(all), len(pens))]
	first, last := drawn[0].points[0], drawn[0].points[0]
	low, high := first.y, first.y
	for _, s := range drawn {
		for _, p := range s.points {
			low, high = min(low, p.y), max(high, p.y)
			if p.x < first.x {
				first = p
			} else if p.x > last.x {
				last = p
			}
		}
	}
	ticks, labels := axis(low, high)
	labelWidth := len(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))
	const otherLines = 8
	steps := len(ticks) - 1
	perStep := max(min(c.Height-otherLines, 16)/steps, 1)
	p := newPlot(max(min(c.Width, 120)-labelWidth-len(" |"), 2), steps*perStep+1)
	for pen, s := range slices.Backward(drawn) {
		shares := make([]point, len(s.points))
		for i, at := range s.points {
			shares[i] = point{x: share(at.x, first.x, last.x), y: share(at.y, ticks[0], ticks[steps])}
		}
		p.trace(shares, pen, len(drawn) > 1 || len(shares) == 1)
	}

	lines := c.title(append([]int{c.x}, c.labelColumns()...))
	for row := range p.height {
		label, rule := "", " │"
		if row%perStep == 0 {
			label, rule = labels[steps-row/perStep], " ┤"
		}
		lines = append(lines, strings.Repeat(" ", labelWidth-len(label))+label+c.Screen.Paint(screen.Dim, rule)+p.line(c.Screen, row))
	}
	margin := strings.Repeat(" ", labelWidth+1)
	lines = append(lines, margin+c.Screen.Paint(screen.Dim, "└"+strings.Repeat("─", p.width)))
	for _, line := range c.ends(first.row, last.row, p.width) {
		lines = append(lines, margin+" "+line)
	}
	return append(lines, c.legend(drawn, len(all)-len(drawn))...), nil
}

// series returns the largest first.
func (c *chart) series() []*series {
	var all []*series
	byName, columns := map[string]*series{}, c.labelColumns()
	for row := range c.Rows.Rows {
		x, hasX := c.number(row, c.x)
		y, hasY := c.number(row, c.y)
		if !hasX || !hasY {
			continue
		}
		name := c.label(row, columns...)
		if byName[name] == nil {
			byName[name] = &series{name: name}
			all = append(all, byName[name])
		}
		s := byName[name]
		s.points, s.size = append(s.points, point{x, y, row}), s.size+math.Abs(y)
	}
	for _, s := range all {
		slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	}
	slices.SortStableFunc(all, func(a, b *series) int { return cmp.Compare(b.size, a.size) })
	return all
}

func share(n, low, high float64) float64 {
	if high <= low {
		return 0
	}
	return min(max((n-low)/(high-low), 0), 1)
}

// axis returns round values that span a range, from zero unless that would flatten the line.
func axis(low, high float64) (ticks []float64, labels []string) {
	flat := high-low <= 1e-9*max(math.Abs(low), math.Abs(high))
	if flat || low < high/2 && low > 0 {
		low, high = min(low, 0), max(high, 0)
	}
	const steps, least = 4, 1e-300
	if high-low < least {
		high = low + 1
	}
	unit := math.Pow(10, math.Floor(math.Log10((high-low)/steps)))
	step := unit
	for _, factor := range []float64{2, 5, 10} {
		if step < (high-low)/(steps+1) {
			step = factor * unit
		}
	}
	for i := math.Floor(low / step); len(ticks) < 2 || ticks[len(ticks)-1] < high; i++ {
		ticks = append(ticks, i*step)
		labels = append(labels, strconv.FormatFloat(i*step+0, 'g', 12, 64))
	}
	return ticks, labels
}

// ends labels the two ends of the x axis.
func (c *chart) ends(firstRow, lastRow, width int) []string {
	from, to := c.label(firstRow, c.x), c.label(lastRow, c.x)
	if date := len(time.DateOnly + " "); c.Fields[c.x].Type == column.Timestamp && strings.HasPrefix(to, from[:date]) {
		to = to[date:]
	}
	if gap := width - len(from) - len(to); gap > 0 {
		return []string{from + strings.Repeat(" ", gap) + to}
	}
	return output.Wrap(from+" to "+to, width)
}

func (c *chart) legend(drawn []*series, hidden int) []string {
	if len(c.labelColumns()) == 0 {
		return nil
	}
	lines := []string{""}
	for i, s := range drawn {
		entry := c.Screen.Paint(pens[i].style, string(pens[i].mark)) + " " + shorten(s.name, c.Width-2)
		switch last := &lines[len(lines)-1]; {
		case i == 0:
			*last = entry
		case output.Width(*last+"   "+entry) <= c.Width:
			*last += "   " + entry
		default:
			lines = append(lines, entry)
		}
	}
	if hidden > 0 {
		lines = append(lines, c.paragraph(screen.Dim, "("+strconv.Itoa(hidden)+" smaller series not drawn)")...)
	}
	return lines
}
