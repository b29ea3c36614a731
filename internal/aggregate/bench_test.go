package aggregate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"stsql/internal/column"
)

// Random values go to ten groups. Every result is read after each batch, as a job without a window does;
// a list, which grows with its group, only at the end. The time for each row should not grow with their number.
func BenchmarkAggregates(b *testing.B) {
	const batch, groups = 1000, 10
	for _, c := range []struct {
		name     string
		function Function
		packed   bool
	}{
		{"variance", newVariance(column.Double, true, false), false},
		{"median", newPercentile(column.Double, 0.5, false), false},
		{"approx_percentile", newApproxPercentile(0.99), false},
		{"approx_count_distinct", newApproxCount(), false},
		{"last_value", newPick(column.Double, true), true},
		{"array_agg", newList(column.Array(column.Double), "", false), true},
	} {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/rows=%d", c.name, rows), func(b *testing.B) {
				owners, all, out := make([]int32, batch), column.Sequence(nil, 0, groups), column.NewVector(c.function.Result)
				for row := range owners {
					owners[row] = int32(row % groups)
				}
				batches := randomBatches(rows/batch, batch, c.packed)
				for b.Loop() {
					a := c.function.New()
					a.Grow(groups)
					for i, values := range batches {
						if a.Update(owners, values, nil); !out.Type.IsArray() || i == len(batches)-1 {
							out.Reset()
							a.Finish(all, out)
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			})
		}
	}
}

// randomBatches returns DOUBLEs or, if packed, what pack makes of them with no keys.
func randomBatches(count, rows int, packed bool) (batches []*column.Vector) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		values, forms := doubles(), column.NewVector(column.Bytes)
		for row := range rows {
			values.Floats = append(values.Floats, 100*random.ExpFloat64())
			forms.AppendText(append(values.AppendOrdered(nil, row, column.Direction{}), make([]byte, offsetBytes)...))
		}
		if packed {
			values = forms
		}
		batches = append(batches, values)
	}
	return batches
}
