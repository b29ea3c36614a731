package file

import (
	"bytes"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/csv"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// block is a chunk of a split, with what it takes to decode it.
type block struct {
	scan       *scan
	name, unit string
	records    chunk
	format     format
	plan       *csv.Plan // nil unless the text is delimited

	// lineStarts is made when a record is first asked for, which for most blocks is never.
	findLines  sync.Once
	lineStarts []int32
}

func (b *block) Decode(out *column.Batch) []column.Fault {
	d := b.scan.decoders.Get().(*decoder)
	d.table.Reset(b.records.data)
	switch d.table.Spell(convert.Spelling{Orders: b.scan.source.options.given.Orders}); b.format {
	case jsonFormat:
		d.json.Decode(d.table, b.records.line)
	case rawFormat:
		d.table.AddLines(b.records.line)
	default:
		d.csv.Decode(d.table, b.plan, b.records.line)
		b.tellFindings(d)
	}
	// If unescaping outgrew the buffer, the larger memory is kept for the blocks to come.
	b.records.data = d.table.Text[:len(b.records.data)]
	out.Rows = len(d.table.Lines)
	out.Origin = column.Origin{Split: b.name, Unit: b.unit, Lines: append(out.Origin.Lines[:0], d.table.Lines...)}
	d.vectors = b.scan.fillOrigin(out, d.vectors[:0])
	faults := d.table.Convert(d.vectors)
	b.scan.decoders.Put(d)
	return faults
}

func (b *block) tellFindings(d *decoder) {
	notices, name := b.scan.notices, quoteName(b.name)
	if d.csv.HasEmptyRows {
		notices.Addf("left out rows of %s that have only empty fields; the option keep_empty_rows keeps them", name)
	}
	for _, unknown := range d.csv.Unknown {
		record.Unsampled(notices)(unknown)
	}
	if b.records.last && d.csv.EndsWithTotals(d.table) {
		notices.Addf("the last row of %s looks like a total, and is read like the others; WHERE _line < %d leaves it out", name, d.table.Lines[len(d.table.Lines)-1])
	}
}

// fillOrigin fills the hidden columns of out from its Origin, and appends the others to stored.
func (s *scan) fillOrigin(out *column.Batch, stored []*column.Vector) []*column.Vector {
	for i, v := range out.Columns {
		if s.isHidden[i] {
			fillHidden(v, s.requested[i], out.Origin)
		} else {
			stored = append(stored, v)
		}
	}
	return stored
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
	if b.plan != nil {
		text = b.plan.FirstRecord(text)
	} else {
		text = text[:bytes.IndexByte(text, '\n')+1]
	}
	return string(bytes.TrimSuffix(text[:len(text)-1], []byte{'\r'}))
}

// FieldNames implements connector.Named.
func (b *block) FieldNames() []string {
	if b.plan != nil {
		return b.plan.Names
	}
	sample := record.NewSample(*convert.NewParser(time.UTC))
	jsonl.Observe(sample, b.records.data, b.records.line)
	return column.Names(sample.Fields())
}

func (b *block) Release() { b.records.release() }
