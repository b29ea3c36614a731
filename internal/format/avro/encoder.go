package avro

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// Encoder writes rows as records. Every field and element is a union of null and its type. One goroutine may use it at a time.
type Encoder struct {
	// Schema is the JSON of the records' schema.
	Schema string
	fields []*member
}

// member is a field or an element, with the vectors into which its own members are taken apart.
type member struct {
	members []*member
	vectors []*column.Vector
}

// NewEncoder returns the encoder of a record with a name. It refuses names that Avro does not allow.
func NewEncoder(name string, fields []column.Field) (*Encoder, error) {
	var w schemaWriter
	schema, record := w.record(name, fields)
	text, _ := json.Marshal(schema) // it has nothing that can fail
	return &Encoder{Schema: string(text), fields: record.members}, w.err
}

type object = map[string]any

type schemaWriter struct {
	records int
	err     error
}

// isName reports whether Avro allows a name. Its rule is that of SQL without quotes.
func isName(name string) bool { return name != "" && column.QuoteField(name) == name }

func (w *schemaWriter) record(name string, fields []column.Field) (object, *member) {
	m, list := &member{vectors: column.NewBatch(column.Types(fields)).Columns}, []object{}
	for i, field := range fields {
		if !isName(field.Name) || column.FindField(fields, field.Name) != i {
			w.err = diag.Errorf("Avro cannot have a field named %s", diag.Quote(field.Name)).
				Hintf("names are all different, and have letters, digits and _, but no digit first; give it another with AS")
		}
		schema, inner := w.nullable(field.Type)
		m.members, list = append(m.members, inner), append(list, object{"name": field.Name, "type": schema, "default": nil})
	}
	return object{"type": "record", "name": name, "fields": list}, m
}

func (w *schemaWriter) nullable(t column.Type) (schema any, m *member) {
	switch t.Kind {
	case column.KindBoolean:
		schema = "boolean"
	case column.KindInt:
		schema = "int"
	case column.KindBigInt:
		schema = "long"
	case column.KindDouble:
		schema = "double"
	case column.KindBytes:
		schema = "bytes"
	case column.KindDecimal:
		schema = object{"type": "bytes", "logicalType": "decimal", "precision": t.Precision, "scale": t.Scale}
	case column.KindDate:
		schema = object{"type": "int", "logicalType": "date"}
	case column.KindTimestamp:
		schema = object{"type": "long", "logicalType": "timestamp-micros"}
	case column.KindArray:
		items, element := w.nullable(t.Element())
		schema, m = object{"type": "array", "items": items}, &member{[]*member{element}, []*column.Vector{column.NewVector(t.Element())}}
	case column.KindRow:
		w.records++
		schema, m = w.record("Row"+strconv.Itoa(w.records), t.Fields())
	default:
		schema = "string"
	}
	return []any{"null", schema}, m
}

// Append writes one row.
func (e *Encoder) Append(dst []byte, columns []*column.Vector, row int) []byte {
	for i, field := range e.fields {
		dst = field.append(dst, columns[i], row)
	}
	return dst
}

// append needs its receiver only for an ARRAY or a ROW.
func (m *member) append(dst []byte, v *column.Vector, row int) []byte {
	if v.IsNull(row) {
		return binary.AppendVarint(dst, 0)
	}
	switch dst = binary.AppendVarint(dst, 1); {
	case v.Type.Kind == column.KindBoolean:
		return append(dst, byte(v.Ints[row]))
	case v.Type.Kind == column.KindDouble:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
	case v.Type.Kind == column.KindDecimal:
		return appendDecimal(dst, v, row)
	case v.Type.IsArray():
		return m.appendElements(dst, v, row)
	case v.Type.IsRow():
		for _, field := range m.vectors {
			field.Reset()
		}
		column.AppendFields(m.vectors, v, row)
		for i, field := range m.members {
			dst = field.append(dst, m.vectors[i], 0)
		}
		return dst
	case v.Type.Layout() == column.Texts:
		return appendWithLength(dst, v.Text(row))
	}
	return binary.AppendVarint(dst, v.Ints[row])
}

func (m *member) appendElements(dst []byte, v *column.Vector, row int) []byte {
	elements := m.vectors[0]
	elements.Reset()
	if elements.AppendElements(v, row); elements.Len() > 0 {
		dst = binary.AppendVarint(dst, int64(elements.Len()))
	}
	for i := range elements.Len() {
		dst = m.members[0].append(dst, elements, i)
	}
	return binary.AppendVarint(dst, 0)
}

// appendDecimal writes the shortest two's complement.
func appendDecimal(dst []byte, v *column.Vector, row int) []byte {
	var room [16]byte
	n := v.Exact(row)
	digits := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(room[:0], uint64(n.Hi)), n.Lo)
	for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 {
		digits = digits[1:]
	}
	return appendWithLength(dst, digits)
}

func appendWithLength(dst, data []byte) []byte {
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}
