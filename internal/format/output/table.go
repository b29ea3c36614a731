package output

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format"
)

// A page is drawn at either limit, which bounds memory however long or wide the result is.
const (
	pageRows  = 1000
	pageBytes = 4 << 20
)

// table draws rows as they come, in one grid for as long as they fit its columns and then in a new,
// wider one. tablewriter's streaming mode fixes the widths at the first row and cuts wider values.
type table struct {
	w     io.Writer
	zone  *time.Location
	width func() int
	grid  *Grid
	page  [][]string
	size  int // of the cells in page
	rows  int64
	// head and foot belong to the grid that is open.
	head, foot []string
}

// NewTable returns a writer of the table format. Width gives the screen's, or 0 if there is no limit.
func NewTable(w io.Writer, fields []column.Field, zone *time.Location, width func() int) format.Writer {
	return &table{w: w, zone: zone, width: width, grid: NewGrid(fields)}
}

func (t *table) Write(b *column.Batch) error {
	for row := range b.Rows {
		cells := Cells(b, row, t.zone)
		for _, cell := range cells {
			t.size += len(cell)
		}
		t.page = append(t.page, cells)
		t.rows++
		if len(t.page) >= pageRows || t.size >= pageBytes {
			if err := t.drawPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *table) Flush() error {
	if len(t.page) == 0 {
		return nil
	}
	return t.drawPage()
}

func (t *table) Close() error {
	if len(t.page) > 0 || t.rows == 0 {
		if err := t.drawPage(); err != nil {
			return err
		}
	}
	return t.print(append(t.foot, fmt.Sprintf("(%s)", diag.Count(t.rows, "row"))))
}

func (t *table) drawPage() error {
	drawing, err := t.grid.Draw(t.page, t.width())
	if err != nil {
		return err
	}
	t.page, t.size = t.page[:0], 0
	var lines []string
	if !slices.Equal(drawing.Head, t.head) {
		lines = slices.Concat(t.foot, drawing.Head)
	}
	t.head, t.foot = drawing.Head, drawing.Foot
	return t.print(append(lines, slices.Concat(drawing.Rows...)...))
}

func (t *table) print(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := io.WriteString(t.w, strings.Join(lines, "\n")+"\n")
	return err
}
