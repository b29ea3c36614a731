package column

import (
	"bytes"
	"encoding/binary"
	"math"

	"stsql/internal/decimal"
)

// Direction is how a key sorts. The zero value is ascending, with NULL last.
type Direction struct{ Descending, NullsFirst bool }

// String returns the words that follow such a key in SQL, each after a space.
func (d Direction) String() string {
	switch {
	case d.Descending && d.NullsFirst:
		return " DESC"
	case d.Descending:
		return " DESC NULLS LAST"
	case d.NullsFirst:
		return " NULLS FIRST"
	}
	return ""
}

// The first byte of an ordered form.
const (
	nullFirst = iota
	notNull
	nullLast
)

// In the ordered form of a text, a zero byte is followed by one of these.
const (
	textEnds    = 0
	textHasZero = 1
)

const signBit = 1 << 63

// AppendOrdered writes a row in a form whose bytes sort as the row does, and are equal if the rows
// are the Same. No form is the start of another, so several in a row sort by the first that differs.
//
// It is a stored format: a byte that tells NULL from a value, and then a number as big-endian words
// with the sign flipped, or a text with its zero bytes escaped and a mark at its end.
func (v *Vector) AppendOrdered(dst []byte, row int, direction Direction) []byte {
	if v.IsNull(row) && direction.NullsFirst {
		return append(dst, nullFirst)
	} else if v.IsNull(row) {
		return append(dst, nullLast)
	}
	dst = append(dst, notNull)
	start := len(dst)
	switch v.Type.Layout() {
	case Wides:
		dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(v.Wides[row].Hi)^signBit), v.Wides[row].Lo)
	case Texts:
		text := v.Text(row)
		for zero := bytes.IndexByte(text, 0); zero >= 0; zero = bytes.IndexByte(text, 0) {
			dst, text = append(append(dst, text[:zero+1]...), textHasZero), text[zero+1:]
		}
		dst = append(append(dst, text...), 0, textEnds)
	default:
		dst = binary.BigEndian.AppendUint64(dst, v.OrderPrefix(row))
	}
	if direction.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// ReadOrdered appends the row whose ascending form is at the start of src, and returns the rest.
func (v *Vector) ReadOrdered(src []byte) []byte {
	if src[0] != notNull {
		v.AppendNulls(1)
		return src[1:]
	}
	if src = src[1:]; v.Type.Layout() == Texts {
		return v.readOrderedText(src)
	}
	n := int64(binary.BigEndian.Uint64(src) ^ signBit)
	switch v.Type.Layout() {
	case Wides:
		v.Wides = append(v.Wides, decimal.Int128{Hi: n, Lo: binary.BigEndian.Uint64(src[8:])})
		return src[16:]
	case Floats:
		if n < 0 {
			n = math.MinInt64 - n // undoes OrderFloat
		}
		v.Floats = append(v.Floats, math.Float64frombits(uint64(n)))
	default:
		v.Ints = append(v.Ints, n)
	}
	return src[8:]
}

func (v *Vector) readOrderedText(src []byte) []byte {
	for {
		zero := bytes.IndexByte(src, 0)
		if src[zero+1] == textEnds {
			v.AppendText(src[:zero])
			return src[zero+2:]
		}
		v.Bytes, src = append(v.Bytes, src[:zero+1]...), src[zero+2:]
	}
}
