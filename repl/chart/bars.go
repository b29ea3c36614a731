package chart

import (
	"math"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

const maxBars = 50

// bars draws a bar for each row, in the result's order.
func (c *chart) bars() []string {
	columns := c.barLabels()
	rows := min(c.Rows.Rows, maxBars)
	var labelWidth, valueWidth int
	var low, high float64
	for row := range rows {
		labelWidth = max(labelWidth, min(output.Width(c.label(row, columns...)), c.Width*2/5))
		valueWidth = max(valueWidth, min(output.Width(c.label(row, c.y)), c.Width/3))
		if n, ok := c.number(row, c.y); ok {
			low, high = min(low, n), max(high, n)
		}
	}
	room := float64(min(c.Width-labelWidth-valueWidth-len("  | "), 60))
	cells := func(n float64) float64 { return math.Abs(n) / max(high-low, math.SmallestNonzeroFloat64) * room }
	left := int(math.Ceil(cells(low)))

	lines := c.title(columns)
	for row := range rows {
		below, above := 0, ""
		if n, ok := c.number(row, c.y); ok && n < 0 {
			below = int(math.Ceil(cells(n)))
		} else if ok {
			above = bar(cells(n))
		}
		value := shorten(c.label(row, c.y), valueWidth)
		lines = append(lines, output.Pad(shorten(c.label(row, columns...), labelWidth), labelWidth)+
			strings.Repeat(" ", 1+valueWidth-output.Width(value))+value+strings.Repeat(" ", 1+left-below)+
			c.Screen.Paint(screen.Red, strings.Repeat("█", below))+c.Screen.Paint(screen.Dim, "│")+c.Screen.Paint(screen.Cyan, above))
	}
	if hidden := c.Rows.Rows - rows; hidden > 0 {
		lines = append(lines, c.paragraph(screen.Dim, "("+diag.Count(hidden, "more row")+" not drawn)")...)
	}
	return lines
}

// barLabels returns the columns that tell the rows apart.
func (c *chart) barLabels() []int {
	if c.x != none {
		return []int{c.x}
	}
	columns := c.labelColumns()
	if when := c.first(c.isWindow, c.isTime); when != none && (len(columns) == 0 || c.varies(when)) {
		return append([]int{when}, columns...)
	}
	if other := c.first(c.isNumber); len(columns) == 0 && other != none {
		return []int{other}
	}
	return columns
}

// bar is exact to an eighth of a cell, and shows anything above zero.
func bar(cells float64) string {
	eighths := int(math.Round(8 * cells))
	if cells > 0 {
		eighths = max(eighths, 1)
	}
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
