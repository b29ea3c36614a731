// Package csv reads delimited text with the quoting of RFC 4180.
package csv

import (
	"bytes"
	"regexp"
	"slices"

	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// Decoder finds the values that a plan wants. One goroutine may use it at a time.
type Decoder struct {
	Findings
	fields []field
	stops  []int32
}

// Findings are what the last Decode has noticed.
type Findings struct {
	// HasEmptyRows says that it has left out rows of only delimiters.
	HasEmptyRows bool
	// Unknown has the names of the fields that the plan watches, and that had values.
	Unknown []string
	last    convert.Span
}

// Decode adds a row to table for each record of its text, which starts on the given line and is
// empty or ends with a line feed.
func (d *Decoder) Decode(table *record.Table, plan *Plan, line int64) {
	s := scanner{Syntax: plan.Syntax, data: table.Text, most: plan.width, keepsBlank: plan.width == 1, nextLine: line, fields: d.fields}
	d.Findings = Findings{Unknown: d.Unknown[:0]}
	table.Spell(plan.Spelling)
	// After a look that finds a quote close by, the next one waits: a file that has some tends to have many.
	for lookAt := 0; ; {
		if s.position >= lookAt && plan.hasPlainRecords() {
			if end := s.plainEnd(); end-s.position >= leastPlainText {
				d.readPlain(table, plan, &s, end)
			} else {
				lookAt = s.position + leastPlainText
			}
		}
		if !d.readRecord(table, plan, &s) {
			break
		}
	}
	d.fields = s.fields
}

// readRecord reads the scanner's next record, of any kind, and reports whether there was one.
func (d *Decoder) readRecord(table *record.Table, plan *Plan, s *scanner) bool {
	if !s.next() {
		return false
	} else if plan.isNoRow(s) {
		d.HasEmptyRows = d.HasEmptyRows || s.count > 1 && s.isEmpty()
		return true
	}
	s.addRow(table, plan)
	for _, unknown := range plan.unknown {
		if unknown < len(s.fields) && s.fields[unknown].End > s.fields[unknown].Start && !slices.Contains(d.Unknown, plan.Names[unknown]) {
			d.Unknown = append(d.Unknown, plan.Names[unknown])
		}
	}
	d.last = convert.Span{Start: int32(s.start), End: int32(s.position)}
	return true
}

var totalsPattern = regexp.MustCompile(`(?i)^[,;|\t" ]*((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого)[: "]*[,;|\t]`)

// EndsWithTotals reports whether the last row that Decode has added to table is labelled as a total.
func (d *Decoder) EndsWithTotals(table *record.Table) bool {
	return totalsPattern.Match(table.Text[d.last.Start:d.last.End])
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
	s := scanner{Syntax: plan.Syntax, data: table.Text, position: start, most: plan.width, keepsBlank: true, fields: d.fields}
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
			} else if f.quoted && (f.End > f.Start || wanted.isText) || !f.quoted && f.End > f.Start && string(s.data[f.Start:f.End]) != plan.Null {
				span = f.Span
			}
		}
		table.Spans[c] = append(table.Spans[c], span)
	}
	table.EndRow(s.line)
}

// FirstRecord returns the record that data starts with, and its line end. Data is as for Decode.
func (h Header) FirstRecord(data []byte) []byte {
	s := scanner{Syntax: h.Syntax, data: data, keepsBlank: true}
	s.next()
	return data[:s.position]
}

// Observe shows sample the header's columns and the records of data, which is as for Decode.
func (h Header) Observe(sample *record.Sample, data []byte, line int64) {
	sample.Parser.Spelling = h.Spelling
	guesses := make([]*record.Guess, len(h.Names))
	for i, name := range h.Names[:len(h.Names)-h.spare] {
		guesses[i] = sample.Column([]byte(name))
	}
	s := scanner{Syntax: h.Syntax, data: data, most: len(guesses), nextLine: line}
	for s.next() {
		if h.isNoRow(&s) {
			continue
		} else if err := s.check(len(guesses)); err != nil {
			sample.Reject(s.line, err)
			continue
		}
		for i, f := range s.fields {
			if text := f.text(data); len(text) > 0 && (f.quoted || string(text) != h.Null) {
				if guesses[i] == nil {
					guesses[i] = sample.Column([]byte(h.Names[i]))
				}
				guesses[i].Text(text)
			}
		}
		sample.Records++
	}
}
