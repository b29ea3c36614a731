package convert

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// parseNested reads JSON texts as arrays, ROWs or JSON.
func (p *Parser) parseNested(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	r := p.readerOf(out.Type)
	for row, span := range spans {
		start := len(out.Bytes)
		if span == Missing {
			out.SetNull(row)
		} else if err := r.appendText(out, data[span.Start:span.End]); err != nil {
			out.Bytes = out.Bytes[:start]
			out.SetNull(row)
			faults = append(faults, column.Fault{Row: row, Err: err})
		}
		out.EndText()
	}
	return faults
}

// FromJSON makes out the values that texts of JSON stand for: a string loses its quotes, and null is NULL.
// Spans is as for Column.
func (p *Parser) FromJSON(out *column.Vector, data []byte, spans []Span, faults []column.Fault) []column.Fault {
	r := p.readerOf(out.Type)
	out.Reset()
	for row, span := range spans {
		var value gjson.Result
		if span != Missing {
			value = gjson.ParseBytes(data[span.Start:span.End])
		}
		if err := r.read(value); err != nil {
			faults = append(faults, column.Fault{Row: row, Err: err.located()})
			out.AppendNulls(1)
		} else {
			out.AppendRange(r.value, 0, 1)
		}
	}
	return faults
}

func (p *Parser) readerOf(t column.Type) *valueReader {
	if p.nested == nil || p.nested.value.Type != t {
		p.nested = newValueReader(*p, t)
	}
	return p.nested
}

// valueReader turns JSON values into those of one type.
type valueReader struct {
	parser Parser
	// value has the one row that was read last.
	value *column.Vector
	// members has the reader of an array's elements, or one for each of a ROW's fields.
	members []*valueReader
	fields  []column.Field
	byName  map[string]int

	found   []gjson.Result
	exact   []bool
	text    []byte
	compact bytes.Buffer
}

func newValueReader(p Parser, t column.Type) *valueReader {
	p.nested, p.scratch, p.Spelling = nil, nil, Spelling{Orders: p.Orders}
	r := &valueReader{parser: p, value: column.NewVector(t)}
	if t.IsArray() {
		r.members = []*valueReader{newValueReader(p, t.Element())}
	} else if t.IsRow() {
		r.fields, r.byName = t.Fields(), map[string]int{}
		for i, field := range r.fields {
			r.members, r.byName[field.Name] = append(r.members, newValueReader(p, field.Type)), i
		}
		r.found, r.exact = make([]gjson.Result, len(r.fields)), make([]bool, len(r.fields))
	}
	return r
}

// memberError is a fault inside a value, and the way to it.
type memberError struct {
	path  string
	cause error
}

func (e *memberError) located() error {
	err := diag.From(e.cause)
	if e.path != "" {
		err.Message = "at " + e.path + ": " + err.Message
	}
	return err
}

// appendText adds the value of a text, which need not be JSON, to the row that out is building.
func (r *valueReader) appendText(out *column.Vector, text []byte) error {
	r.compact.Reset()
	if !utf8.Valid(text) {
		return notUTF8(text)
	} else if json.Compact(&r.compact, text) != nil {
		err := diag.Errorf("cannot read %s as %s: it is not valid JSON", diag.Quote(text), out.Type)
		if out.Type == column.JSON {
			err.Hint = `JSON writes a text in double quotes; to compare with plain text, use ->> in place of -> or a dot`
		}
		return err
	}
	if out.Type == column.JSON {
		out.Bytes = append(out.Bytes, r.compact.Bytes()...)
		return nil
	}
	if err := r.read(gjson.Parse(r.compact.String())); err != nil {
		return err.located()
	}
	if r.value.IsNull(0) {
		out.SetNull(out.Len())
	}
	out.Bytes = append(out.Bytes, r.value.Text(0)...)
	return nil
}

// read sets r.value from well-formed JSON with no white space.
func (r *valueReader) read(value gjson.Result) (err *memberError) {
	r.value.Reset()
	switch t := r.value.Type; {
	case value.Type == gjson.Null:
		r.value.AppendNulls(1)
		return nil
	case t == column.JSON:
		r.value.Bytes = append(r.value.Bytes, value.Raw...)
	case t.IsArray() && value.IsArray():
		err = r.readElements(value)
	case t.IsRow() && value.IsObject():
		err = r.readFields(value)
	case t.IsNested():
		return &memberError{cause: diag.Errorf("cannot read %s as %s", diag.Quote(value.Raw), diag.Shorten(t.String(), 60))}
	default:
		return r.readScalar(value)
	}
	r.value.EndText()
	return err
}

func (r *valueReader) readScalar(value gjson.Result) *memberError {
	if r.text = append(r.text[:0], value.Raw...); value.Type == gjson.String {
		r.text = append(r.text[:0], value.Str...)
	}
	if faults := r.parser.Column(r.value, r.text, []Span{{End: int32(len(r.text))}}, nil); len(faults) > 0 {
		return &memberError{cause: faults[0].Err}
	}
	return nil
}

func (r *valueReader) readElements(array gjson.Result) (err *memberError) {
	element, count := r.members[0], 0
	array.ForEach(func(_, value gjson.Result) bool {
		count++
		if err = element.read(value); err != nil {
			err.path = "[" + strconv.Itoa(count) + "]" + err.path
			return false
		}
		r.value.AppendMember(element.value, 0)
		return true
	})
	return err
}

// readFields gives each field the last key that is spelled like it, or failing that the last that differs only in case.
func (r *valueReader) readFields(object gjson.Result) *memberError {
	clear(r.found)
	clear(r.exact)
	object.ForEach(func(key, value gjson.Result) bool {
		i, exact := r.byName[key.Str]
		if !exact {
			i = column.FindField(r.fields, key.Str)
		}
		if i < 0 && value.Type != gjson.Null && r.parser.Unsampled != nil {
			r.parser.Unsampled(key.Str)
		} else if i >= 0 && (exact || !r.exact[i]) {
			r.found[i], r.exact[i] = value, exact
		}
		return true
	})
	for i, field := range r.members {
		if err := field.read(r.found[i]); err != nil {
			err.path = "." + column.QuoteField(r.fields[i].Name) + err.path
			return err
		}
		r.value.AppendMember(field.value, 0)
	}
	return nil
}
