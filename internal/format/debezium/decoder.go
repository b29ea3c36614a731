// Package debezium reads and writes Debezium's change events in JSON, as the upserts and deletions of a table.
package debezium

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Name is the format's.
const Name = "debezium-json"

// Decoder turns events into rows. One goroutine may use it at a time.
//
// It rewrites each wanted value as plain JSON, which is then read like any other.
type Decoder struct {
	values
	fields  []column.Field
	key     []int
	parsers []convert.Parser

	// The rows since the last Fill: the spans of each field in text.
	text           []byte
	spans          [][]convert.Span
	lines, weights []int64
	faults         []column.Fault

	schemas schemas
	compact bytes.Buffer
}

// NewDecoder returns a decoder of fields, which include those of the primary key.
func NewDecoder(fields []column.Field, key []string, parser convert.Parser, decimals Decimals) *Decoder {
	d := &Decoder{values: newValues(decimals, parser.EpochUnit), fields: fields, spans: make([][]convert.Span, len(fields)), schemas: schemas{}}
	for i, field := range fields {
		if d.parsers = append(d.parsers, parser); slices.Contains(key, field.Name) {
			d.key = append(d.key, i)
		}
	}
	return d
}

// image is a row as JSON, with its schema if the event has one.
type image struct {
	gjson.Result
	schema *schema
}

// Add takes the event at a line or an offset. A value that is empty or null is a tombstone, and
// the key may be nil. An event that changes the primary key gives two rows, and one that is not about a row none.
func (d *Decoder) Add(line int64, value, key []byte) {
	rows := len(d.lines)
	if err := d.add(line, value, key); err != nil {
		d.truncate(rows)
		d.Reject(line, err)
	}
}

// Reject adds a bad row.
func (d *Decoder) Reject(line int64, err error) {
	for i := range d.spans {
		d.spans[i] = append(d.spans[i], convert.Missing)
	}
	d.faults = append(d.faults, column.Fault{Row: len(d.lines), Err: err})
	d.lines, d.weights = append(d.lines, line), append(d.weights, 1)
}

func (d *Decoder) truncate(rows int) {
	for i := range d.spans {
		d.spans[i] = d.spans[i][:rows]
	}
	d.lines, d.weights = d.lines[:rows], d.weights[:rows]
}

func (d *Decoder) add(line int64, value, key []byte) error {
	event, err := d.open(value)
	if err != nil {
		return err
	}
	if event.Type == gjson.Null {
		if key == nil {
			return nil // as in a dump of values alone, where the deletion comes just before
		}
		return d.addRow(line, image{}, key, -1)
	}
	before, after := event.member("before"), event.member("after")
	switch op := event.Get("op").Str; {
	case op == "d":
		return d.addRow(line, before, key, -1)
	case op == "m":
		return nil
	case op == "t":
		return diag.Errorf("the event truncates the table, which is not supported").
			Hintf("the table still has its earlier rows; delete rows in place of truncating, or take a new snapshot into a new topic")
	case op != "c" && op != "r" && op != "u":
		return diag.Errorf("this is no Debezium event, since it has no op that is c, r, u or d").
			Hintf("if the events have been flattened to plain rows, use format = 'json'")
	case !after.IsObject():
		return diag.Errorf("the event has the op %s, but no row in after", op)
	}
	if d.movesKey(before, after) {
		if err := d.addRow(line, before, nil, -1); err != nil {
			return err
		}
	}
	return d.addRow(line, after, key, 1)
}

// open checks a key or a value, and takes it out of the envelope that has its schema.
func (d *Decoder) open(text []byte) (_ image, err error) {
	if d.compact.Reset(); len(text) == 0 {
		return image{}, nil
	} else if err := json.Compact(&d.compact, text); err != nil {
		return image{}, diag.Errorf("it is not valid JSON: %v", err)
	}
	whole := image{Result: gjson.Parse(d.compact.String())}
	described := whole.Get("schema")
	if payload := whole.Get("payload"); described.Exists() && payload.Exists() && (described.IsObject() || described.Type == gjson.Null) {
		whole.Result = payload
		whole.schema, err = d.schemas.of(described.Raw)
	}
	return whole, err
}

func (d *Decoder) movesKey(before, after image) bool {
	moves := false
	for _, i := range d.key {
		old, now := before.member(d.fields[i].Name), after.member(d.fields[i].Name)
		if old.Type == gjson.Null {
			return false
		}
		moves = moves || now.Type != gjson.Null && old.Raw != now.Raw
	}
	return moves
}

// addRow takes of a deleted row only the key, since Debezium may make the rest up.
func (d *Decoder) addRow(line int64, row image, key []byte, weight int64) (err error) {
	for i, field := range d.fields {
		var value image
		if isKey := slices.Contains(d.key, i); isKey || weight > 0 {
			if value = row.member(field.Name); isKey && value.Type == gjson.Null {
				value, err = d.keyColumn(key, field.Name)
			}
		}
		start := len(d.text)
		if err == nil {
			d.text, err = d.appendPlain(d.text, value, field.Type)
		}
		if err != nil {
			return typed.InColumn(field.Name, err)
		}
		d.spans[i] = append(d.spans[i], convert.Span{Start: int32(start), End: int32(len(d.text))})
	}
	d.lines, d.weights = append(d.lines, line), append(d.weights, weight)
	return nil
}

func (d *Decoder) keyColumn(key []byte, name string) (image, error) {
	value, err := d.open(key)
	if value.IsObject() || len(d.key) > 1 {
		value = value.member(name)
	}
	if err != nil || value.Type == gjson.Null {
		return value, diag.Errorf("the primary key is in neither the event nor its key").
			Hintf("declare the source table's primary key, and have keys written as JSON")
	}
	return value, nil
}

// member returns the field that is spelled like name, or failing that one that differs in case.
func (m image) member(name string) (found image) {
	if !m.IsObject() {
		return found
	}
	m.ForEach(func(key, value gjson.Result) bool {
		if strings.EqualFold(key.Str, name) {
			found = image{value, m.schema.field(key.Str)}
		}
		return key.Str != name
	})
	return found
}

// Fill gives out the number, weights and lines of the rows that have been added, and vectors their fields.
// It returns the faults of the bad ones, and starts afresh.
func (d *Decoder) Fill(out *column.Batch, vectors []*column.Vector) []column.Fault {
	faults := d.faults
	for i, field := range d.fields {
		for _, fault := range d.parsers[i].FromJSON(vectors[i], d.text, d.spans[i], nil) {
			faults = append(faults, column.Fault{Row: fault.Row, Err: typed.InColumn(field.Name, fault.Err)})
		}
	}
	out.Rows, out.Origin.Lines = len(d.lines), append(out.Origin.Lines[:0], d.lines...)
	if slices.Contains(d.weights, -1) {
		out.Weights = append(out.Weights[:0], d.weights...)
	}
	d.truncate(0)
	d.text, d.faults = d.text[:0], nil
	return column.FirstFaults(faults)
}
