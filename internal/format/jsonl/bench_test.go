package jsonl

import (
	"fmt"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// BenchmarkShapes finds values in lines that take turns among some shapes: one, a few, and
// so many that each line is read alone.
func BenchmarkShapes(b *testing.B) {
	const rows = 2000
	fields := []column.Field{{Name: "id", Type: column.BigInt}, {Name: "ts", Type: column.Timestamp}}
	for _, shapes := range []int{1, 4, 99} {
		b.Run(fmt.Sprint(shapes), func(b *testing.B) {
			var data []byte
			for i := range rows {
				data = fmt.Appendf(data, `{"id":%d,"key%d":"shop-%d","amount":%d.25,"ts":"2026-01-01 00:00:00"}`+"\n", 1_000_000+i, i%shapes, i, i+1)
			}
			d, table := NewDecoder(fields), record.NewTable(fields, *convert.NewParser(time.UTC), false)
			b.ReportAllocs()
			for b.Loop() {
				table.Reset(data)
				d.Decode(table, 1)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
