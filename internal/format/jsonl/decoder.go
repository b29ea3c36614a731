// Package jsonl reads JSON Lines: one object on each line.
package jsonl

import (
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// Decoder finds the values of some fields. One goroutine may use it at a time.
type Decoder struct {
	scanner
	// shapes are those of recent lines, the latest first. Streams often mix a few kinds of event.
	shapes [4]*shape

	// Unknown, if set, is told of the keys that no column has.
	Unknown func(key string)

	names   []string
	isJSON  []bool
	columns map[string][]int // by folded name
	// Scratch space for finding the columns' keys.
	exact       []bool
	key, folded []byte
}

// NewDecoder returns a decoder of fields.
func NewDecoder(fields []column.Field) *Decoder {
	d := &Decoder{names: column.Names(fields), columns: map[string][]int{}, exact: make([]bool, len(fields))}
	for i, name := range d.names {
		d.isJSON = append(d.isJSON, fields[i].Type == column.JSON)
		folded := record.Fold(name)
		d.columns[folded] = append(d.columns[folded], i)
	}
	for i := range d.shapes {
		d.shapes[i] = &shape{members: make([]int, len(fields))}
	}
	return d
}

// Decode adds a row to table for each line of its text that is not blank. The text starts on the
// given line and is empty or ends with a line feed.
func (d *Decoder) Decode(table *record.Table, line int64) {
	data := table.Text
	d.data = data
	for i := 0; i < len(data); line++ {
		next := d.shapes[0].match(&d.scanner, i)
		if next == failed {
			if next = d.blankLine(i); next != failed {
				i = next
				continue
			}
			next = d.reshape(i)
		}
		if next == failed {
			var err error
			i, err = d.malformed(i)
			table.AddBadRow(line, err)
			continue
		}
		d.addSpans(table)
		table.EndRow(line)
		i = next
	}
	d.data = nil
}

// addSpans appends the wanted values of the last line to their columns.
func (d *Decoder) addSpans(table *record.Table) {
	spans := table.Spans
	for c, member := range d.shapes[0].members {
		span := convert.Missing
		if member != absent && d.values[member].kind != null {
			v := &d.values[member]
			if span = v.Span; v.kind == escapedString || d.isJSON[c] {
				span = d.spanOf(*v, table, d.isJSON[c])
			}
		}
		spans[c] = append(spans[c], span)
	}
}

// spanOf returns the span of a value as JSON, or else that of an escaped string's value, which it appends to the table's text.
func (d *Decoder) spanOf(v value, table *record.Table, asJSON bool) convert.Span {
	start, end := v.bounds()
	if !asJSON {
		start, table.Text = len(table.Text), appendUnescaped(table.Text, d.data[v.Start:v.End])
		end = len(table.Text)
	}
	return convert.Span{Start: int32(start), End: int32(end)}
}

// reshape reads a line that lacks the latest shape, and makes its shape the latest.
func (d *Decoder) reshape(start int) (next int) {
	for k := 1; k < len(d.shapes); k++ {
		if next = d.shapes[k].match(&d.scanner, start); next != failed {
			d.promote(k)
			return next
		}
	}
	if next = d.line(start); next != failed {
		d.promote(len(d.shapes) - 1)
		d.shapes[0].learn(&d.scanner, start, next)
		d.findMembers(d.shapes[0].members)
	}
	return next
}

func (d *Decoder) promote(k int) {
	for ; k > 0; k-- {
		d.shapes[k], d.shapes[k-1] = d.shapes[k-1], d.shapes[k]
	}
}

// findMembers gives each column the last key that is spelled like it, or failing that the last
// that differs only in case.
func (d *Decoder) findMembers(members []int) {
	for c := range members {
		members[c], d.exact[c] = absent, false
	}
	for member, key := range d.keys {
		name := d.data[key.Start:key.End]
		if key.kind == escapedString {
			d.key = appendUnescaped(d.key[:0], name)
			name = d.key
		}
		d.folded = record.AppendFolded(d.folded[:0], name)
		columns := d.columns[string(d.folded)]
		if columns == nil && d.Unknown != nil {
			d.Unknown(string(name))
		}
		for _, c := range columns {
			if exact := string(name) == d.names[c]; exact || !d.exact[c] {
				members[c], d.exact[c] = member, exact
			}
		}
	}
}
