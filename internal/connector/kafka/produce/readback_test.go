package produce

import (
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka"
	"stsql/internal/convert"
)

// readBack reads the topic, which has one partition, with the source.
func (j *job) readBack(zone *time.Location) *column.Batch {
	source, err := kafka.New(j.options)
	j.must(err)
	j.must(source.DeclareTable(j.request.Fields, j.request.Key))
	woken := make(chan struct{}, 1)
	wake := func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
	listing, err := source.List(connector.Request{Fields: j.request.Fields, BatchRows: 100, Zone: zone, Wake: wake})
	j.must(err)
	defer listing.Close()
	splits, _, err := listing.Splits()
	j.must(err)
	cursor, err := splits[0].Open(wake)
	j.must(err)
	defer cursor.Close()

	all := column.NewBatch(column.Types(j.request.Fields))
	for {
		block, status, err := cursor.Next()
		j.must(err)
		if block != nil {
			some := column.NewBatch(all.Types())
			for _, fault := range block.Decode(some) {
				j.Fatal(fault.Err)
			}
			all.Append(some)
			block.Release()
		}
		if status.State == connector.Fetching {
			<-woken
		} else if status.State != connector.More {
			return all
		}
	}
}

// spell writes rows as job.batch reads them.
func spell(b *column.Batch) (rows []string) {
	for row := range b.Rows {
		var cells []string
		for _, v := range b.Columns {
			cells = append(cells, convert.String(v, row, time.UTC))
		}
		rows = append(rows, map[int64]string{-1: "~"}[b.Weight(row)]+strings.Join(cells, "|"))
	}
	return rows
}

func TestTheSourceReadsTheSameValuesInAnotherZone(t *testing.T) {
	types := []column.Type{
		column.Timestamp, column.Varchar, column.Bytes, column.Date, column.Double, column.Decimal(38, 10), column.BigInt, column.Boolean,
	}
	var fields []column.Field
	for i, t := range types {
		fields = append(fields, column.Field{Name: string(rune('a' + i)), Type: t})
	}
	rows := []string{
		"2026-10-25 00:30:00.000001| é\t\"x\",;\r\n|\\x00ff0a|2026-01-31|0.1|-9999999999999999999999999999.9999999999|-9223372036854775808|true",
		"0001-01-01 00:00:00||\\x|0001-01-01|NaN|0|0|false",
		"9999-12-31 23:59:59.999999|null|\\x5c78|9999-12-31|-Infinity|0.0000000001|9223372036854775807|true",
	}
	for _, options := range [][]string{{"format", "json"}, {"format", "csv"}, {"format", "tsv"}, {"delimiter", "-"}, {"format", "json", "timestamp_unit", "us"}} {
		for name, key := range map[string][]int{"stream": nil, "time": {0}, "text": {1}, "bytes": {2}, "all": {0, 1, 2, 3, 4, 5, 6, 7}} {
			t.Run(strings.Join(options, " ")+" "+name, func(t *testing.T) {
				j := start(t, 1, options...)
				j.request.Fields, j.request.Key, j.request.Zone = fields, key, time.FixedZone("east", 9*3600)
				written := slices.Clone(rows)
				if key == nil {
					written = append(written, strings.Repeat("|NULL", len(fields))[1:])
				} else {
					// A tombstone brings back only the key.
					for _, row := range rows {
						cells := strings.Split(row, "|")
						for i := range cells {
							if !slices.Contains(key, i) {
								cells[i] = "NULL"
							}
						}
						written = append(written, "~"+strings.Join(cells, "|"))
					}
				}
				j.publish(j.open(), written...)
				if got, want := spell(j.readBack(time.FixedZone("west", -7*3600))), spell(j.batch(written...)); !slices.Equal(got, want) {
					t.Errorf("read\n%q, wrote\n%q", got, want)
				}
			})
		}
	}
}
