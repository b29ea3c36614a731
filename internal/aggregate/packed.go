package aggregate

import (
	"encoding/binary"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/expr"
)

const offsetBytes = 4

// pack returns a BYTES that holds a value and sorts by keys: the ordered form of each key, that of the
// value, and the value's offset. An aggregate of those need not see its rows in order.
//
// It is NULL if one of the first required expressions is, of the value and then the keys.
func pack(value expr.Expr, keys expr.Order, required int) (expr.Expr, error) {
	args, template := keys.Args()
	args, template = slices.Insert(args, 0, value), slices.Insert(template, 0, "%s")
	kernel := func(f *expr.Frame) {
		out := f.Out
		for row := range f.Rows {
			if hasNull(f.Args[:required], row) {
				out.AppendNulls(1)
				continue
			}
			start := len(out.Bytes)
			out.Bytes = keys.Append(out.Bytes, f.Args[1:], row)
			offset := len(out.Bytes) - start
			out.Bytes = binary.BigEndian.AppendUint32(f.Args[0].AppendOrdered(out.Bytes, row, column.Direction{}), uint32(offset))
			out.EndText()
		}
	}
	name := [...]string{"ordered_nullable", "ordered", "ordered_by_key"}[required]
	return expr.Apply(expr.Function{
		Name: name, Template: name + "(" + strings.Join(template, ", ") + ")",
		Result: column.Bytes, SeesNulls: true, NewKernel: expr.Stateless(kernel),
	}, args...)
}

func hasNull(vectors []*column.Vector, row int) bool {
	return slices.ContainsFunc(vectors, func(v *column.Vector) bool { return v.IsNull(row) })
}

// packedValue returns the ordered form of the value that pack was given.
func packedValue(packed []byte) []byte {
	end := len(packed) - offsetBytes
	return packed[binary.BigEndian.Uint32(packed[end:]):end]
}

// pick is the value of the first or the last of some packed rows: their MIN or MAX, unpacked.
type pick struct {
	Accumulator
	packed *column.Vector
}

func newPick(t column.Type, last bool) Function {
	return Extreme(column.Bytes, last).wrapped(t, func(inner Accumulator) Accumulator { return pick{inner, column.NewVector(column.Bytes)} })
}

func (p pick) Finish(groups []int32, out *column.Vector) []column.Fault {
	p.packed.Reset()
	faults := p.Accumulator.Finish(groups, p.packed)
	for row := range groups {
		if p.packed.IsNull(row) {
			out.AppendNulls(1)
		} else {
			out.ReadOrdered(packedValue(p.packed.Text(row)))
		}
	}
	return faults
}
