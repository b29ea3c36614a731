package record

import (
	"bytes"

	"stsql/internal/convert"
)

// RawColumn is the name that the one column of the format raw gets.
const RawColumn = "line"

// AddLines adds a row for each line of the table's text, blank ones too. Every column is that line without its end.
func (t *Table) AddLines(line int64) {
	start := 0
	for text := range bytes.Lines(t.Text) {
		size := len(bytes.TrimSuffix(text[:len(text)-1], []byte{'\r'}))
		for i := range t.Spans {
			t.Spans[i] = append(t.Spans[i], convert.Span{Start: int32(start), End: int32(start + size)})
		}
		t.EndRow(line)
		start, line = start+len(text), line+1
	}
}
