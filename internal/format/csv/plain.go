package csv

import (
	"bytes"

	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// leastPlainText is the shortest text with no quote that is worth a search for all its delimiters.
const leastPlainText = 512

// hasPlainRecords reports whether a record with no quote can be taken apart at its delimiters, and nothing else is asked of it.
func (p *Plan) hasPlainRecords() bool { return !p.Padded && p.width > 1 && len(p.unknown) == 0 }

// plainEnd returns where the whole lines before the scanner's next quote end.
func (s *scanner) plainEnd() int {
	rest := s.data[s.position:]
	if quote := bytes.IndexByte(rest, '"'); quote >= 0 && !s.Unquoted {
		return s.position + bytes.LastIndexByte(rest[:quote], '\n') + 1
	}
	return len(s.data)
}

// readPlain reads the records up to end, which have no quotes, a strip and a column at a time.
func (d *Decoder) readPlain(table *record.Table, plan *Plan, s *scanner, end int) {
	for s.position < end {
		// Each field lies between two stops.
		d.stops = record.FindInStrip(append(d.stops[:0], int32(s.position-1)), s.data[:end], s.position, plan.Delimiter)
		for stops := d.stops; len(stops) > 1; {
			if rows := plan.countRegular(s.data, stops); rows > 0 {
				d.addRegular(table, plan, s, stops[:rows*plan.width+1])
			} else if !d.readRecord(table, plan, s) {
				return
			}
			for len(stops) > 0 && int(stops[0]) < s.position-1 {
				stops = stops[1:]
			}
		}
	}
}

// countRegular returns how many records in a row have the header's number of fields, and are surely rows.
func (p *Plan) countRegular(data []byte, stops []int32) (rows int) {
	for ; len(stops) > p.width && data[stops[p.width]] == '\n'; stops, rows = stops[p.width:], rows+1 {
		for _, stop := range stops[1:p.width] {
			if data[stop] == '\n' {
				return rows
			}
		}
		if start := stops[0] + 1; p.mayBeNoRow(data[start:stops[p.width]]) {
			return rows
		}
	}
	return rows
}

// addRegular adds the records between stops, and takes the scanner past them.
func (d *Decoder) addRegular(table *record.Table, plan *Plan, s *scanner, stops []int32) {
	first, lines := len(table.Lines), table.Lines
	for range len(stops) / plan.width {
		lines = append(lines, s.nextLine)
		s.nextLine++
	}
	table.SetRows(lines)
	for c, wanted := range plan.columns {
		plan.findFields(table.Spans[c][first:], wanted.field, s.data, stops)
	}
	s.position = int(stops[len(stops)-1]) + 1
	d.last = convert.Span{Start: stops[len(stops)-1-plan.width] + 1, End: int32(s.position)}
}

// findFields fills spans with one field of each record between stops.
func (p *Plan) findFields(spans []convert.Span, field int, data []byte, stops []int32) {
	if field == absent {
		for row := range spans {
			spans[row] = convert.Missing
		}
		return
	}
	width, isLast, null := p.width, field == p.width-1, p.Null
	for row, at := 0, field; row < len(spans); row, at = row+1, at+width {
		span := convert.Span{Start: stops[at] + 1, End: stops[at+1]}
		if isLast && data[span.End-1] == '\r' {
			span.End--
		}
		if size := int(span.End - span.Start); size == 0 || size == len(null) && string(data[span.Start:span.End]) == null {
			span = convert.Missing
		}
		spans[row] = span
	}
}
