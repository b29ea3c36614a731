package kafka

import (
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/format/record"
)

// block is the records of a partition from the offset first up to end. They are in batches or in shared.
type block struct {
	partition  *partition
	first, end int64
	batches    []batch.Batch
	shared     *sharedBatch

	// Decode finds the records.
	buffer  *batch.Buffer
	records []batch.Record
}

// sharedBatch is a batch that several blocks have parts of. The first to be decoded reads it for all.
type sharedBatch struct {
	batch  batch.Batch
	read   sync.Once
	buffer batch.Buffer
}

var buffers = sync.Pool{New: func() any { return new(batch.Buffer) }}

func (b *block) Decode(out *column.Batch) []column.Fault {
	if shared := b.shared; shared != nil {
		shared.read.Do(func() { shared.buffer.Add(shared.batch) })
		b.records = shared.buffer.Records
	} else {
		b.buffer = buffers.Get().(*batch.Buffer)
		for _, each := range b.batches {
			b.buffer.Add(each)
		}
		b.records = b.buffer.Records
	}
	b.records = batch.Between(b.records, b.first, b.end)
	offsets := column.Resize(out.Origin.Lines, len(b.records))
	for row := range b.records {
		offsets[row] = b.records[row].Offset
	}
	out.Rows, out.Origin = len(offsets), column.Origin{Split: b.partition.name, Unit: "offset", Lines: offsets}
	return b.partition.scan.decoding.decode(out, b.partition.number, b.records)
}

// Record returns the value at an offset.
func (b *block) Record(offset int64) string {
	if found := batch.Between(b.records, offset, offset+1); len(found) > 0 {
		return string(found[0].Value)
	}
	return ""
}

// FieldNames implements connector.Named.
func (b *block) FieldNames() []string {
	d := b.partition.scan.decoding
	if d.config.Format != config.JSON {
		return column.Names(d.schema.fields)
	}
	sample := record.NewSample(time.UTC, nil)
	for _, r := range b.records {
		observeJSON(sample, r.Value, r.Offset)
	}
	return column.Names(sample.Fields())
}

func (b *block) Release() {
	if b.buffer != nil {
		b.buffer.Reset()
		buffers.Put(b.buffer)
	}
	*b = block{}
}
