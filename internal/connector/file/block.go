package file

import (
	"bytes"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/format/csv"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// block is a chunk of a split, with what it takes to decode it.
type block struct {
	scan    *scan
	name    string
	records chunk
	// The header and the plan are nil for JSON.
	header *csv.Header
	plan   *csv.Plan

	// lineStarts is made when a record is first asked for, which for most blocks is never.
	findLines  sync.Once
	lineStarts []int32
}

func (b *block) Decode(out *column.Batch) []column.Fault {
	d := b.scan.decoders.Get().(*decoder)
	d.table.Reset(b.records.data)
	if b.plan != nil {
		d.csv.Decode(d.table, b.plan, b.records.line)
	} else {
		d.json.Decode(d.table, b.records.line)
	}
	// If unescaping outgrew the buffer, the larger memory is kept for the blocks to come.
	b.records.data = d.table.Text[:len(b.records.data)]
	out.Rows = len(d.table.Lines)
	out.Origin = column.Origin{Split: b.name, Unit: "line", Lines: append(out.Origin.Lines[:0], d.table.Lines...)}
	d.vectors = d.vectors[:0]
	for i, v := range out.Columns {
		if b.scan.isHidden[i] {
			fillHidden(v, b.scan.requested[i], out.Origin)
		} else {
			d.vectors = append(d.vectors, v)
		}
	}
	faults := d.table.Convert(d.vectors)
	b.scan.decoders.Put(d)
	return faults
}

func fillHidden(v *column.Vector, field column.Field, origin column.Origin) {
	if field == lineField {
		v.Ints = append(v.Ints, origin.Lines...)
		return
	}
	for range origin.Lines {
		v.Bytes = append(v.Bytes, origin.Split...)
		v.EndText()
	}
}

func (b *block) Record(line int64) string {
	b.findLines.Do(func() {
		start := 0
		for text := range bytes.Lines(b.records.data) {
			b.lineStarts = append(b.lineStarts, int32(start))
			start += len(text)
		}
	})
	index := line - b.records.line
	if index < 0 || index >= int64(len(b.lineStarts)) {
		return ""
	}
	text := b.records.data[b.lineStarts[index]:]
	if b.header != nil {
		text = b.header.FirstRecord(text)
	} else {
		text = text[:bytes.IndexByte(text, '\n')+1]
	}
	return string(bytes.TrimSuffix(text[:len(text)-1], []byte{'\r'}))
}

// FieldNames implements connector.Named.
func (b *block) FieldNames() []string {
	if b.header != nil {
		return b.header.Names
	}
	sample := record.NewSample(time.UTC, nil)
	jsonl.Observe(sample, b.records.data, b.records.line)
	return column.Names(sample.Fields())
}

func (b *block) Release() { b.records.release() }
