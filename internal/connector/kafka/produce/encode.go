package produce

import (
	"bytes"
	"iter"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
)

// encoder turns rows into records. It allocates for each batch, not for each row.
type encoder struct {
	times    *times
	key      *config.KeyEncoder
	values   *values
	keyBytes int // of the last batch, as a guess for the next
}

func newEncoder(c *config.Config, fields []column.Field, key []int, zone *time.Location) (*encoder, error) {
	times := newTimes(c, fields, zone)
	values, err := newValues(c, times.fields, zone)
	return &encoder{times: times, key: config.NewKeyEncoder(times.fields, key, zone), values: values}, err
}

// records yields the records of some batches, which the caller may keep. A retraction is a
// tombstone, unless the next row has the same key and so replaces it anyway.
func (e *encoder) records(batches iter.Seq2[*column.Batch, error]) iter.Seq2[[]kgo.Record, error] {
	return func(yield func([]kgo.Record, error) bool) {
		var held []kgo.Record // a tombstone that ended the last batch
		for b, err := range batches {
			var records []kgo.Record
			if err == nil {
				records, err = e.appendBatch(held, b)
			}
			if err != nil {
				yield(nil, err)
				return
			}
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
func (e *encoder) appendBatch(held []kgo.Record, b *column.Batch) ([]kgo.Record, error) {
	columns := e.times.spell(b)
	values, err := e.values.of(&column.Batch{Columns: columns, Rows: b.Rows})
	if err != nil {
		return nil, err
	}
	records := append(make([]kgo.Record, 0, len(held)+b.Rows), held...)
	keys := make([]byte, 0, e.keyBytes+e.keyBytes/8) // never nil: an empty key is not the same as none
	for row, value := range values {
		var key []byte
		if longer, keyed := e.key.Append(keys, columns, row); keyed {
			key, keys = longer[len(keys):], longer
		}
		if b.Weight(row) < 0 {
			value = nil
		}
		if last := len(records) - 1; last >= 0 && isTombstone(&records[last]) && bytes.Equal(records[last].Key, key) {
			records = records[:last]
		}
		records = append(records, kgo.Record{Key: key, Value: value})
	}
	e.keyBytes = len(keys)
	return records, nil
}

func isTombstone(r *kgo.Record) bool { return r.Value == nil }
