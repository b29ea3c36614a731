package column

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"stsql/internal/decimal"
)

const (
	batchVersion      = 1
	batchHeaderBytes  = 10
	columnHeaderBytes = 7 // or more
)

var errBadBatch = errors.New("a stored batch of rows is malformed")

// AppendBatch writes b, without its origin. Numbers are little-endian:
//
//	batch:  version u8, weighted u8, rows u32, columns u32, a weight i64 for each row if weighted, each column
//	column: type, n u32, a u8 for each of the first n rows that is 1 for NULL, values
//	type:   kind u8; then of an array the type of its elements, else precision u8, scale u8
//	values: an i64, an f64, or a low and a high word for each row; of a text, a length u32 for each row and then the bytes
func AppendBatch(dst []byte, b *Batch) []byte {
	dst = append(dst, batchVersion, flag(len(b.Weights) > 0))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(b.Rows))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(b.Columns)))
	dst = appendInts(dst, head(b.Weights, b.Rows))
	for _, v := range b.Columns {
		nulls := head(v.Nulls, b.Rows)
		dst = binary.LittleEndian.AppendUint32(appendType(dst, v.Type), uint32(len(nulls)))
		var out []byte
		dst, out = reserve(dst, len(nulls))
		for row, null := range nulls {
			out[row] = flag(null)
		}
		dst = v.appendValues(dst, b.Rows)
	}
	return dst
}

func appendType(dst []byte, t Type) []byte {
	if dst = append(dst, byte(t.Kind)); t.IsArray() {
		return appendType(dst, t.Element())
	} else if t.IsRow() {
		fields := t.Fields()
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(fields)))
		for _, field := range fields {
			dst = appendType(append(binary.LittleEndian.AppendUint32(dst, uint32(len(field.Name))), field.Name...), field.Type)
		}
		return dst
	}
	return append(dst, byte(t.Precision), byte(t.Scale))
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// reserve lengthens dst by n bytes, and returns those too.
func reserve(dst []byte, n int) (all, added []byte) {
	all = Resize(dst, len(dst)+n)
	return all, all[len(dst):]
}

func appendInts(dst []byte, values []int64) []byte {
	dst, out := reserve(dst, 8*len(values))
	for i, n := range values {
		binary.LittleEndian.PutUint64(out[8*i:8*i+8], uint64(n))
	}
	return dst
}

func (v *Vector) appendValues(dst []byte, rows int) []byte {
	var out []byte
	switch v.Type.Layout() {
	case Ints:
		dst = appendInts(dst, v.Ints[:rows])
	case Floats:
		dst, out = reserve(dst, 8*rows)
		for i, x := range v.Floats[:rows] {
			binary.LittleEndian.PutUint64(out[8*i:8*i+8], math.Float64bits(x))
		}
	case Wides:
		dst, out = reserve(dst, 16*rows)
		for i, n := range v.Wides[:rows] {
			binary.LittleEndian.PutUint64(out[16*i:], n.Lo)
			binary.LittleEndian.PutUint64(out[16*i+8:], uint64(n.Hi))
		}
	case Texts:
		if rows == 0 {
			break
		}
		dst, out = reserve(dst, 4*rows)
		for i, end := range v.Offsets[1 : rows+1] {
			binary.LittleEndian.PutUint32(out[4*i:4*i+4], uint32(end-v.Offsets[i]))
		}
		dst = append(dst, v.Bytes[v.Offsets[0]:v.Offsets[rows]]...)
	}
	return dst
}

// DecodeBatch makes into the batch that AppendBatch wrote, with the stored columns, reusing its
// memory. It keeps nothing of data. After an error into has no rows.
func DecodeBatch(data []byte, into *Batch) error {
	into.Origin = Origin{Lines: into.Origin.Lines[:0]}
	d := batchDecoder{data: data}
	if d.batch(into); d.short || len(d.data) > 0 {
		into.Reset()
		return errBadBatch
	}
	return nil
}

type batchDecoder struct {
	data  []byte
	short bool // data does not hold what it should
}

// take returns the next count items, or nothing if they are not all there.
func (d *batchDecoder) take(count uint64, size int) []byte {
	if d.short = d.short || count > uint64(len(d.data)/size); d.short {
		return nil
	}
	taken := d.data[:int(count)*size]
	d.data = d.data[len(taken):]
	return taken
}

func (d *batchDecoder) batch(b *Batch) {
	header := d.take(1, batchHeaderBytes)
	if d.short {
		return
	}
	rows, columns := uint64(binary.LittleEndian.Uint32(header[2:])), uint64(binary.LittleEndian.Uint32(header[6:]))
	if header[0] != batchVersion || header[1] > 1 || rows > math.MaxInt32 || columns > uint64(len(d.data)/columnHeaderBytes) {
		d.short = true
		return
	}
	b.Rows, b.Weights = int(rows), readInts(b.Weights, d.take(rows*uint64(header[1]), 8))
	b.Columns = slices.Clip(head(b.Columns, int(columns)))
	for i := 0; i < int(columns) && !d.short; i++ {
		if i == len(b.Columns) {
			b.Columns = append(b.Columns, &Vector{})
		}
		d.column(b.Columns[i], rows)
	}
}

func (d *batchDecoder) columnType() Type {
	kind := d.take(1, 1)
	switch {
	case d.short:
		return Null
	case Kind(kind[0]) == KindArray:
		return Array(d.columnType())
	case Kind(kind[0]) == KindRow:
		var fields []Field
		for n := d.count(); uint64(len(fields)) < n && !d.short; {
			fields = append(fields, Field{string(d.take(d.count(), 1)), d.columnType()})
		}
		return Row(fields...)
	}
	stored := d.take(2, 1)
	if d.short {
		return Null
	}
	t := Type{Kind: Kind(kind[0]), Precision: int(stored[0]), Scale: int(stored[1])}
	d.short = t.Kind > KindJSON || t.Precision > decimal.MaxDigits || t.Kind != KindDecimal && t != (Type{Kind: t.Kind})
	return t
}

func (d *batchDecoder) count() uint64 {
	if stored := d.take(1, 4); !d.short {
		return uint64(binary.LittleEndian.Uint32(stored))
	}
	return 0
}

func (d *batchDecoder) column(v *Vector, rows uint64) {
	t, nullRows := d.columnType(), d.count()
	if d.short = d.short || nullRows > rows; d.short {
		return
	}
	v.Type, v.Offsets = t, v.Offsets[:0]
	v.Reset()
	nulls := d.take(nullRows, 1)
	v.Nulls = Resize(v.Nulls, len(nulls))
	for row, null := range nulls {
		v.Nulls[row] = null != 0
	}
	switch t.Layout() {
	case Ints:
		v.Ints = readInts(v.Ints, d.take(rows, 8))
	case Floats:
		in := d.take(rows, 8)
		v.Floats = Resize(v.Floats, len(in)/8)
		for i := range v.Floats {
			v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(in[8*i : 8*i+8]))
		}
	case Wides:
		in := d.take(rows, 16)
		v.Wides = Resize(v.Wides, len(in)/16)
		for i := range v.Wides {
			v.Wides[i] = decimal.Int128{Lo: binary.LittleEndian.Uint64(in[16*i:]), Hi: int64(binary.LittleEndian.Uint64(in[16*i+8:]))}
		}
	case Texts:
		in, end := d.take(rows, 4), uint64(0)
		v.Offsets = Resize(v.Offsets, len(in)/4+1)
		for i := range len(in) / 4 {
			end += uint64(binary.LittleEndian.Uint32(in[4*i : 4*i+4]))
			v.Offsets[i+1] = int(end)
		}
		v.Bytes = append(v.Bytes, d.take(end, 1)...)
	}
}

func readInts(dst []int64, in []byte) []int64 {
	dst = Resize(dst, len(in)/8)
	for i := range dst {
		dst[i] = int64(binary.LittleEndian.Uint64(in[8*i : 8*i+8]))
	}
	return dst
}
