package local

import (
	"math"
	"slices"
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/state"
)

// Table is rows that change. A scan reads them as they are and, if it follows, then their changes.
type Table struct {
	name, kind string
	fields     []column.Field
	// types has those of the fields and, if the table relays a watermark, one for arrival watermarks.
	types []column.Type

	mutex     sync.Mutex
	rows      contents
	watermark int64
	state     connector.State
	followers map[*tableCursor]bool
}

// contents is the rows of a table.
type contents interface {
	// apply takes rows with weights, and returns the changes that they made, borrowed until the next call.
	apply(b *column.Batch) *column.Batch
	// snapshot returns a copy of all rows.
	snapshot() *column.Batch
	count() int
}

// NewTable returns an empty table in which a row replaces the one with its key, and a row that
// is taken back deletes that. Key has places in fields.
func NewTable(name string, fields []column.Field, key []int) *Table {
	t := newTable(name, "local table", fields)
	t.rows = newKeyedRows(t.types, key)
	return t
}

// NewResult returns the table of a job's updating result, and the job's output. For relays, see Stream.NewOutput.
func NewResult(job string, fields []column.Field, relays bool) (*Table, Output) {
	t := newTable("job "+job, "materialized view", fields)
	if relays {
		t.types = append(t.types, column.Timestamp)
	}
	t.rows = baggedRows{state.NewBag(t.types)}
	return t, tableOutput{t, true}
}

func newTable(name, kind string, fields []column.Field) *Table {
	return &Table{
		name: name, kind: kind, fields: slices.Clone(fields), types: column.Types(fields),
		watermark: math.MinInt64, state: connector.Pending, followers: map[*tableCursor]bool{},
	}
}

func (t *Table) relays() bool { return len(t.types) > len(t.fields) }

// Apply changes the table by the rows of b, in their order. Scans see all of the change or none.
func (t *Table) Apply(b *column.Batch) { t.publish(b, math.MinInt64) }

func (t *Table) publish(b *column.Batch, watermark int64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !t.relays() || watermark < t.watermark {
		watermark = t.watermark
	}
	if b.Rows == 0 && watermark == t.watermark {
		return
	}
	t.watermark = watermark
	changes := t.rows.apply(b)
	for c := range t.followers {
		c.pending.Add(changes)
		c.wake()
	}
}

// NewOutput returns the output of a job that writes to the table.
func (t *Table) NewOutput() Output { return tableOutput{t, false} }

type tableOutput struct {
	table *Table
	// isOnly says that nothing else writes to the table.
	isOnly bool
}

func (o tableOutput) Publish(rows *column.Batch, watermark int64, _ bool) {
	o.table.publish(rows, watermark)
}

func (o tableOutput) End() {
	if !o.isOnly {
		return
	}
	o.table.mutex.Lock()
	defer o.table.mutex.Unlock()
	o.table.state = connector.Ended
	for c := range o.table.followers {
		c.wake()
	}
}

// Describe implements connector.Source.
func (t *Table) Describe() string { return t.kind }

// Hidden implements connector.Source.
func (t *Table) Hidden() []column.Field { return nil }

// Endless implements connector.Source.
func (t *Table) Endless() bool { return true }

// List implements connector.Source.
func (t *Table) List(request connector.Request) (connector.Listing, error) {
	wanted, err := newSelection(t.fields, nil, request)
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return connector.Fixed{&tableSplit{selection: wanted, table: t, rows: t.rows.count()}}, nil
}
