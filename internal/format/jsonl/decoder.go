// Package jsonl reads JSON Lines: one object on each line.
//
// Most lines of a stream differ only in their values. A decoder learns such shapes, and takes all lines of
// a strip of text through a shape together, a value at a time. Only the rest are read one by one.
package jsonl

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
	"stsql/internal/simd"
)

// Decoder finds the values of some fields. One goroutine may use it at a time.
type Decoder struct {
	scanner
	names
	isJSON []bool
	// shapes are those that recent lines had. Streams often mix a few kinds of event.
	shapes []*shape
	// pause is for how many strips no shape is learned, after one that was of no use.
	pause, lastPause int

	table *record.Table
	// The strip: where its lines end, its first row in the table, and the starts of the lines that are not yet read.
	ends     []int32
	firstRow int
	unread   []simd.Cursor

	pass     simd.Pass
	unwanted []convert.Span
	isRead   []bool
	every    []int32
}

const mostShapes = 6

// NewDecoder returns a decoder of fields.
func NewDecoder(fields []column.Field) *Decoder {
	d := &Decoder{names: newNames(column.Names(fields))}
	for _, field := range fields {
		d.isJSON = append(d.isJSON, field.Type == column.JSON)
	}
	return d
}

// Decode adds a row to table for each line of its text that is not blank. The text starts on the
// given line and is empty or ends with a line feed.
func (d *Decoder) Decode(table *record.Table, line int64) {
	d.data, d.table = table.Text, table
	for start := 0; start < len(d.data); start = int(d.ends[len(d.ends)-1]) + 1 {
		d.ends = record.FindInStrip(d.ends[:0], d.data, start, '\n')
		d.addRows(start, line)
		d.readStrip()
		line += int64(len(d.ends))
	}
	d.data, d.table, d.pass.Data = nil, nil, nil
}

// addRows gives each line of the strip that is not blank a row, with no values yet.
func (d *Decoder) addRows(start int, line int64) {
	d.firstRow, d.unread = len(d.table.Lines), d.unread[:0]
	lines := d.table.Lines
	for i, end := range d.ends {
		if d.data[start] == '{' || d.blankLine(start) == failed {
			d.unread = append(d.unread, simd.Cursor{At: int32(start), Row: int32(len(d.unread))})
			lines = append(lines, line+int64(i))
		}
		start = int(end) + 1
	}
	d.table.SetRows(lines)
}

func (d *Decoder) readStrip() {
	// A pass looks past the end of its line, so the last lines of the text are not for it.
	lastEnd, safe := len(d.data)-1-simd.Margin, len(d.unread)
	if int(d.ends[len(d.ends)-1]) > lastEnd {
		safeEnds, _ := slices.BinarySearch(d.ends, int32(lastEnd+1))
		for safe > 0 && (safeEnds == 0 || d.unread[safe-1].At > d.ends[safeEnds-1]) {
			safe--
		}
	}
	shapeless := d.readShapes(d.unread[:safe])
	if len(shapeless) > safe/8 { // for fewer, marking the whole strip would not pay
		d.textEnds.Mark(d.data, int(shapeless[0].At), int(d.ends[len(d.ends)-1]))
		defer d.textEnds.Forget()
	}
	for _, line := range shapeless {
		d.readLine(line)
	}
	for _, line := range d.unread[safe:] {
		d.readLine(line)
	}
}

// readShapes reads the lines that have a known shape, or that of one of them, and returns the others.
// A shape that fits too few is forgotten.
func (d *Decoder) readShapes(lines []simd.Cursor) []simd.Cursor {
	const linesToLearn, longestPause = 4, 32
	d.isRead = column.Extend(d.isRead[:0], len(lines))
	d.shapes = slices.DeleteFunc(d.shapes, func(p *shape) bool { return !d.try(p, &lines) })
	if d.pause > 0 {
		d.pause--
	} else if len(lines) >= linesToLearn && len(d.shapes) < mostShapes {
		if p := d.learn(lines[len(lines)/2]); p != nil && d.try(p, &lines) {
			d.shapes, d.lastPause = append(d.shapes, p), 0
		} else {
			d.lastPause = min(2*d.lastPause+1, longestPause)
			d.pause = d.lastPause
		}
	}
	return lines
}

// try reads the lines that have a shape, removes them, and reports whether that was worth it as far as they tell.
func (d *Decoder) try(p *shape, lines *[]simd.Cursor) bool {
	const leastShare = 16
	tried := len(*lines)
	if tried > 0 {
		*lines = d.readShape(p, *lines)
	}
	return (tried-len(*lines))*leastShare >= tried || tried < leastShare
}

// readLine reads a line of any shape.
func (d *Decoder) readLine(line simd.Cursor) {
	row := d.firstRow + int(line.Row)
	if d.line(int(line.At)) == failed {
		_, err := d.malformed(int(line.At))
		d.table.SetBadRow(row, err)
		return
	}
	for c, member := range d.findMembers(&d.scanner) {
		if member == absent {
			d.table.Spans[c][row] = convert.Missing
		} else {
			d.setValue(c, row, d.values[member])
		}
	}
}

// setValue gives a row of a column its value. That of an escaped string is appended to the table's text.
func (d *Decoder) setValue(c, row int, v value) {
	switch table := d.table; {
	case v.kind == null:
		v.Span = convert.Missing
	case d.isJSON[c]:
		start, end := v.bounds()
		v.Start, v.End = int32(start), int32(end)
	case v.kind == escapedString:
		start := len(table.Text)
		table.Text = appendUnescaped(table.Text, d.data[v.Start:v.End])
		v.Start, v.End = int32(start), int32(len(table.Text))
	}
	d.table.Spans[c][row] = v.Span
}
