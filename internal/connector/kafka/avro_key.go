package kafka

import (
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/registry"
	"stsql/internal/diag"
	"stsql/internal/format/record"
	"stsql/internal/format/typed"
)

// avroKeys takes the key columns that an Avro value lacks from the record's key, which is Avro too, or text.
type avroKeys struct {
	required bool
	// readers is nil if keys are always text.
	readers *avroReaders
	// text reads other keys into table. Columns are the places of their fields among the stored ones.
	text    *keyReader
	table   *record.Table
	columns []int
	// key is that of one record, and merged the columns as they will be.
	key, merged *column.Batch
}

// newAvroKeys returns nil if no requested column is part of the key.
func newAvroKeys(d *decoding, parser typed.Parser) *avroKeys {
	wanted := newKeyReader(d.schema, d.stored)
	if wanted == nil {
		return nil
	}
	types := column.Types(wanted.fields)
	k := &avroKeys{
		required: d.schema.isTable, columns: wanted.columns, key: column.NewBatch(types), merged: column.NewBatch(types),
		text: newKeyReader(d.schema, wanted.fields), table: record.NewTable(wanted.fields, parser.Parser, false),
	}
	if d.mayHaveAvroKeys() {
		if k.readers = (&avroReaders{schemas: d.schemas, wanted: wanted.fields, parser: parser}); len(d.schema.key) == 1 {
			k.readers.only = wanted.fields[0].Name
		}
	}
	return k
}

// mayHaveAvroKeys reports whether a key that starts like Avro is read as such. Any bytes may start so.
func (d *decoding) mayHaveAvroKeys() bool {
	key := d.schema.keyFields()
	return d.config.KeyFormat == "avro" || d.config.KeyFormat == "" && len(key) > 0 && (len(key) > 1 || key[0].Type != column.Bytes)
}

// complete fills in the stored columns, which have a row for each record, and appends the faults that it finds.
func (k *avroKeys) complete(stored []*column.Vector, records []batch.Record, faults []column.Fault) []column.Fault {
	k.merged.Reset()
	done := 0
	for row := range records {
		if !k.lacks(stored, row) {
			continue
		}
		err := k.read(records[row : row+1])
		for i, c := range k.columns {
			merged := k.merged.Columns[i]
			if merged.AppendRange(stored[c], done, row); stored[c].IsNull(row) && err == nil {
				merged.AppendRange(k.key.Columns[i], 0, 1)
			} else {
				merged.AppendRange(stored[c], row, row+1)
			}
			if err == nil && k.required && merged.IsNull(row) {
				err = noPrimaryKey(k.text.fields[i])
			}
		}
		if done = row + 1; err != nil {
			faults = append(faults, column.Fault{Row: row, Err: err})
		}
	}
	for i := 0; i < len(k.columns) && done > 0; i++ {
		merged, v := k.merged.Columns[i], stored[k.columns[i]]
		merged.AppendRange(v, done, len(records))
		*merged, *v = *v, *merged
	}
	return faults
}

func (k *avroKeys) lacks(stored []*column.Vector, row int) bool {
	for _, c := range k.columns {
		if stored[c].IsNull(row) {
			return true
		}
	}
	return false
}

// read makes key that of the one record.
func (k *avroKeys) read(one []batch.Record) error {
	var faults []column.Fault
	k.key.Reset()
	if _, _, framed := registry.Unframe(one[0].Key); framed && k.readers != nil {
		reader, body, err := k.readers.of(one[0].Key)
		if err == nil {
			err = reader.decoder.Decode(reader.rows, body)
		}
		if faults = reader.flush(k.key.Columns, 1, nil); err != nil {
			faults = []column.Fault{{Err: err}}
		}
	} else {
		k.table.Reset(k.table.Text[:0])
		k.table.AddNullRow(0)
		faults = append(k.text.fill(k.table, one, nil), k.table.Convert(k.key.Columns)...)
	}
	if len(faults) == 0 {
		return nil
	}
	err := diag.From(faults[0].Err)
	if !strings.HasPrefix(err.Message, inKey) {
		err.Message = inKey + err.Message
	}
	return err
}
