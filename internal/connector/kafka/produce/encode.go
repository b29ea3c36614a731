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
	times      *times
	key, value appender
	// subjects are those of Avro, and changes is set for Debezium's events.
	subjects []*subject
	changes  *changeEncoder
	rowBytes int // in the last batch, as a guess for the next
}

func newEncoder(c *config.Config, fields []column.Field, key []int, zone *time.Location) (*encoder, error) {
	e := &encoder{times: newTimes(c, fields, zone)}
	e.key = e.times.spelling(config.NewKeyEncoder(e.times.fields, key, zone).Append)
	switch c.Format {
	case config.Raw:
		e.value = appendRaw
	case config.Debezium:
		e.changes = &changeEncoder{fields, key}
	case config.Avro:
		return e, e.useAvro(c, fields, key)
	default:
		lines := output.NewRecords(c.Delimiter, e.times.fields, zone)
		e.value = e.times.spelling(func(dst []byte, columns []*column.Vector, row int) ([]byte, bool) {
			dst = lines.Append(dst, columns, row)
			return dst[:len(dst)-1], true // without the line feed
		})
	}
	return e, nil
}

// records yields the records of some batches, which the caller may keep. A retraction is a
// tombstone, unless the next row has the same key and so replaces it anyway.
func (e *encoder) records(batches iter.Seq2[*column.Batch, error]) iter.Seq2[[]kgo.Record, error] {
	if e.changes != nil {
		return e.changes.records(batches)
	}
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
	e.times.spell(b)
	records := append(make([]kgo.Record, 0, len(held)+b.Rows), held...)
	// Never nil: Kafka tells an empty key or value from none. Records keep the arrays that it outgrows.
	text := make([]byte, 0, min(e.rowBytes*b.Rows*9/8, mostGuessed))
	for row := range b.Rows {
		var key, value []byte
		if longer, keyed := e.key(text, b.Columns, row); keyed {
			key, text = longer[len(text):], longer
		}
		if b.Weight(row) > 0 {
			if longer, ok := e.value(text, b.Columns, row); ok {
				value, text = longer[len(text):], longer
			}
		}
		if last := len(records) - 1; last >= 0 && key != nil && isTombstone(&records[last]) && bytes.Equal(records[last].Key, key) {
			records = records[:last]
		}
		records = append(records, kgo.Record{Key: key, Value: value})
	}
	e.rowBytes = len(text)/b.Rows + 1
	return records
}

func isTombstone(r *kgo.Record) bool { return r.Value == nil }
