package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/format/inflate"
)

// unpack returns the i-th of some numbers that are packed in width bits each, from the lowest bit on.
func unpack(data []byte, i, width uint64) uint64 {
	at, shift := i*width/8, i*width%8
	if rest := data[at:]; len(rest) < 9 {
		var padded [9]byte
		copy(padded[:], rest)
		data, at = padded[:], 0
	}
	return (binary.LittleEndian.Uint64(data[at:])>>shift | uint64(data[at+8])<<(64-shift)) & (1<<width - 1)
}

// appendRuns reads count numbers of a width in bits, from runs that are either repeated or packed.
func appendRuns[T uint8 | int32 | int64](dst []T, in *input, width uint64, count int) []T {
	if width > 32 {
		in.fail(errMalformed)
	}
	for left := uint64(count); left > 0 && in.err == nil; {
		head := in.uvarint()
		n := min(head>>1, left)
		if head&1 == 0 {
			value, start := T(in.word((width+7)/8)), len(dst)
			dst = column.Resize(dst, start+int(n))
			for i := start; i < len(dst); i++ {
				dst[i] = value
			}
		} else {
			n = min(8*n, left)
			packed := in.take((n*width + 7) / 8)
			for i := uint64(0); i < n && in.err == nil; i++ {
				dst = append(dst, T(unpack(packed, i, width)))
			}
		}
		left -= n
	}
	return dst
}

// appendDeltas reads count numbers in the encoding DELTA_BINARY_PACKED. Those of 32 bits wrap around as such.
func appendDeltas(dst []int64, in *input, count int, is32 bool) []int64 {
	blockSize, parts, total, value := in.uvarint(), in.uvarint(), in.uvarint(), in.varint()
	if total != uint64(count) || parts == 0 || blockSize < parts || blockSize > maxPageValues {
		in.fail(errMalformed)
		return dst
	}
	add := func(delta int64) {
		if value += delta; is32 {
			value = int64(int32(value))
		}
		dst, total = append(dst, value), total-1
	}
	if total > 0 {
		add(0)
	}
	for partSize := blockSize / parts; total > 0 && in.err == nil; {
		least := in.varint()
		for _, width := range in.take(parts) {
			if total == 0 {
				break
			} else if width > 64 {
				in.fail(errMalformed)
			}
			packed := in.take((partSize*uint64(width) + 7) / 8)
			for i := uint64(0); i < partSize && total > 0 && in.err == nil; i++ {
				add(least + int64(unpack(packed, i, uint64(width))))
			}
		}
	}
	return dst
}

// physical is how a leaf's values are stored. They are read into a vector of numbers, which for a
// float are its bits, or into one of byte strings.
type physical struct {
	kind format.Type
	// size is that of each value in bytes, unless it is a BOOLEAN or a BYTE_ARRAY.
	size uint64
}

func (p physical) isBytes() bool {
	return p.kind == format.ByteArray || p.kind == format.FixedLenByteArray || p.kind == format.Int96
}

// decode makes out the count values of a page.
func (p physical) decode(out *column.Vector, data []byte, encoding format.Encoding, count int) error {
	if out.Reset(); count == 0 {
		return nil
	}
	in := &input{data: data}
	switch {
	case encoding == format.Plain:
		p.plain(out, in, count)
	case encoding == format.RLE && p.kind == format.Boolean:
		in.data = in.take(in.word(4))
		out.Ints = appendRuns(out.Ints, in, 1, count)
	case encoding == format.DeltaBinaryPacked && (p.kind == format.Int32 || p.kind == format.Int64):
		out.Ints = appendDeltas(out.Ints, in, count, p.kind == format.Int32)
	case encoding == format.DeltaLengthByteArray && p.isBytes():
		p.prefixed(out, in, make([]int64, count))
	case encoding == format.DeltaByteArray && p.isBytes():
		p.prefixed(out, in, appendDeltas(nil, in, count, true))
	case encoding == format.ByteStreamSplit && p.size > 0:
		streams := in.take(uint64(count) * p.size)
		in.data = make([]byte, len(streams))
		for i, b := range streams {
			in.data[i%count*int(p.size)+i/count] = b
		}
		p.plain(out, in, count)
	default:
		return unsupportedError{fmt.Errorf("the encoding %s is not supported for %s", encoding, p.kind)}
	}
	return in.err
}

func (p physical) plain(out *column.Vector, in *input, count int) {
	switch {
	case p.kind == format.ByteArray:
		for ; count > 0 && in.err == nil; count-- {
			out.AppendText(in.take(in.word(4)))
		}
	case p.kind == format.Boolean:
		packed := in.take(uint64(count+7) / 8)
		for i := 0; i < count && in.err == nil; i++ {
			out.Ints = append(out.Ints, int64(packed[i/8]>>(i%8)&1))
		}
	case p.isBytes():
		for value := range slices.Chunk(in.take(uint64(count)*p.size), int(p.size)) {
			out.AppendText(value)
		}
	case p.size == 4:
		for rest := in.take(uint64(count) * 4); len(rest) > 0; rest = rest[4:] {
			out.Ints = append(out.Ints, int64(int32(binary.LittleEndian.Uint32(rest))))
		}
	default:
		for rest := in.take(uint64(count) * 8); len(rest) > 0; rest = rest[8:] {
			out.Ints = append(out.Ints, int64(binary.LittleEndian.Uint64(rest)))
		}
	}
}

// prefixed reads byte strings, each of which starts with as many bytes of the one before as shared says.
func (p physical) prefixed(out *column.Vector, in *input, shared []int64) {
	var last []byte
	for i, length := range appendDeltas(nil, in, len(shared), true) {
		if in.err != nil || uint64(shared[i]) > uint64(len(last)) {
			in.fail(errMalformed)
			return
		}
		out.Bytes = append(out.Bytes, last[:shared[i]]...)
		out.AppendText(in.take(uint64(length)))
		if last = out.Text(i); len(out.Bytes) > inflate.Limit {
			in.fail(inflate.ErrTooLarge)
		} else if p.size > 0 && uint64(len(last)) != p.size {
			in.fail(errMalformed)
		}
	}
}
