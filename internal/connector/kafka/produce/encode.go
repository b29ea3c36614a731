package produce

import (
	"bytes"
	"iter"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/format/output"
)

// encoder turns rows into records. It allocates for each batch, not for each row.
type encoder struct {
	times    *times
	key      *config.KeyEncoder
	value    output.Records
	rowBytes int // in the last batch, as a guess for the next
}

func newEncoder(c *config.Config, fields []column.Field, key []int, zone *time.Location) *encoder {
	times := newTimes(c, fields, zone)
	return &encoder{times: times, key: config.NewKeyEncoder(times.fields, key, zone), value: output.NewRecords(c.Delimiter, times.fields, zone)}
}

// records yields the records of some batches, which the caller may keep. A retraction is a
// tombstone, unless the next row has the same key and so replaces it anyway.
func (e *encoder) records(batches iter.Seq2[*column.Batch, error]) iter.Seq2[[]kgo.Record, error] {
	return func(yield func([]kgo.Record, error) bool) {
		var held []kgo.Record // a tombstone that ended the last batch
		for b, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			records := e.appendBatch(held, b)
			ready := len(records)
			if ready > 0 && isTombstone(&records[ready-1]) {
				ready--
			}
			if held = records[ready:]; !yield(records[:ready], nil) {
				return
			}
		}
		yield(held, nil)
	}
}

// appendBatch returns a new slice with the held records and then those of b.
func (e *encoder) appendBatch(held []kgo.Record, b *column.Batch) []kgo.Record {
	const mostGuessed = 16 << 20
	columns := e.times.spell(b)
	records := append(make([]kgo.Record, 0, len(held)+b.Rows), held...)
	// Never nil: Kafka tells an empty key or value from none. Records keep the arrays that it outgrows.
	text := make([]byte, 0, min(e.rowBytes*b.Rows*9/8, mostGuessed))
	for row := range b.Rows {
		var key, value []byte
		if longer, keyed := e.key.Append(text, columns, row); keyed {
			key, text = longer[len(text):], longer
		}
		if b.Weight(row) > 0 {
			longer := e.value.Append(text, columns, row)
			value, text = longer[len(text):len(longer)-1], longer // without the line feed
		}
		if last := len(records) - 1; last >= 0 && isTombstone(&records[last]) && bytes.Equal(records[last].Key, key) {
			records = records[:last]
		}
		records = append(records, kgo.Record{Key: key, Value: value})
	}
	e.rowBytes = len(text)/b.Rows + 1
	return records
}

func isTombstone(r *kgo.Record) bool { return r.Value == nil }
