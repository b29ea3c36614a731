package column

import (
	"encoding/binary"
	"math"

	"stsql/internal/decimal"
)

// AppendBinary writes a row that is not NULL: a number as little-endian words, a text as its
// length in a uvarint and then its bytes.
func (v *Vector) AppendBinary(dst []byte, row int) []byte {
	switch v.Type.Layout() {
	case Floats:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
	case Wides:
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, v.Wides[row].Lo), uint64(v.Wides[row].Hi))
	case Texts:
		return append(binary.AppendUvarint(dst, uint64(len(v.Text(row)))), v.Text(row)...)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(v.Ints[row]))
}

// ReadBinary appends the row that AppendBinary wrote at the start of src, and returns the rest.
func (v *Vector) ReadBinary(src []byte) []byte {
	switch v.Type.Layout() {
	case Floats:
		v.Floats = append(v.Floats, math.Float64frombits(binary.LittleEndian.Uint64(src)))
	case Wides:
		v.Wides = append(v.Wides, decimal.Int128{Lo: binary.LittleEndian.Uint64(src), Hi: int64(binary.LittleEndian.Uint64(src[8:]))})
		return src[16:]
	case Texts:
		length, size := binary.Uvarint(src)
		v.AppendText(src[size:][:length])
		return src[size:][length:]
	default:
		v.Ints = append(v.Ints, int64(binary.LittleEndian.Uint64(src)))
	}
	return src[8:]
}
