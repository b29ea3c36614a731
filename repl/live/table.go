package live

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/internal/order"
	"stsql/internal/state"
)

const (
	maxTableBytes = 256 << 20
	batchRows     = 1000
)

// Table adds up the changes of an updating result. It is safe for concurrent use.
type Table struct {
	// Fields are the result's, without op.
	Fields []column.Field

	zone *time.Location
	// keys is the order of the rows, and favoured that in which they get a place on the screen.
	keys, favoured []order.Key
	// pending holds the changes since the last Flush, which need not add up to a table.
	pending *state.Bag
	view    column.Batch

	mu    sync.Mutex
	rows  *state.Bag
	grid  *output.Grid
	drawn struct {
		width, height int
		lines         []string // nil when the rows have changed
	}
}

// NewTable returns an empty table for an updating result.
func NewTable(result engine.Result) *Table {
	fields := result.Fields[1:]
	types := column.Types(fields)
	t := &Table{Fields: fields, zone: result.Zone, pending: state.NewBag(types), rows: state.NewBag(types), grid: output.NewGrid(fields)}
	for _, key := range result.Order {
		if key.Column--; key.Column >= 0 {
			t.keys = append(t.keys, key)
		}
	}
	for i := range fields {
		t.keys = append(t.keys, order.Key{Column: i})
	}
	t.favoured = t.keys
	if window := t.windowColumn(); window >= 0 {
		t.favoured = append([]order.Key{{Column: window, Descending: true}}, t.keys...)
		if len(result.Order) == 0 {
			t.keys = append([]order.Key{{Column: window}}, t.keys...) // as a query that ends would have it
		}
	}
	return t
}

// IsRanking reports whether the first rows matter most, rather than the newest.
func (t *Table) IsRanking() bool { return t.keys[0].Descending }

// windowColumn finds the column that tells new rows from old.
func (t *Table) windowColumn() int {
	if t.IsRanking() {
		return -1
	}
	return slices.IndexFunc(t.Fields, func(field column.Field) bool {
		return field.Type.IsTime() && (field == t.Fields[t.keys[0].Column] || strings.HasPrefix(strings.ToLower(field.Name), "window"))
	})
}

// Write takes changes, which count once they are flushed.
func (t *Table) Write(b *column.Batch) error {
	t.view.Columns, t.view.Rows = b.Columns[1:], b.Rows
	t.view.Weights = column.Resize(t.view.Weights, b.Rows)
	for row := range b.Rows {
		if t.view.Weights[row] = 1; string(b.Columns[0].Text(row)) == "-" {
			t.view.Weights[row] = -1
		}
	}
	t.pending.Add(&t.view)
	if t.pending.Bytes()+t.rows.Bytes() > maxTableBytes {
		return diag.Errorf("the result has outgrown the %d MiB that a live table may take", maxTableBytes>>20).
			Hintf(`add ORDER BY and LIMIT, or print its changes with \format csv or --format csv`)
	}
	return nil
}

// Flush applies the changes so far.
func (t *Table) Flush() error {
	if t.pending.Len() == 0 {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.pending.Reset()
	t.drawn.lines = nil
	return t.pending.Emit(t.pending.Live(nil), batchRows, func(b *column.Batch) error {
		t.rows.Add(b)
		return nil
	})
}

// Close is Flush.
func (t *Table) Close() error { return t.Flush() }

// Emit lends all rows to emit, in order.
func (t *Table) Emit(emit func(*column.Batch) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	ids := t.rows.Live(nil)
	slices.SortFunc(ids, t.comparer(t.keys))
	return t.rows.Emit(ids, batchRows, emit)
}

// frame draws the favoured rows that fit.
func (t *Table) frame(width, height int) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.drawn.lines != nil && t.drawn.width == width && t.drawn.height == height {
		return t.drawn.lines
	}
	rows, _ := t.rows.Rows()
	ids, total := t.mostFavoured(max(height, 1))
	cells := make([][]string, len(ids))
	for i, id := range ids {
		cells[i] = output.Cells(rows, int(id), t.zone)
	}
	compare := t.comparer(t.keys)
	t.drawn.width, t.drawn.height = width, height
	t.drawn.lines = fit(t.grid, cells, total, width, height, func(i, j int) int { return compare(ids[i], ids[j]) })
	return t.drawn.lines
}

// mostFavoured selects up to n rows without sorting them all, and counts them all.
func (t *Table) mostFavoured(n int) (ids []int32, total int64) {
	_, counts := t.rows.Rows()
	compare := t.comparer(t.favoured)
	// The rows that came last are likely to win, which spares the others a search.
	for i, count := range slices.Backward(counts) {
		id := int32(i)
		total += max(count, 0)
		for ; count > 0 && (len(ids) < n || compare(id, ids[n-1]) < 0); count-- {
			at, _ := slices.BinarySearchFunc(ids, id, compare)
			ids = slices.Insert(ids[:min(len(ids), n-1)], at, id)
		}
	}
	return ids, total
}

func (t *Table) comparer(keys []order.Key) func(a, b int32) int {
	rows, _ := t.rows.Rows()
	return func(a, b int32) int { return order.CompareRows(keys, rows, int(a), rows, int(b)) }
}

// Fit draws as many of the first rows as a screen has room for, and says how many of the total are left out.
func Fit(grid *output.Grid, rows [][]string, total int64, width, height int) []string {
	return fit(grid, rows[:min(len(rows), max(height, 1))], total, width, height, cmp.Compare)
}

// fit is Fit for rows that are shown in another order than that in which they get a place.
func fit(grid *output.Grid, rows [][]string, total int64, width, height int, compare func(i, j int) int) []string {
	drawing, err := grid.Draw(rows, width)
	if err != nil {
		return output.Wrap(diag.Printable(err.Error()), width)
	}
	if lines := len(drawing.Lines()); lines > height || total > int64(len(rows)) {
		height-- // for the count
	}
	room := height - len(drawing.Head) - len(drawing.Foot)
	var shown []int
	for i, lines := range drawing.Rows {
		if room -= len(lines); room < 0 {
			break
		}
		shown = append(shown, i)
	}
	slices.SortFunc(shown, compare)
	lines := drawing.Head
	for _, i := range shown {
		lines = append(lines, drawing.Rows[i]...)
	}
	lines = append(lines, drawing.Foot...)
	if hidden := total - int64(len(shown)); hidden > 0 {
		lines = append(lines, output.Fit("("+diag.Count(hidden, "more row")+" not shown)", width))
	}
	return lines
}
