package kafka

import (
	"bytes"

	"stsql/internal/column"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// objects decodes separate JSON texts, by making a line of each.
type objects struct {
	decoder *jsonl.Decoder
	text    []byte
	// breaks has the places of the line feeds inside the texts. While those are decoded, carriage returns
	// stand in for them, which JSON allows in just the same places.
	breaks []int
}

func newObjects(fields []column.Field) *objects { return &objects{decoder: jsonl.NewDecoder(fields)} }

func (o *objects) reset() { o.text, o.breaks = o.text[:0], o.breaks[:0] }

// add appends a text. A blank one gives a row of NULLs.
func (o *objects) add(text []byte) {
	if isBlank(text) {
		o.text = append(o.text, "{}\n"...)
		return
	}
	at := len(o.text)
	o.text = append(o.text, text...)
	for i := bytes.IndexByte(text, '\n'); i >= 0; i = bytes.IndexByte(o.text[at:], '\n') {
		at += i
		o.text[at], o.breaks = '\r', append(o.breaks, at)
	}
	o.text = append(o.text, '\n')
}

// decode makes table a row for each text.
func (o *objects) decode(table *record.Table) {
	table.Reset(o.text)
	o.decoder.Decode(table, 0)
	o.text = table.Text
	for _, at := range o.breaks {
		o.text[at] = '\n'
	}
}

// observeJSON shows a sample one text, unless it is blank.
func observeJSON(sample *record.Sample, text []byte, offset int64) {
	if !isBlank(text) {
		var line objects
		line.add(text)
		jsonl.Observe(sample, line.text, offset)
	}
}
