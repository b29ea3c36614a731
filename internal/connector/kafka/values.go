package kafka

import (
	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
	"stsql/internal/format/typed"
)

// valueDecoder reads a format that is not JSON or CSV. One goroutine may use it at a time.
type valueDecoder interface {
	// decode fills the stored columns of out. It returns the record of each row, and the faults of the bad ones.
	decode(out *column.Batch, stored []*column.Vector, records []batch.Record) ([]batch.Record, []column.Fault)
}

// newValueDecoder returns nil for JSON and CSV.
func (d *decoding) newValueDecoder() valueDecoder {
	parser := typed.Parser{Parser: *d.config.Parser(d.request.Zone), Zone: d.request.Zone}
	switch d.config.Format {
	case config.Raw:
		return rawValues{}
	case config.Avro:
		return newAvroValues(d, parser)
	case config.Debezium:
		return &changeEvents{events: debezium.NewDecoder(d.stored, column.Names(d.schema.keyFields()), parser.Parser, d.config.Decimals)}
	}
	return nil
}

// rawValues gives each value as it is. A tombstone is NULL.
type rawValues struct{}

func (rawValues) decode(_ *column.Batch, stored []*column.Vector, records []batch.Record) (_ []batch.Record, faults []column.Fault) {
	for row := range records {
		r := &records[row]
		if r.Err != nil {
			faults = append(faults, column.Fault{Row: row, Err: unreadable(r)})
		}
		for _, v := range stored {
			if r.Value == nil {
				v.AppendNulls(1)
			} else if v.Type == column.Bytes {
				v.AppendText(r.Value)
			} else if err := typed.AppendVarchar(v, r.Value); err != nil {
				faults = append(faults, column.Fault{Row: row, Err: diag.From(err).Hintf("declare the column as BYTES")})
			}
		}
	}
	return records, faults
}

// changeEvents reads Debezium's events, of which each gives up to two rows.
type changeEvents struct {
	events *debezium.Decoder
	rows   []batch.Record
}

func (c *changeEvents) decode(out *column.Batch, stored []*column.Vector, records []batch.Record) ([]batch.Record, []column.Fault) {
	for i := range records {
		if r := &records[i]; r.Err != nil {
			c.events.Reject(r.Offset, unreadable(r))
		} else {
			c.events.Add(r.Offset, r.Value, r.Key)
		}
	}
	faults := c.events.Fill(out, stored)
	c.rows = c.rows[:0]
	for _, offset := range out.Origin.Lines {
		for records[0].Offset < offset {
			records = records[1:]
		}
		c.rows = append(c.rows, records[0])
	}
	return c.rows, faults
}
