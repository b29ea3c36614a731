package kafka

import (
	"sync"
	"sync/atomic"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// block is the records of a partition from the offset first up to end. They are in batches or in shared.
type block struct {
	partition  *partition
	first, end int64
	batches    []heldBatch
	shared     *sharedBatch

	// Decode finds the records.
	buffer  *batch.Buffer
	records []batch.Record
}

// heldBatch is a batch with a hold on its memory.
type heldBatch struct {
	batch.Batch
	memory *client.Memory
}

// sharedBatch is a batch that several blocks have parts of. The first to be decoded reads it for all.
type sharedBatch struct {
	heldBatch
	read   sync.Once
	buffer *batch.Buffer
	// holders counts the blocks, and the cursor while it has parts left.
	holders atomic.Int32
}

func (s *sharedBatch) release() {
	if s.holders.Add(-1) == 0 {
		releaseBatches(s.buffer, s.heldBatch)
	}
}

var buffers = sync.Pool{New: func() any { return new(batch.Buffer) }}

func readBatches(batches ...heldBatch) *batch.Buffer {
	buffer := buffers.Get().(*batch.Buffer)
	for _, each := range batches {
		buffer.Add(each.Batch)
	}
	return buffer
}

// releaseBatches takes a nil buffer for batches that were never read.
func releaseBatches(buffer *batch.Buffer, batches ...heldBatch) {
	if buffer != nil {
		buffer.Reset()
		buffers.Put(buffer)
	}
	for _, each := range batches {
		each.memory.Release()
	}
}

func (b *block) Decode(out *column.Batch) []column.Fault {
	if shared := b.shared; shared != nil {
		shared.read.Do(func() { shared.buffer = readBatches(shared.heldBatch) })
		b.records = shared.buffer.Records
	} else {
		b.buffer = readBatches(b.batches...)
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

// Record returns the value at an offset. Avro is spelled as BYTES are.
func (b *block) Record(offset int64) string {
	if found := batch.Between(b.records, offset, offset+1); len(found) > 0 {
		if b.partition.scan.config.Format == config.Avro {
			return string(appendSpelled(nil, found[0].Value))
		}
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
	sample := record.NewSample(*convert.NewParser(time.UTC))
	for _, r := range b.records {
		observeJSON(sample, r.Value, r.Offset)
	}
	return column.Names(sample.Fields())
}

func (b *block) Release() {
	if releaseBatches(b.buffer, b.batches...); b.shared != nil {
		b.shared.release()
	}
	*b = block{}
}
