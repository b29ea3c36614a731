package local

import (
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
)

// In a session that is all in memory, a job commits after every step.
func BenchmarkCommitOfOneRow(b *testing.B) {
	s := streamOf(StreamSpec{})
	j, row := startJob(s.store, s, "j", false), batch(entry{1, 1, 1})
	b.ReportAllocs()
	for b.Loop() {
		j.publish(row, 0, false)
	}
}

func BenchmarkScan(b *testing.B) {
	const rows = 1 << 20
	s, out := streamOf(StreamSpec{Partitions: 1}), column.NewBatch(column.Types(fields))
	s.add(batch(numbered(0, rows)...))
	b.SetBytes(16 * rows)
	b.ReportAllocs()
	for b.Loop() {
		listing := must(s.List(connector.Request{Fields: fields, BatchRows: 4096}))
		splits, _, _ := listing.Splits()
		cursor := must(splits[0].Open(nil))
		for status := (connector.Status{}); status.State == connector.More; out.Reset() {
			var block connector.Block
			block, status, _ = cursor.Next()
			block.Decode(out)
			block.Release()
		}
		cursor.Close()
		listing.Close()
	}
}
