// Package csv reads delimited text with the quoting of RFC 4180.
package csv

import (
	"bytes"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// Plan says where the wanted columns are in the records of one input. It never changes.
type Plan struct {
	delimiter byte
	width     int
	columns   []plannedColumn
}

type plannedColumn struct {
	field  int // or absent
	isText bool
}

const (
	absent   = -1
	repeated = -2
)

// Plan matches fields with the header's names, ignoring case.
func (h Header) Plan(fields []column.Field) (*Plan, error) {
	places := make(map[string]int, len(h.Names))
	for i, name := range h.Names {
		folded := record.Fold(name)
		if _, seen := places[folded]; seen {
			i = repeated
		}
		places[folded] = i
	}
	plan := &Plan{delimiter: h.Delimiter, width: len(h.Names)}
	for _, wanted := range fields {
		place, found := places[record.Fold(wanted.Name)]
		if !found {
			place = absent
		} else if place == repeated {
			return nil, diag.Errorf("the header names the column %s more than once", wanted.Name).
				Hintf("rename one of them in the file, or leave the column out of the query")
		}
		plan.columns = append(plan.columns, plannedColumn{place, wanted.Type.Layout() == column.Texts})
	}
	return plan, nil
}

// Decoder finds the values that a plan wants. One goroutine may use it at a time.
type Decoder struct{ fields []field }

// Decode adds a row to table for each record of its text, which starts on the given line and is
// empty or ends with a line feed.
func (d *Decoder) Decode(table *record.Table, plan *Plan, line int64) {
	s := scanner{data: table.Text, delimiter: plan.delimiter, most: plan.width, keepsBlank: plan.width == 1, nextLine: line, fields: d.fields}
	for s.next() {
		s.addRow(table, plan)
	}
	d.fields = s.fields
}

// DecodeRecord adds one row to table, for a text that is one record, and appends that to the table's.
// A nil text gives a row of NULLs.
func (d *Decoder) DecodeRecord(table *record.Table, plan *Plan, text []byte) {
	if text == nil {
		table.AddNullRow(0)
		return
	}
	start := len(table.Text)
	if table.Text = append(table.Text, text...); !bytes.HasSuffix(text, []byte{'\n'}) {
		table.Text = append(table.Text, '\n')
	}
	s := scanner{data: table.Text, position: start, delimiter: plan.delimiter, most: plan.width, keepsBlank: true, fields: d.fields}
	if s.next(); s.position < len(s.data) {
		table.AddBadRow(0, diag.Errorf("malformed CSV: there is more than one record: %s", diag.Quote(text)))
	} else {
		s.addRow(table, plan)
	}
	d.fields = s.fields
}

// addRow adds the last record to table.
func (s *scanner) addRow(table *record.Table, plan *Plan) {
	if err := s.check(plan.width); err != nil {
		table.AddBadRow(s.line, err)
		return
	}
	for c, wanted := range plan.columns {
		span := convert.Missing
		if wanted.field != absent {
			if f := &s.fields[wanted.field]; f.escaped {
				span.Start = int32(len(table.Text))
				table.Text = f.appendValue(table.Text, s.data)
				span.End = int32(len(table.Text))
			} else if f.End > f.Start || f.quoted && wanted.isText {
				span = f.Span
			}
		}
		table.Spans[c] = append(table.Spans[c], span)
	}
	table.EndRow(s.line)
}

// FirstRecord returns the record that data starts with, and its line end. Data is as for Decode.
func (h Header) FirstRecord(data []byte) []byte {
	s := scanner{data: data, delimiter: h.Delimiter, keepsBlank: true}
	s.next()
	return data[:s.position]
}

// Observe shows sample the header's columns and the records of data, which is as for Decode.
func (h Header) Observe(sample *record.Sample, data []byte, line int64) {
	names := make([][]byte, len(h.Names))
	for i, name := range h.Names {
		names[i] = []byte(name)
		sample.Observe(names[i], column.Null)
	}
	s := scanner{data: data, delimiter: h.Delimiter, most: len(names), nextLine: line}
	for s.next() {
		if err := s.check(len(names)); err != nil {
			sample.Reject(s.line, err)
			continue
		}
		for i, name := range names {
			if text := s.fields[i].text(data); len(text) > 0 {
				sample.Observe(name, sample.TextType(text))
			}
		}
		sample.Records++
	}
}
