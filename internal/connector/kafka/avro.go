package kafka

import (
	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/registry"
	"stsql/internal/diag"
	"stsql/internal/format/avro"
	"stsql/internal/format/typed"
)

// avroValues reads each value by the schema that it was written with.
type avroValues struct {
	*decoding
	readers avroReaders
	keys    *avroKeys // nil if no requested column is part of the key
}

func newAvroValues(d *decoding, parser typed.Parser) *avroValues {
	return &avroValues{decoding: d, readers: avroReaders{schemas: d.schemas, wanted: d.stored, parser: parser}, keys: newAvroKeys(d, parser)}
}

func (a *avroValues) decode(out *column.Batch, stored []*column.Vector, records []batch.Record) ([]batch.Record, []column.Fault) {
	faults := a.checkValues(out, records)
	// Neighbours that have the same schema are converted together.
	var open *avroReader
	for row := range records {
		reader, body, err := a.readers.of(records[row].Value)
		if reader != open {
			faults, open = open.flush(stored, row, faults), reader
		}
		if reader != nil {
			err = reader.decoder.Decode(reader.rows, body)
		} else {
			for _, v := range stored {
				v.AppendNulls(1)
			}
		}
		if err != nil && records[row].Value != nil {
			faults = append(faults, column.Fault{Row: row, Err: err})
		}
	}
	if faults = open.flush(stored, len(records), faults); a.keys != nil {
		faults = a.keys.complete(stored, records, faults)
	}
	return records, faults
}

// avroReaders has those of the schemas that have come lately.
type avroReaders struct {
	schemas *registry.Cache
	wanted  []column.Field
	parser  typed.Parser
	// only is the name to give to a value that is no record, if not its own.
	only string
	byID map[uint32]*avroReader
}

// avroReader collects the rows of one schema.
type avroReader struct {
	decoder *avro.Decoder
	mapping *typed.Mapping
	rows    *column.Batch
}

var errNotFramed = diag.Errorf("it is not Avro from a schema registry, which starts with a zero byte and the id of its schema").
	Hintf("check the option format")

// of returns the reader of a key or a value, and the part that is for it to read.
func (r *avroReaders) of(data []byte) (*avroReader, []byte, error) {
	const most = 64
	id, body, framed := registry.Unframe(data)
	if !framed {
		return nil, nil, errNotFramed
	} else if reader := r.byID[id]; reader != nil {
		return reader, body, nil
	}
	schema, err := r.schemas.Schema(id)
	if err != nil {
		return nil, nil, err
	}
	has := schema.Fields
	if !schema.IsRecord && r.only != "" {
		has = []column.Field{{Name: r.only, Type: has[0].Type}}
	}
	if r.byID == nil || len(r.byID) == most {
		r.byID = map[uint32]*avroReader{}
	}
	m := typed.NewMapping(has, r.wanted, r.parser)
	r.byID[id] = &avroReader{avro.NewDecoder(schema, m.Columns, r.parser.Zone), m, column.NewBatch(column.Types(m.Fields))}
	return r.byID[id], body, nil
}

// flush moves the rows so far, which lie just before the row end, to out. The reader may be nil.
func (r *avroReader) flush(out []*column.Vector, end int, faults []column.Fault) []column.Fault {
	if r == nil {
		return faults
	}
	for _, fault := range r.mapping.Append(out, r.rows, nil) {
		faults = append(faults, column.Fault{Row: end - r.rows.Rows + fault.Row, Err: fault.Err})
	}
	r.rows.Reset()
	return faults
}
