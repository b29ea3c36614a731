package output

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// A page ends at either limit, which bounds memory however long or wide the result is.
const (
	pageRows  = 1000
	pageBytes = 4 << 20
)

// table draws a result in pages, each with its own header and widths. tablewriter's streaming
// mode would avoid the pages, but it fixes the widths at the first row and cuts wider values.
type table struct {
	w      io.Writer
	fields []column.Field
	zone   *time.Location
	page   [][]string
	size   int // of the cells in page
	rows   int64
}

func (t *table) Write(b *column.Batch) error {
	for row := range b.Rows {
		cells := make([]string, len(b.Columns))
		for i, v := range b.Columns {
			cells[i] = diag.Printable(convert.String(v, row, t.zone))
			t.size += len(cells[i])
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
	_, err := fmt.Fprintf(t.w, "(%s)\n", diag.Count(t.rows, "row"))
	return err
}

func (t *table) drawPage() error {
	header := make([]string, len(t.fields))
	alignment := make(tw.Alignment, len(t.fields))
	for i, field := range t.fields {
		header[i], alignment[i] = diag.Printable(field.Name), tw.AlignLeft
		if field.Type.IsNumber() {
			alignment[i] = tw.AlignRight
		}
	}
	// tablewriter drops write errors, so it draws into memory.
	var drawn bytes.Buffer
	grid := tablewriter.NewTable(&drawn,
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
	grid.Header(header)
	if err := grid.Bulk(t.page); err != nil {
		return err
	}
	if err := grid.Render(); err != nil {
		return err
	}
	t.page, t.size = t.page[:0], 0
	_, err := drawn.WriteTo(t.w)
	return err
}
