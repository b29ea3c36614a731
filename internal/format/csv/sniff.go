package csv

import (
	"bytes"
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

const (
	// maxTitles is the most records that may lie above a header.
	maxTitles = 50
	// shapeRecords is how many records tell the delimiter and the header.
	shapeRecords = 100
)

// Given is what is known of an input before it is looked at.
type Given struct {
	// Dialect has the parts that options have set. The others are zero.
	Dialect
	// HasHeader and SkipIsGiven tell a given zero from one that is to be found out.
	HasHeader, SkipIsGiven bool
	// Columns are the stream's, or nil while they are being inferred. AreInferred says that they have been.
	Columns     []column.Field
	AreInferred bool
}

// Doubts are the guesses of Sniff against which there is evidence.
type Doubts struct {
	// Header says that the header has values like those below it.
	Header bool
	// Table says that the header may be a line of prose, or an item of a list.
	Table bool
	// Delimiter, if not 0, fits as well as the one that was chosen.
	Delimiter byte
}

// row is a record of the head of an input.
type row struct {
	line   int // counted from 0
	text   []byte
	fields [][]byte
	// filled counts the fields that are not blank.
	filled      int
	isMalformed bool
	// isPadded says that a space follows each delimiter.
	isPadded   bool
	afterBlank bool
}

// readRows returns at most limit records that are not empty.
func readRows(head []byte, syntax Syntax, limit int) (rows []row) {
	s := scanner{Syntax: syntax, data: head, most: record.MaxColumns + 1, keepsBlank: true}
	for afterBlank := false; len(rows) < limit && s.next(); {
		if s.isEmpty() {
			afterBlank = true
			continue
		}
		r := row{line: int(s.line), text: bytes.TrimPrefix(s.record(), []byte(byteOrderMark)), afterBlank: afterBlank}
		r.isMalformed, r.isPadded = s.problem != "", s.count > 1 && syntax.Delimiter != ' '
		r.fields = make([][]byte, 0, len(s.fields))
		for i, f := range s.fields {
			text := f.text(head)
			r.isPadded = r.isPadded && (i == 0 || !f.quoted && bytes.HasPrefix(text, []byte{' '}))
			if r.fields = append(r.fields, bytes.TrimSpace(text)); len(r.fields[i]) > 0 {
				r.filled++
			}
		}
		rows, afterBlank = append(rows, r), false
	}
	return rows
}

func (r row) hasTyped() bool { return slices.ContainsFunc(r.fields, record.IsTyped) }

func (r row) names() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = string(field)
	}
	return names
}

// Sniff tells the dialect of an input from its head, which ends with a whole line.
func Sniff(head []byte, given Given) (Dialect, Doubts) {
	if given.AreInferred {
		// A file of the sample has to be read as it was then. In another, the names may help.
		blind := given
		blind.Columns = nil
		d, doubts, first := sniff(head, blind)
		if h, _ := ReadHeader(first, d); h.isAmong(given.Columns) {
			return d, doubts
		}
	}
	d, doubts, _ := sniff(head, given)
	return d, doubts
}

// sniff also returns the header or, if there is none, the first record.
func sniff(head []byte, given Given) (d Dialect, doubts Doubts, first []byte) {
	d = given.Dialect
	head = record.Terminate(slices.Clip(head))
	if line, _, _ := bytes.Cut(head, []byte{'\n'}); !given.SkipIsGiven {
		// Excel takes such a line for the name of the delimiter.
		if rest, ok := bytes.CutPrefix(bytes.Trim(line, "\"\r"), []byte("sep=")); ok && len(rest) == 1 && rest[0] != '"' {
			d.Delimiter, d.Skip = cmp.Or(d.Delimiter, rest[0]), 1
		}
	}
	size, _ := record.CutLines(head, max(d.Skip, 1))
	if d.Skip > 0 {
		head = head[size:]
	}
	t := bestTable(head, d.Syntax, given)
	if d.Syntax, doubts.Delimiter = t.Syntax, t.rival; len(t.rows) == 0 {
		return d, doubts, nil
	}
	if t.top > 0 {
		d.Skip += t.rows[t.top].line
	}
	d.NoHeader = given.NoHeader || !given.HasHeader && given.Columns == nil && t.lacksHeader()
	if d.HeaderIsNoRow = !d.NoHeader && t.isAboveTyped(t.top); !d.NoHeader && !d.KeepsEmptyRows {
		d.Trailing = t.trailing()
	}
	doubts.Header = !d.NoHeader && !given.HasHeader && t.hasValuesInHeader() && t.isMostlyValues()
	doubts.Table = !d.NoHeader && !given.HasHeader && !d.HeaderIsNoRow && t.mayBeText()
	return d, doubts, t.rows[t.top].text
}

// table is the head of an input as one delimiter divides it.
type table struct {
	Syntax
	rows []row
	// top is the index of the header or the first record, and even counts the rows from there that are as wide.
	top, even int
	// named counts the given columns that the header has.
	named int
	// rival is another delimiter that fits as well, or 0.
	rival byte
}

func (t table) width() int { return len(t.rows[t.top].fields) }

// bestTable picks the delimiter that gives the most records as many fields as the header.
func bestTable(head []byte, syntax Syntax, given Given) table {
	if syntax.Delimiter != 0 {
		return newTable(head, syntax, given)
	}
	var best, comma table
	for _, syntax.Delimiter = range []byte("\t;,|") {
		if syntax.Delimiter != ',' && bytes.IndexByte(head, syntax.Delimiter) < 0 {
			continue
		}
		t := newTable(head, syntax, given)
		if syntax.Delimiter == ',' {
			comma = t
		}
		if len(t.rows) > 0 && t.width() > 1 && t.beats(best) {
			best = t
		}
	}
	switch {
	case given.NoHeader && len(comma.rows) > 0 && comma.width() == len(given.Columns):
		// With no header to go by, what is in the values could outvote the delimiter.
		if best.rows != nil && best.Delimiter != ',' && best.width() == comma.width() {
			if best.even > comma.even || best.Delimiter == '\t' {
				return best
			}
			comma.rival = best.Delimiter
		}
	case best.rows != nil:
		return best
	case comma.isOneColumnOfNumbers():
		syntax.Delimiter = ';'
		return newTable(head, syntax, given)
	}
	return comma
}

// beats leaves a tie to a tab or a semicolon, which are tried first, since commas are also inside numbers and texts.
// Counts alone would favour a delimiter that is inside a quoted text of many lines.
func (t table) beats(earlier table) bool {
	if t.named != earlier.named {
		return t.named > earlier.named
	}
	if t.isFlawless() && earlier.top > 0 || earlier.isFlawless() && t.top > 0 {
		return t.top == 0
	}
	return t.even > earlier.even || t.even == earlier.even && t.width() > earlier.width() && (earlier.Delimiter == ',' || t.even == 1)
}

// isFlawless reports whether there are no titles, and records that all fit the first.
func (t table) isFlawless() bool { return t.even > 1 && t.even == len(t.rows) }

// isOneColumnOfNumbers reports whether the commas that divide some records of t are all inside numbers.
func (t table) isOneColumnOfNumbers() bool {
	return t.even < len(t.rows) && !slices.ContainsFunc(t.rows[1:], func(r row) bool {
		_, form := convert.Spelling{Decimal: ','}.AppendNumber(nil, bytes.Join(r.fields, []byte{','}))
		return form != convert.Number
	})
}

func newTable(head []byte, syntax Syntax, given Given) table {
	t := table{Syntax: syntax, rows: readRows(head, syntax, shapeRecords)}
	if len(t.rows) == 0 {
		return t
	}
	if !given.SkipIsGiven && !given.NoHeader {
		t.top = t.findHeader(given.Columns)
	}
	// Without a header, only a number or a time shows that the spaces are not data.
	if top := t.rows[t.top]; top.isPadded && !t.Padded && (!given.NoHeader || slices.ContainsFunc(top.fields[1:], record.IsTyped)) {
		syntax.Padded = true
		return newTable(head, syntax, given)
	}
	if names := column.Names(given.Columns); len(names) > 0 && !given.NoHeader {
		t.named = newMatcher(t.rows[t.top].names(), names).count(names)
	}
	width := t.width() + t.trailing()
	for i, r := range t.rows[t.top:] {
		if i == 0 || len(r.fields) == width && !r.isMalformed {
			t.even++
		}
	}
	return t
}

// trailing returns how many empty fields every record has beyond those of the header.
func (t table) trailing() int {
	below := t.rows[t.top+1:]
	if len(below) == 0 || len(below[0].fields) <= t.width() {
		return 0
	}
	for _, r := range below {
		if len(r.fields) != len(below[0].fields) || len(bytes.Join(r.fields[t.width():], nil)) > 0 {
			return 0
		}
	}
	return len(below[0].fields) - t.width()
}
