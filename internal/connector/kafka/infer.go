package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/record"
	"stsql/internal/format/typed"
)

// The bounds of a sample. Its partitions share the bytes and the records equally.
const (
	sampleBytes      = 2 << 20
	sampleRecords    = 10_000
	samplePartitions = 16
	// sampleFetches is how often a partition is fetched from while it gives no value.
	sampleFetches = 64
)

// Infer returns the columns that a sample of the partitions has, and declares them. The sample begins
// where a scan would, or before that if few records follow. It does not wait for records.
func (s *Source) Infer(ctx context.Context, zone *time.Location) ([]column.Field, error) {
	if s.config.Format == config.Raw {
		fields := []column.Field{{Name: "line", Type: column.Varchar}}
		return fields, s.Declare(fields)
	}
	schemas, err := newSchemaSample(s.config)
	if err != nil {
		return nil, err
	} else if schemas != nil {
		defer schemas.Close()
	}
	c, err := client.New(s.config)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	zone = cmp.Or(zone, time.UTC)
	from, _ := s.config.Start.Instant(s.Clock.Now(), zone)
	_, extents, err := survey(ctx, c, s.config.Topic, s.config.Start.Latest, from)
	if err != nil {
		return nil, err
	}
	var filled []int32
	for number, e := range extents {
		if e.earliest < e.stable && len(filled) < samplePartitions {
			filled = append(filled, int32(number))
		}
	}
	parser := *s.config.Parser(zone)
	in := inference{config: s.config, client: c, shares: len(filled), values: record.NewSample(parser), keys: record.NewSample(parser)}
	in.schemas = schemas
	for _, number := range filled {
		if err := in.read(ctx, number, extents[number]); err != nil {
			return nil, err
		}
	}
	fields, err := in.fields()
	if err != nil {
		return nil, err
	}
	return fields, s.Declare(fields)
}

type inference struct {
	config       *config.Config
	client       *client.Client
	shares       int
	values, keys *record.Sample
	header       csv.Header
	schemas      *schemaSample // only for Avro
	// malformed is the sample's first error, with its place.
	malformed *diag.Error
}

func (in *inference) seen() int { return in.values.Records + in.values.Malformed }

// read adds one partition's share to the sample.
func (in *inference) read(ctx context.Context, number int32, e extent) error {
	share, before := sampleRecords/in.shares, in.seen()
	offset := max(min(e.start, e.stable-int64(share)), e.earliest)
	var buffer batch.Buffer
	for fetches := 0; fetches < sampleFetches && offset < e.stable && in.seen() == before; fetches++ {
		// A sample is as good from any replica and any history.
		from := client.Place{Partition: number, Position: batch.Position{Offset: offset, Epoch: batch.NoEpoch}, LeaderEpoch: batch.NoEpoch}
		answers, err := in.client.Fetch(ctx, e.leader.Address, client.Fetch{
			Topic: in.config.Topic, From: []client.Place{from}, PartitionBytes: sampleBytes / in.shares,
		})
		answer := answers[number]
		if err = cmp.Or(err, answer.Err); err != nil {
			return err
		}
		for _, b := range answer.Batches {
			buffer.Reset()
			buffer.Add(b)
			for _, r := range batch.Between(buffer.Records, offset, e.stable) {
				if in.schemas != nil {
					err = in.observeAvro(ctx, number, r)
				} else {
					in.observe(number, r)
				}
				if err != nil || in.seen()-before >= share {
					return err
				}
			}
		}
		offset = max(offset, answer.Next.Offset)
	}
	return nil
}

func (in *inference) observe(number int32, r batch.Record) {
	switch {
	case r.Err != nil:
		in.values.Reject(r.Offset, r.Err)
	case in.config.Format == config.JSON:
		observeJSON(in.values, r.Value, r.Offset)
	case len(r.Value) > 0:
		if len(in.header.Names) == 0 {
			in.header, _ = csv.ReadHeader(r.Value, dialectOf(in.config)) // one with too many fields is malformed below
		}
		in.header.Observe(in.values, record.Terminate(slices.Clip(r.Value)), r.Offset)
	}
	in.observeKey(r)
	if in.malformed == nil && in.values.FirstError != nil {
		cause := diag.From(in.values.FirstError)
		in.malformed = diag.Errorf("partition %d, offset %d: %s", number, r.Offset, cause.Message).Hintf("if the values are not JSON, set the option format to csv, tsv or raw")
		if in.config.Format != config.JSON {
			in.malformed.Hint = cause.Hint
		} else if len(r.Value) > 0 && r.Value[0] == 0 {
			in.malformed.Hint = "the values seem to be Avro; set the option schema_registry"
		}
	}
}

func (in *inference) observeKey(r batch.Record) {
	if key := in.config.Key; len(key) > 1 {
		observeJSON(in.keys, r.Key, r.Offset)
	} else if len(key) == 1 && len(r.Key) > 0 {
		in.keys.Column([]byte(key[0])).Text(r.Key)
	}
}

// fields returns the columns of the values, after those that only the keys have.
func (in *inference) fields() ([]column.Field, error) {
	const declare = "declare the columns with CREATE STREAM"
	cannot := func(why string) *diag.Error {
		return diag.Errorf("cannot infer the columns of the topic '%s': %s", in.config.Topic, why).Hintf(declare)
	}
	values, keys := schema{fields: in.values.Fields()}, in.keys.Fields()
	if in.schemas != nil {
		values.fields, keys = merged(in.schemas.values), typed.Merge(merged(in.schemas.keys), keys)
	}
	switch {
	case in.values.TooWide:
		return nil, cannot("there are more than " + diag.Count(record.MaxColumns, "column"))
	case in.malformed != nil && in.values.Records == 0:
		return nil, cannot("no record is readable: "+in.malformed.Message).Hintf("%s", cmp.Or(in.malformed.Hint, declare))
	case in.values.Records == 0:
		return nil, cannot("it has no records yet").Hintf("to wait for some, " + declare)
	case len(values.fields) == 0:
		return nil, cannot("its objects have no fields")
	}
	keys = slices.DeleteFunc(keys, func(f column.Field) bool { return values.stores(f.Name) })
	return append(keys, values.fields...), nil
}
