// Package chart draws a result as bars or as lines.
package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

// Data is a result.
type Data struct {
	Fields []column.Field
	Rows   *column.Batch
	Zone   *time.Location
}

// Canvas is where a chart goes. Screen gives the colours, and may be nil.
type Canvas struct {
	Screen        *screen.Screen
	Width, Height int
}

const (
	usage      = `\chart [bar|line] [[x] y]`
	leastWidth = 24
	none       = -1
)

type chart struct {
	Data
	Canvas
	x, y int
}

// Draw returns the lines of a chart. The arguments may choose its kind and its columns, as in usage.
func Draw(data Data, arguments []string, canvas Canvas) ([]string, error) {
	c := chart{Data: data, Canvas: canvas}
	kind := ""
	if len(arguments) > 0 && slices.Contains([]string{"bar", "line"}, strings.ToLower(arguments[0])) {
		kind, arguments = strings.ToLower(arguments[0]), arguments[1:]
	}
	switch err := c.chooseColumns(arguments); {
	case err != nil:
		return nil, err
	case data.Rows.Rows == 0:
		return nil, diag.Errorf("the last result has no rows to draw")
	case canvas.Width < leastWidth:
		return nil, diag.Errorf("a chart needs a terminal at least %d columns wide", leastWidth)
	}
	along := c.x
	if along == none {
		along = c.first(c.isWindow, c.isTime)
	}
	if kind == "bar" || kind == "" && (along == none || !c.isTime(along) || !c.varies(along)) {
		return c.bars(), nil
	}
	if c.x = along; c.x == none {
		c.x = c.first(c.isNumber)
	}
	if c.x == none || !c.isTime(c.x) && !c.isNumber(c.x) {
		return nil, diag.Errorf("a line needs a time or a number to run along").Hintf(`\chart bar draws labels`)
	}
	return c.lines()
}

func (c *chart) chooseColumns(names []string) error {
	if len(names) > 2 {
		return diag.Errorf("a chart has one x and one y").Hintf("write %s", usage)
	}
	chosen := []int{none, none}
	for _, name := range names {
		name = strings.Trim(name, "\"`")
		i := column.FindField(c.Fields, name)
		if all := column.Names(c.Fields); i < 0 {
			return diag.Errorf("the last result has no column %s", name).Hintf("write %s with some of %s", usage, diag.List(all)).Suggest(name, all)
		}
		chosen = append(chosen[1:], i)
	}
	if c.x, c.y = chosen[0], chosen[1]; c.y != none && !c.isNumber(c.y) {
		return diag.Errorf("%s is %s, and only numbers can be drawn", c.Fields[c.y].Name, c.Fields[c.y].Type).Hintf("write %s", usage)
	}
	if c.y != none {
		return nil
	}
	// Among numbers alone, the first is what the others are grouped by.
	onlyNumbers := c.first(func(i int) bool { return !c.isNumber(i) }) == none
	c.y = c.first(func(i int) bool {
		name := strings.ToLower(c.Fields[i].Name)
		return c.isNumber(i) && name != "id" && !strings.HasSuffix(name, "_id") && (i > 0 || !onlyNumbers)
	}, c.isNumber)
	if c.y == none {
		return diag.Errorf("the last result has no numbers to draw").Hintf("select one, such as COUNT(*) with a GROUP BY")
	}
	return nil
}

// first returns the first unused column that passes a test, trying the tests in turn.
func (c *chart) first(tests ...func(i int) bool) int {
	for _, test := range tests {
		for i := range c.Fields {
			if i != c.x && i != c.y && test(i) {
				return i
			}
		}
	}
	return none
}

func (c *chart) isNumber(i int) bool { return c.Fields[i].Type.IsNumber() }
func (c *chart) isTime(i int) bool   { return c.Fields[i].Type.IsTime() }
func (c *chart) isLabel(i int) bool  { return !c.isNumber(i) && !c.isTime(i) }

func (c *chart) isWindow(i int) bool {
	return c.isTime(i) && strings.HasPrefix(strings.ToLower(c.Fields[i].Name), "window")
}

func (c *chart) varies(i int) bool {
	v := c.Rows.Columns[i]
	for row := range c.Rows.Rows {
		if !column.Same(v, 0, v, row) {
			return true
		}
	}
	return false
}

// labelColumns returns the columns that are neither numbers nor times.
func (c *chart) labelColumns() (columns []int) {
	for i := range c.Fields {
		if c.isLabel(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// label joins a row's values in some columns.
func (c *chart) label(row int, columns ...int) string {
	var parts []string
	for _, i := range columns {
		parts = append(parts, diag.Printable(convert.String(c.Rows.Columns[i], row, c.Zone)))
	}
	return strings.Join(parts, " ")
}

// number returns a value that has a place on an axis, which NULL, NaN and the infinities have not.
func (c *chart) number(row, i int) (n float64, ok bool) {
	v := c.Rows.Columns[i]
	if v.IsNull(row) {
		return 0, false
	}
	if c.isTime(i) {
		return float64(v.Ints[row]), true
	}
	const largest = 1e300 // so that the length of an axis is finite too
	n, err := strconv.ParseFloat(c.label(row, i), 64)
	return n, err == nil && math.Abs(n) < largest
}

func (c *chart) title(columns []int) []string {
	title := c.Fields[c.y].Name
	if len(columns) > 0 {
		var names []string
		for _, i := range columns {
			names = append(names, c.Fields[i].Name)
		}
		title += " by " + strings.Join(names, ", ")
	}
	return c.paragraph(screen.Bold, diag.Printable(title))
}

func (c *chart) paragraph(style screen.Style, text string) []string {
	lines := output.Wrap(text, c.Width)
	for i, line := range lines {
		lines[i] = c.Screen.Paint(style, line)
	}
	return lines
}

// shorten cuts text to a width, and marks the cut.
func shorten(text string, width int) string {
	if output.Width(text) <= width {
		return text
	}
	return output.Fit(text, width-1) + "…"
}
