package output

import (
	"slices"
	"strings"
	"time"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// Cells returns a row as text that is safe to show.
func Cells(b *column.Batch, row int, zone *time.Location) []string {
	cells := make([]string, len(b.Columns))
	for i, v := range b.Columns {
		cells[i] = diag.Printable(convert.String(v, row, zone))
	}
	return cells
}

// Grid lays out rows for a screen and never cuts a value. Its columns only grow, so that it keeps
// still as rows come and go.
type Grid struct {
	fields []column.Field
	names  []string
	widest []int // of the values in each column
}

// Drawing is the lines of a grid. More Rows can follow a Drawing that has the same Head.
type Drawing struct {
	Head, Foot []string
	Rows       [][]string
}

// Lines returns the whole drawing.
func (d Drawing) Lines() []string { return slices.Concat(d.Head, slices.Concat(d.Rows...), d.Foot) }

// NewGrid returns a grid that has drawn no rows yet.
func NewGrid(fields []column.Field) *Grid {
	g := &Grid{fields: fields, widest: make([]int, len(fields))}
	for _, field := range fields {
		g.names = append(g.names, diag.Printable(field.Name))
	}
	return g
}

// Draw lays out rows of Cells within a width, if that is not 0. To fit, it gives up its sides or
// wraps values in their columns; where even that is too wide, each row becomes a list of names and values.
func (g *Grid) Draw(rows [][]string, width int) (Drawing, error) {
	for _, cells := range rows {
		for i, cell := range cells {
			g.widest[i] = max(g.widest[i], Width(cell))
		}
	}
	const sides = len("| ") + len(" |")
	wanted := make([]int, len(g.fields))
	whole := len("|")
	for i, name := range g.names {
		wanted[i] = max(g.widest[i], Width(name), 1)
		whole += wanted[i] + cellFrame
	}
	switch {
	case width == 0 || whole <= width:
		return g.drawColumns(rows, wanted)
	case whole-sides <= width:
		d, err := g.drawColumns(rows, wanted)
		d.dropSides()
		return d, err
	}
	if widths, fits := g.share(width, wanted); fits {
		return g.drawColumns(rows, widths)
	}
	return g.drawRecords(rows, width), nil
}

// cellFrame is what a column takes besides its values.
const cellFrame = len("| ") + len(" ")

func (d Drawing) dropSides() {
	for _, lines := range append([][]string{d.Head, d.Foot}, d.Rows...) {
		for i, line := range lines {
			runes := []rune(line)
			lines[i] = string(runes[2 : len(runes)-2])
		}
	}
}

// share divides the screen's width. Numbers never wrap, and times only if the rest is not enough.
func (g *Grid) share(screen int, wanted []int) (widths []int, fits bool) {
	const roomy, tight = 20, 8
	for _, least := range []int{roomy, tight} {
		spare := screen - len("|")
		widths = widths[:0]
		for i, field := range g.fields {
			whole := g.widest[i]
			switch {
			case field.Type.Layout() == column.Texts:
				whole = 0
			case field.Type == column.Timestamp && least == tight:
				whole = max(whole-len("2006-01-02 "), len("2006-01-02"))
			}
			widths = append(widths, min(wanted[i], max(whole, least)))
			spare -= widths[i] + cellFrame
		}
		if spare >= 0 {
			widen(widths, wanted, spare)
			return widths, true
		}
	}
	return nil, false
}

// widen gives spare cells one by one to the narrowest column that wants more.
func widen(widths, wanted []int, spare int) {
	for ; spare > 0; spare-- {
		narrowest := -1
		for i, width := range widths {
			if width < wanted[i] && (narrowest < 0 || width < widths[narrowest]) {
				narrowest = i
			}
		}
		if narrowest < 0 {
			return
		}
		widths[narrowest]++
	}
}

// drawColumns wraps the cells itself and holds the widths with a padded header, because
// tablewriter cuts or drops text when it is given widths.
func (g *Grid) drawColumns(rows [][]string, widths []int) (Drawing, error) {
	alignment := make(tw.Alignment, len(g.fields))
	for i, field := range g.fields {
		if alignment[i] = tw.AlignLeft; field.Type.IsNumber() {
			alignment[i] = tw.AlignRight
		}
	}
	header, headerLines := wrapCells(g.names, widths)
	for i, cell := range header {
		first, _, _ := strings.Cut(cell, "\n")
		padding := strings.Repeat(" ", max(widths[i]-Width(first), 0))
		if header[i] = first + padding + cell[len(first):]; alignment[i] == tw.AlignRight {
			header[i] = padding + cell
		}
	}
	wrapped, heights := make([][]string, len(rows)), make([]int, len(rows))
	for i, cells := range rows {
		wrapped[i], heights[i] = wrapCells(cells, widths)
	}

	var drawn strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
	table.Header(header)
	if err := table.Bulk(wrapped); err != nil {
		return Drawing{}, err
	}
	if err := table.Render(); err != nil {
		return Drawing{}, err
	}

	lines := strings.Split(strings.TrimSuffix(drawn.String(), "\n"), "\n")
	take := func(n int) (taken []string) {
		n = min(n, len(lines)-1)
		taken, lines = lines[:n:n], lines[n:]
		return taken
	}
	const rules = 2 // above and below the header
	d := Drawing{Head: take(headerLines + rules)}
	for _, height := range heights {
		d.Rows = append(d.Rows, take(height))
	}
	d.Foot = lines
	return d, nil
}

func wrapCells(cells []string, widths []int) (wrapped []string, height int) {
	wrapped = make([]string, len(cells))
	for i, cell := range cells {
		lines := Wrap(cell, widths[i])
		wrapped[i], height = strings.Join(lines, "\n"), max(height, len(lines))
	}
	return wrapped, height
}

func (g *Grid) drawRecords(rows [][]string, width int) Drawing {
	const divider = " │ "
	nameWidth := 1
	for _, name := range g.names {
		nameWidth = max(nameWidth, min(Width(name), width/3))
	}
	valueWidth := max(width-nameWidth-Width(divider), 2)
	rule := func(joint string) string {
		return strings.Repeat("─", nameWidth+1) + joint + strings.Repeat("─", valueWidth+1)
	}
	d := Drawing{Foot: []string{rule("┴")}}
	for _, cells := range rows {
		lines := []string{rule("┼")}
		for i, cell := range cells {
			name, value := Wrap(g.names[i], nameWidth), Wrap(cell, valueWidth)
			height := max(len(name), len(value))
			name, value = column.Extend(name, height), column.Extend(value, height)
			for j := range height {
				lines = append(lines, Pad(name[j], nameWidth)+divider+value[j])
			}
		}
		d.Rows = append(d.Rows, lines)
	}
	if len(rows) == 0 {
		d.Foot = Wrap(strings.Join(g.names, ", "), width)
	}
	return d
}
