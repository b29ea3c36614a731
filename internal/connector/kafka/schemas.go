package kafka

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/connector/kafka/registry"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// newSchemas returns the cache of a topic's schemas, or nil if its format has none.
func newSchemas(c *config.Config) (*registry.Cache, error) {
	if c.Format != config.Avro {
		return nil, nil
	}
	to, err := registry.New(c.Registry)
	return registry.NewCache(to), err
}

// fetchSchemas gets those that some answers need, before any of their records is handed out. An answer
// whose schemas cannot be had becomes a failed one, so an outage of the registry is like one of a broker,
// and decoding never waits. The price is that the batches are decompressed twice.
func (d *decoding) fetchSchemas(ctx context.Context, from []client.Place, answers map[int32]client.Fetched) {
	var failure error
	hasAvroKeys := d.mayHaveAvroKeys()
	buffer := readBatches()
	defer releaseBatches(buffer)
	for _, place := range from {
		answer := answers[place.Partition]
		for i := 0; i < len(answer.Batches) && failure == nil; i++ {
			buffer.Reset()
			buffer.Add(answer.Batches[i])
			for _, r := range batch.Between(buffer.Records, place.Offset, answer.Next.Offset) {
				if failure = d.schemas.Fetch(ctx, r.Value); failure == nil && hasAvroKeys {
					failure = d.schemas.Fetch(ctx, r.Key)
				}
				if failure != nil {
					break
				}
			}
		}
		if failure != nil && len(answer.Batches) > 0 {
			answers[place.Partition] = client.Fetched{Err: failure, Next: place.Position}
		}
	}
}

// schemaSample is the schemas that a sample of Avro records names.
type schemaSample struct {
	*registry.Cache
	values, keys map[uint32][]column.Field
}

// newSchemaSample returns nil for a format that has no schemas.
func newSchemaSample(c *config.Config) (*schemaSample, error) {
	cache, err := newSchemas(c)
	if cache == nil || err != nil {
		return nil, err
	}
	return &schemaSample{cache, map[uint32][]column.Field{}, map[uint32][]column.Field{}}, nil
}

// observeAvro adds a record to the sample. An error is the registry's.
func (in *inference) observeAvro(ctx context.Context, number int32, r batch.Record) error {
	s := in.schemas
	if err := in.observeAvroKey(ctx, r); err != nil || r.Value == nil && r.Err == nil {
		return err
	}
	if err := s.Fetch(ctx, r.Value); err != nil {
		return err
	}
	id, _, framed := registry.Unframe(r.Value)
	schema, fault := s.Schema(id)
	if !framed {
		fault = cmp.Or[error](r.Err, errNotFramed)
	}
	if fault == nil {
		s.values[id] = schema.Fields
		in.values.Records++
	} else if in.values.Reject(r.Offset, fault); in.malformed == nil {
		in.malformed = diag.From(fault)
		in.malformed.Message = fmt.Sprintf("partition %d, offset %d: %s", number, r.Offset, in.malformed.Message)
	}
	return nil
}

func (in *inference) observeAvroKey(ctx context.Context, r batch.Record) error {
	s, names := in.schemas, in.config.Key
	id, _, framed := registry.Unframe(r.Key)
	if !framed || len(names) == 0 || in.config.KeyFormat == "text" {
		in.observeKey(r)
		return nil
	}
	if err := s.Fetch(ctx, r.Key); err != nil {
		return err
	}
	// A key that cannot be read is a bad row later, and tells nothing now.
	if schema, _ := s.Schema(id); schema != nil && s.keys[id] == nil {
		for _, name := range names {
			if i := column.FindField(schema.Fields, name); i >= 0 || !schema.IsRecord {
				s.keys[id] = append(s.keys[id], column.Field{Name: name, Type: schema.Fields[max(i, 0)].Type})
			}
		}
	}
	return nil
}

// merged returns the columns of some schemas, first those of the one that was registered last.
func merged(schemas map[uint32][]column.Field) (fields []column.Field) {
	for _, id := range slices.SortedFunc(maps.Keys(schemas), func(a, b uint32) int { return cmp.Compare(b, a) }) {
		fields = typed.Merge(fields, schemas[id])
	}
	return typed.Declarable(fields)
}
