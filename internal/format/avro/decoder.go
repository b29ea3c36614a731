package avro

import (
	"cmp"
	"math"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Decoder reads some fields of a schema's records. One goroutine may use it at a time.
type Decoder struct {
	input
	schema  *Schema
	columns []int
	zone    *time.Location
	// spare has the vectors for members of nested values that are not in use.
	spare []*column.Vector
}

// NewDecoder returns the decoder of some fields, in ascending order. Zone is that of local timestamps.
func NewDecoder(schema *Schema, columns []int, zone *time.Location) *Decoder {
	return &Decoder{schema: schema, columns: columns, zone: zone}
}

// Decode adds to out the row of data, which is one whole record. If that is malformed, the row is all NULL.
func (d *Decoder) Decode(out *column.Batch, data []byte) error {
	d.input = input{data: data}
	fault := d.record(out)
	if len(d.data) > 0 {
		d.fail(errLeftOver)
	}
	if d.err == nil {
		return fault
	}
	for _, v := range out.Columns {
		v.SetNull(out.Rows - 1)
	}
	return diag.Errorf("the record does not fit its Avro schema: %v", d.err)
}

// record adds a row to out, even if the input fails. It returns the fault of the first value that its type cannot hold.
func (d *Decoder) record(out *column.Batch) (fault error) {
	d.steps = 0
	out.Rows++
	if d.schema.nullBranch >= 0 {
		if branch, _ := d.choice(2); branch == d.schema.nullBranch {
			for _, v := range out.Columns {
				v.AppendNulls(1)
			}
			return nil
		}
	}
	next := 0
	for i, member := range d.schema.members {
		if next == len(d.columns) || d.columns[next] != i {
			d.skip(member)
			continue
		}
		if err := d.value(out.Columns[next], member); err != nil && fault == nil {
			fault = typed.InColumn(d.schema.Fields[i].Name, err)
		}
		next++
	}
	return fault
}

// value adds one row to out, which has the node's type.
func (d *Decoder) value(out *column.Vector, n *node) (fault error) {
	switch n.kind {
	case nullKind:
		out.AppendNulls(1)
	case booleanKind:
		truth := d.word(1)
		if out.Ints = append(out.Ints, int64(truth&1)); truth > 1 {
			d.fail(errChoice)
		}
	case integerKind:
		return d.integer(out, n)
	case floatKind:
		out.Floats = append(out.Floats, float64(math.Float32frombits(uint32(d.word(4)))))
	case doubleKind:
		out.Floats = append(out.Floats, math.Float64frombits(d.word(8)))
	case bytesKind:
		return appendBytes(out, n, d.bytes(n.size))
	case enumKind:
		if i, ok := d.choice(len(n.symbols)); ok {
			out.Bytes = append(out.Bytes, n.symbols[i]...)
		}
		out.EndText()
	case unionKind:
		return d.union(out, n)
	default:
		return typed.EndNested(out, cmp.Or(d.nested(out, n), d.err))
	}
	return nil
}

func (d *Decoder) integer(out *column.Vector, n *node) error {
	switch number := d.long(); n.t.Kind {
	case column.KindTimestamp:
		var zone *time.Location
		if strings.HasPrefix(n.logical, "local") {
			zone = d.zone
		}
		return typed.AppendInstant(out, number, n.unit, zone)
	case column.KindDate:
		return typed.AppendDate(out, number)
	case column.KindVarchar:
		return typed.AppendTimeOfDay(out, number, n.unit)
	case column.KindInt:
		return typed.AppendExact(out, decimal.From(number))
	default:
		out.Ints = append(out.Ints, number)
		return nil
	}
}

func appendBytes(out *column.Vector, n *node, data []byte) error {
	switch {
	case n.t == column.Bytes:
		out.AppendText(data)
	case n.logical == "":
		return typed.AppendVarchar(out, data)
	case n.logical == "uuid":
		typed.AppendUUID(out, data)
	case n.logical == "duration":
		typed.AppendDuration(out, data)
	default:
		return typed.AppendUnscaled(out, data)
	}
	return nil
}

func (d *Decoder) union(out *column.Vector, n *node) error {
	i, ok := d.choice(len(n.members))
	switch {
	case !ok || n.members[i].kind == nullKind:
		out.AppendNulls(1)
		return nil
	case n.members[i].t == n.t:
		return d.value(out, n.members[i])
	}
	return typed.EndNested(out, d.asJSON(out, n.members[i]))
}

// nested adds the members of a value to the row that out is building.
func (d *Decoder) nested(out *column.Vector, n *node) (fault error) {
	appendMember := func(v *column.Vector) { out.AppendMember(v, 0) }
	switch n.kind {
	case recordKind:
		if len(n.members) == 0 {
			out.Bytes = append(out.Bytes, "{}"...)
		}
		for _, member := range n.members {
			fault = cmp.Or(fault, d.member(out, member, appendMember))
		}
	case arrayKind:
		d.each(func() { fault = cmp.Or(fault, d.member(out, n.members[0], appendMember)) })
	case mapKind:
		key := d.borrow(column.Varchar)
		out.Bytes = append(out.Bytes, '{')
		d.each(func() {
			key.Reset()
			fault = cmp.Or(fault, typed.AppendVarchar(key, d.bytes(-1)), d.member(out, n.members[0], func(v *column.Vector) {
				out.Bytes = typed.AppendEntry(out.Bytes, key, v, d.zone)
			}))
		})
		out.Bytes, d.spare = append(out.Bytes, '}'), append(d.spare, key)
	case recursionKind:
		d.descend(func() { fault = d.asJSON(out, n.members[0]) })
	}
	return fault
}

func (d *Decoder) asJSON(out *column.Vector, n *node) error {
	return d.member(out, n, func(v *column.Vector) { out.Bytes = convert.AppendJSON(out.Bytes, v, 0, d.zone) })
}

// member reads a value and lends it to add, which puts it in the row that out is building.
func (d *Decoder) member(out *column.Vector, n *node, add func(*column.Vector)) error {
	if !d.step() {
		return d.err
	}
	v := d.borrow(n.t)
	fault := d.value(v, n)
	if add(v); typed.IsOverlong(out) {
		d.fail(typed.ErrValueTooLarge)
	}
	d.spare = append(d.spare, v)
	return fault
}

func (d *Decoder) borrow(t column.Type) *column.Vector {
	last := len(d.spare) - 1
	if last < 0 {
		return column.NewVector(t)
	}
	v := d.spare[last]
	d.spare, v.Type, v.Offsets = d.spare[:last], t, v.Offsets[:0]
	v.Reset()
	return v
}
