package kafka

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/connector/kafka/registry"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/inflate"
	"stsql/internal/format/record"
)

// decoding is how a scan turns records into rows. It is safe for concurrent use.
type decoding struct {
	config  *config.Config
	schema  schema
	request connector.Request
	// stored are the requested fields that are not hidden.
	stored   []column.Field
	isHidden []bool
	plan     *csv.Plan       // only for CSV and TSV
	schemas  *registry.Cache // only for Avro
	decoders sync.Pool
}

// decoder is what one goroutine needs to decode a block.
type decoder struct {
	// other, if it is set, takes the place of all but vectors.
	other valueDecoder

	table   *record.Table
	json    *objects
	csv     csv.Decoder
	keys    *keyReader // nil if no requested column is part of the key
	vectors []*column.Vector
}

func newDecoding(c *config.Config, declared schema, request connector.Request) (_ *decoding, err error) {
	d := &decoding{config: c, schema: declared, request: request}
	for _, field := range request.Fields {
		isHidden := slices.Contains(hiddenFields, field) && !declared.stores(field.Name)
		if d.isHidden = append(d.isHidden, isHidden); !isHidden {
			d.stored = append(d.stored, field)
		}
	}
	if d.schemas, err = newSchemas(c); c.Delimiter != 0 {
		d.plan, err = csv.Header{Dialect: dialectOf(c), Names: column.Names(declared.fields)}.Plan(d.stored, nil)
	}
	d.decoders.New = func() any {
		if other := d.newValueDecoder(); other != nil {
			return &decoder{other: other}
		}
		table := record.NewTable(d.stored, *c.Parser(request.Zone), request.Inferred)
		table.Options = "connector = 'kafka', brokers = ..., topic = ..."
		objects := newObjects(d.stored)
		if table.WarnOfUnsampled(request.Notices); request.Inferred && len(d.stored) == len(declared.fields) {
			objects.decoder.Unknown = record.Unsampled(request.Notices)
		}
		return &decoder{table: table, json: objects, keys: newKeyReader(declared, d.stored)}
	}
	return d, err
}

func dialectOf(c *config.Config) csv.Dialect {
	return csv.Dialect{Syntax: csv.Syntax{Delimiter: c.Delimiter}, NoHeader: true, KeepsEmptyRows: true}
}

// decode fills out with the rows of some records: one for each, but for Debezium's.
func (d *decoding) decode(out *column.Batch, partition int32, records []batch.Record) (faults []column.Fault) {
	w := d.decoders.Get().(*decoder)
	defer d.decoders.Put(w)
	w.vectors = w.vectors[:0]
	for i, v := range out.Columns {
		if !d.isHidden[i] {
			w.vectors = append(w.vectors, v)
		}
	}
	if w.other != nil {
		records, faults = w.other.decode(out, w.vectors, records)
	} else {
		faults = d.decodeText(w, out, records)
	}
	for i, v := range out.Columns {
		if d.isHidden[i] {
			fillHidden(v, d.request.Fields[i], partition, records)
		}
	}
	return column.FirstFaults(faults)
}

func (d *decoding) decodeText(w *decoder, out *column.Batch, records []batch.Record) (faults []column.Fault) {
	if d.plan == nil {
		w.json.reset()
		for row := range records {
			w.json.add(records[row].Value)
		}
		w.json.decode(w.table)
	} else {
		w.table.Reset(w.table.Text[:0])
		for row := range records {
			w.csv.DecodeRecord(w.table, d.plan, records[row].Value)
		}
	}
	faults = d.checkValues(out, records)
	if w.keys != nil {
		faults = w.keys.complete(w.table, records, faults)
	}
	return append(faults, w.table.Convert(w.vectors)...)
}

// checkValues deals with the records that have no value to decode, and so have become rows of NULLs.
func (d *decoding) checkValues(out *column.Batch, records []batch.Record) (faults []column.Fault) {
	for row := range records {
		var err error
		switch r := &records[row]; {
		case r.Err != nil:
			err = unreadable(r)
		case r.Value == nil && d.schema.isTable:
			for len(out.Weights) < len(records) {
				out.Weights = append(out.Weights, 1)
			}
			out.Weights[row] = -1
		case r.Value == nil:
			err = diag.Errorf("the record is a tombstone: it has no value, and deletes the key %s", diag.Quote(r.Key)).
				Hintf("to apply deletions, read the topic with CREATE TABLE and a PRIMARY KEY; to pass them, use on_error = 'skip'")
		case d.plan == nil && isBlank(r.Value):
			err = diag.Errorf("the record's value is empty")
		}
		if err != nil {
			faults = append(faults, column.Fault{Row: row, Err: err})
		}
	}
	return faults
}

func unreadable(r *batch.Record) error {
	err := diag.Errorf("the record's batch is unreadable: %v", r.Err)
	if errors.Is(r.Err, inflate.ErrTooLarge) {
		err.Hint = "have the producer write smaller batches; to pass this one, use on_error = 'skip'"
	}
	return err
}

func isBlank(text []byte) bool {
	return len(text) == 0 || text[0] <= ' ' && len(bytes.TrimLeft(text, " \t\r\n")) == 0
}
