package jsonl

import (
	"bytes"
	"slices"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/simd"
)

// shape is a well-formed line with its values taken out. A line that has the same bytes around
// any values is well formed too and has the same keys, so none of them has to be read or looked up.
type shape struct {
	members []shapeMember
	// end is what follows the last value, with the line feed.
	end []byte
	// missing has the columns that no member is for.
	missing []int
}

type shapeMember struct {
	// gap is the bytes before the value, such as `,"city":`.
	gap     []byte
	columns []int
	// usual is the kind of value that the last lines had here.
	usual kind
}

// learn returns the shape of a line, or nil if that is malformed.
func (d *Decoder) learn(line simd.Cursor) *shape {
	start := int(line.At)
	end := d.line(start)
	if end == failed {
		return nil
	}
	p := &shape{members: make([]shapeMember, len(d.values))}
	for k, v := range d.values {
		valueStart, valueEnd := v.bounds()
		p.members[k], start = shapeMember{gap: slices.Clone(d.data[start:valueStart]), usual: v.kind}, valueEnd
	}
	p.end = slices.Clone(d.data[start:end])
	for c, k := range d.findMembers(&d.scanner) {
		if k == absent {
			p.missing = append(p.missing, c)
		} else {
			p.members[k].columns = append(p.members[k].columns, c)
		}
	}
	return p
}

// readShape reads those of some lines that have a shape. It removes them from lines, and returns that.
func (d *Decoder) readShape(p *shape, lines []simd.Cursor) []simd.Cursor {
	d.pass.Data, d.pass.Cursors = d.data, append(d.pass.Cursors[:0], lines...)
	for k := 0; k < len(p.members) && len(d.pass.Cursors) > 0; k++ {
		d.readMember(&p.members[k])
	}
	read := d.keepEnded(p.end)
	for _, c := range p.missing {
		spans := d.table.Spans[c][d.firstRow:]
		for _, line := range read {
			spans[line.Row] = convert.Missing
		}
	}
	if len(read) == len(lines) {
		return nil
	}
	for _, line := range read {
		d.isRead[line.Row] = true
	}
	return slices.DeleteFunc(lines, func(line simd.Cursor) bool { return d.isRead[line.Row] })
}

// readMember takes the cursors past a gap and a value, and drops those whose lines have something else.
func (d *Decoder) readMember(m *shapeMember) {
	cursors, left := d.pass.Cursors, d.passUsual(m)
	dropped, v := 0, value{kind: m.usual}
	for _, i := range left {
		cursor, end := &cursors[i], failed
		if bytes.HasPrefix(d.data[cursor.At:], m.gap) {
			end = d.value(int(cursor.At)+len(m.gap), 0, &v)
		}
		if cursor.At = int32(end); end == failed {
			dropped++
			continue
		}
		for _, c := range m.columns {
			d.setValue(c, d.firstRow+int(cursor.Row), v)
		}
	}
	if 2*(len(left)-dropped) > len(cursors) && v.kind != null {
		m.usual = v.kind
	}
	if dropped > 0 {
		d.pass.Cursors = slices.DeleteFunc(cursors, func(c simd.Cursor) bool { return c.At == failed })
	}
}

// passUsual passes the values that need no more than their place noted, and returns the indexes of the other cursors.
func (d *Decoder) passUsual(m *shapeMember) (left []int32) {
	p := &d.pass
	if m.usual == nested || len(m.columns) > 1 || len(m.columns) == 1 && d.isJSON[m.columns[0]] {
		d.every = column.Sequence(d.every, 0, len(p.Cursors))
		return d.every
	}
	if p.Gap = m.gap; len(m.columns) == 1 {
		p.Spans = d.table.Spans[m.columns[0]][d.firstRow:]
	} else {
		d.unwanted = column.Resize(d.unwanted, len(d.unread))
		p.Spans = d.unwanted
	}
	if m.usual == bare {
		return p.Numbers()
	}
	return p.Strings()
}

// keepEnded returns the cursors at which the rest of the line is end.
func (d *Decoder) keepEnded(end []byte) []simd.Cursor {
	if len(end) > simd.WordSize {
		return slices.DeleteFunc(d.pass.Cursors, func(c simd.Cursor) bool { return !bytes.HasPrefix(d.data[c.At:], end) })
	}
	var padded [simd.WordSize]byte
	copy(padded[:], end)
	data, word, mask := d.data, simd.Load(padded[:], 0), simd.Word(1)<<(8*len(end))-1
	kept := d.pass.Cursors[:0]
	for _, c := range d.pass.Cursors {
		if simd.Load(data, int(c.At))&mask == word {
			kept = append(kept, c)
		}
	}
	return kept
}
