// Package operatortest helps to test operators on their own.
package operatortest

import (
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/operator"
)

// Ints returns a batch with a BIGINT column for each list of values.
func Ints(columns ...[]int64) *column.Batch {
	b := &column.Batch{Rows: len(columns[0])}
	for _, values := range columns {
		b.Columns = append(b.Columns, &column.Vector{Type: column.BigInt, Ints: values})
	}
	return b
}

// Recorder is the operator after the one under test.
type Recorder struct {
	// Rows has each row as its values joined by "|", unless CountOnly is set.
	Rows         []string
	CountOnly    bool
	Count        int
	LargestBatch int
	Watermark    int64
}

// Emitter returns an emitter that pushes to r.
func (r *Recorder) Emitter(batchRows int) operator.Emitter {
	return operator.Emitter{Context: operator.Context{BatchRows: batchRows}, Next: r}
}

// Push records a batch.
func (r *Recorder) Push(b *column.Batch) error {
	r.Count, r.LargestBatch = r.Count+b.Rows, max(r.LargestBatch, b.Rows)
	for row := 0; row < b.Rows && !r.CountOnly; row++ {
		var cells []string
		for _, v := range b.Columns {
			cells = append(cells, convert.String(v, row, time.UTC))
		}
		r.Rows = append(r.Rows, strings.Join(cells, "|"))
	}
	return nil
}

// Advance records a watermark.
func (r *Recorder) Advance(watermark int64) error {
	r.Watermark = watermark
	return nil
}

// SavedRows returns how many rows of state an operator has.
func SavedRows(op operator.Stateful) int {
	rows := 0
	op.Save(func(b *column.Batch) { rows += b.Rows })
	return rows
}
