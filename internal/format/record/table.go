// Package record holds what the text input formats share: cutting input into whole records,
// turning the places of values into columns, and inferring types from a sample.
package record

import (
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// Table collects where the wanted values of a block's records lie, so that each column can then
// be converted in one loop. One goroutine may use it at a time.
type Table struct {
	// Text is what the spans refer to: the records, which never change, and after them the values
	// that a decoder has had to unescape.
	Text []byte
	// Spans has a slice for each field. A decoder appends to all of them and calls EndRow, or calls SetRows and fills them in.
	Spans [][]convert.Span
	// Lines has the line on which each row starts.
	Lines []int64
	// Options are those of the stream that a hint tells the user to declare. They start as a file's.
	Options string

	fields   []column.Field
	parsers  []convert.Parser // one for each column, since a parser remembers the last date it read
	inferred bool
	faults   []column.Fault
}

// NewTable returns an empty table whose columns are read by copies of parser.
// Inferred says that the fields' types came from a sample.
func NewTable(fields []column.Field, parser convert.Parser, inferred bool) *Table {
	t := &Table{Spans: make([][]convert.Span, len(fields)), fields: fields, inferred: inferred, Options: "connector = 'file', path = ..."}
	parser.Inferred = inferred
	for range fields {
		t.parsers = append(t.parsers, parser)
	}
	return t
}

// Spell sets how the values of the next records are written.
func (t *Table) Spell(spelling convert.Spelling) {
	for i := range t.parsers {
		t.parsers[i].Spelling = spelling
	}
}

// Unsampled returns what warns a query that reads every inferred column of a field that is none of them.
func Unsampled(notices *diag.Notices) func(name string) {
	return func(name string) {
		notices.Addf("left out the field %s, since the sample did not have it; declare it with the columns that DESCRIBE shows", diag.Quote(name))
	}
}

// WarnOfUnsampled adds a notice for each key that an inferred ROW has no field for.
func (t *Table) WarnOfUnsampled(notices *diag.Notices) {
	for i, field := range t.fields {
		if t.inferred && field.Type.IsNested() {
			t.parsers[i].Unsampled = func(key string) {
				notices.Addf("left out the key %s in the column %s, since the sample did not have it; declare %[2]s as JSON to keep all keys", diag.Quote(key), field.Name)
			}
		}
	}
}

// Reset empties t for some records, whose spare capacity it may use, and keeps its memory.
func (t *Table) Reset(records []byte) {
	for i := range t.Spans {
		t.Spans[i] = t.Spans[i][:0]
	}
	t.Text, t.Lines, t.faults = records, t.Lines[:0], nil
}

// EndRow makes a row of the spans appended last.
func (t *Table) EndRow(line int64) { t.Lines = append(t.Lines, line) }

// AddBadRow adds a row of NULLs for a malformed record.
func (t *Table) AddBadRow(line int64, err error) {
	t.AddNullRow(line)
	t.SetBadRow(len(t.Lines)-1, err)
}

// SetRows makes lines, which starts with Lines, the table's. The spans of the rows that this adds are yet to be set.
func (t *Table) SetRows(lines []int64) {
	t.Lines = lines
	for i := range t.Spans {
		t.Spans[i] = column.Resize(t.Spans[i], len(lines))
	}
}

// SetBadRow makes a row that of a malformed record: all NULLs. No later row may have been made bad.
func (t *Table) SetBadRow(row int, err error) {
	t.faults = append(t.faults, column.Fault{Row: row, Err: err})
	for i := range t.Spans {
		t.Spans[i][row] = convert.Missing
	}
}

// Malformed returns the faults of the rows of malformed records.
func (t *Table) Malformed() []column.Fault { return t.faults }

// AddNullRow adds a row of NULLs.
func (t *Table) AddNullRow(line int64) {
	for i := range t.Spans {
		t.Spans[i] = append(t.Spans[i], convert.Missing)
	}
	t.EndRow(line)
}

// Convert fills a vector for each field. It returns the first fault of each bad row, sorted by row.
func (t *Table) Convert(out []*column.Vector) []column.Fault {
	faults := t.faults
	for i, field := range t.fields {
		known := len(faults)
		faults = t.parsers[i].Column(out[i], t.Text, t.Spans[i], faults)
		for k := known; k < len(faults); k++ {
			faults[k].Err = t.explain(faults[k].Err, field)
		}
	}
	return column.FirstFaults(faults)
}

func (t *Table) explain(cause error, field column.Field) error {
	err := diag.From(cause)
	err.Message = "column " + field.Name + ": " + err.Message
	if t.inferred && field.Type != column.Varchar {
		wider := "VARCHAR"
		switch {
		case field.Type.IsNumber():
			wider = "DOUBLE, DECIMAL(p,s) or VARCHAR"
		case field.Type.IsNested():
			wider = "JSON"
		case field.Type == column.Date:
			wider = "TIMESTAMP or VARCHAR"
		}
		declare := "the type " + diag.Shorten(field.Type.String(), 60) + " was inferred from a sample; declare " + field.Name + " as " + wider +
			" in CREATE STREAM s (...) WITH (" + t.Options + "), or SET on_error = 'skip'"
		err.Hint = strings.TrimPrefix(err.Hint+"; "+declare, "; ")
	}
	return err
}
