package file

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
)

// BenchmarkScan reads 3 of 7 columns from a file, on one core.
func BenchmarkScan(b *testing.B) {
	const rows = 100_000
	const header = "order_id,user_id,shop,city,amount,sku,ts\n"
	for _, input := range []struct{ name, header, row string }{
		{"plain.jsonl", "", `{"order_id":%d,"user_id":%d,"shop":"shop-%d","city":"%s","amount":%.2f,"sku":"SKU-%06d-A","ts":"%s"}`},
		{"escaped.jsonl", "", `{"order_id":%d,"user_id":%d,"shop":"shop\t%d","city":"%s","amount":%.2f,"sku":"SKU-%06d-A","ts":"%s"}`},
		{"escaped.csv", header, `%d,%d,"shop ""%d""",%s,%.2f,SKU-%06d-A,%s`},
		{"plain.csv", header, `%d,%d,shop-%d,%s,%.2f,SKU-%06d-A,%s`},
		{"quoted.csv", header, `"%d","%d","shop-%d","%s","%.2f","SKU-%06d-A","%s"`},
	} {
		b.Run(input.name, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 1))
			var content strings.Builder
			content.WriteString(input.header)
			for i := range rows {
				fmt.Fprintf(&content, input.row+"\n", 1_000_000_000+i, r.IntN(200_000), r.IntN(2000), pick(r, "Lagos", "Pune", "北京", "San Francisco"),
					r.Float64()*1000, r.IntN(100_000), fmt.Sprintf("2026-01-01 00:00:%02d.%03d", i/1000%60, i%1000))
			}
			benchmarkScan(b, must(New(optionMap{"path": input.name}, folder(b, input.name, content.String()))))
		})
	}
}

func benchmarkScan(b *testing.B, source *Source) {
	request := requestOf("shop VARCHAR, amount DECIMAL, ts TIMESTAMP")
	request.BatchRows = 2048
	split, batch, rows := must(splitsOf(source, request))[0], column.NewBatch(column.Types(request.Fields)), 0
	b.ReportAllocs()
	for b.Loop() {
		c := must(split.Open(nil))
		for last := false; !last; rows += batch.Rows {
			block, isLast, err := next(c)
			batch.Reset()
			if faults := must(block, err).Decode(batch); len(faults) > 0 {
				b.Fatal(faults[0].Err)
			}
			block.Release()
			last = isLast
		}
		c.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rows), "ns/row")
}

func BenchmarkSave(b *testing.B) {
	var files []string
	for i := range 5000 {
		files = append(files, fmt.Sprintf("%d.csv", i), fmt.Sprintf("a\n%d\n", i))
	}
	request := requestOf("a INT")
	request.Follow = true
	listing := must(must(New(optionMap{"path": ".", "follow": "true"}, folder(b, files...))).List(request))
	defer listing.Close()
	splits, _, _ := listing.Splits()
	var places []connector.Place
	for _, split := range splits {
		places = append(places, connector.Place{Split: split})
	}
	for b.Loop() {
		b.SetBytes(int64(len(must(listing.(connector.Saver).Save(places)))))
	}
}
