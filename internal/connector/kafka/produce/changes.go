package produce

import (
	"bytes"
	"iter"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/format/debezium"
)

// changeEncoder turns a table's changes into Debezium's events.
type changeEncoder struct {
	fields []column.Field
	key    []int
}

// records makes one update of a retraction and the row that follows with its key. Any other retraction is a deletion and a tombstone.
func (e changeEncoder) records(batches iter.Seq2[*column.Batch, error]) iter.Seq2[[]kgo.Record, error] {
	return func(yield func([]kgo.Record, error) bool) {
		var records []kgo.Record
		var retractedKey, retracted []byte
		addDeletion := func() {
			if retracted != nil {
				records = append(records, kgo.Record{Key: retractedKey, Value: debezium.Event(retracted, nil)}, kgo.Record{Key: retractedKey})
				retracted = nil
			}
		}
		for b, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			keyFields, keyColumns := column.Pick(nil, e.fields, e.key), column.Pick(nil, b.Columns, e.key)
			for row := range b.Rows {
				key, value := debezium.AppendRow(nil, keyFields, keyColumns, row), debezium.AppendRow(nil, e.fields, b.Columns, row)
				if b.Weight(row) < 0 || !bytes.Equal(key, retractedKey) {
					addDeletion()
				}
				if b.Weight(row) < 0 {
					retractedKey, retracted = key, value
				} else {
					records, retracted = append(records, kgo.Record{Key: key, Value: debezium.Event(retracted, value)}), nil
				}
			}
			if !yield(records, nil) {
				return
			}
			records = nil
		}
		addDeletion()
		yield(records, nil)
	}
}
