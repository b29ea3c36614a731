package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

var (
	errShort     = errors.New("it ends too soon")
	errMalformed = errors.New("it is malformed")
)

// input is encoded values. After its first error it is empty, and gives zeros.
type input struct {
	data []byte
	err  error
}

func (in *input) fail(err error) {
	if in.data = nil; in.err == nil {
		in.err = err
	}
}

func (in *input) take(size uint64) []byte {
	if size > uint64(len(in.data)) {
		in.fail(errShort)
		return nil
	}
	taken := in.data[:size]
	in.data = in.data[size:]
	return taken
}

// word reads a little-endian number of up to 8 bytes.
func (in *input) word(size uint64) uint64 {
	var word [8]byte
	copy(word[:], in.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (in *input) uvarint() uint64 {
	n, size := binary.Uvarint(in.data)
	if size == 0 {
		in.fail(errShort)
	} else if size < 0 {
		in.fail(errMalformed)
	} else {
		in.data = in.data[size:]
	}
	return n
}

func (in *input) varint() int64 {
	zigzag := in.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// unmarshal reads the structure at the start of data, and returns its size. It first walks the
// bytes, since the library would recurse and allocate as far as they claim.
func unmarshal(data []byte, into any) (size int, err error) {
	in := input{data: data}
	if in.skipThrift(thriftStruct, 0); in.err != nil {
		return 0, in.err
	}
	size = len(data) - len(in.data)
	if thrift.Unmarshal(new(thrift.CompactProtocol), data[:size], into) != nil {
		return 0, errMalformed
	}
	return size, nil
}

// The types of Thrift's compact protocol that Parquet uses.
const (
	thriftTrue   = 1
	thriftFalse  = 2
	thriftByte   = 3
	thriftI16    = 4
	thriftI32    = 5
	thriftI64    = 6
	thriftDouble = 7
	thriftBinary = 8
	thriftList   = 9
	thriftStruct = 12

	maxThriftDepth = 32
	maxThriftList  = 1 << 20
)

func (in *input) skipThrift(kind uint64, depth int) {
	if depth > maxThriftDepth {
		in.fail(errMalformed)
	}
	switch kind {
	case thriftTrue, thriftFalse, thriftByte:
		in.take(1)
	case thriftI16, thriftI32, thriftI64:
		in.uvarint()
	case thriftDouble:
		in.take(8)
	case thriftBinary:
		in.take(in.uvarint())
	case thriftList:
		head := in.word(1)
		count := head >> 4
		if count == 15 {
			count = in.uvarint()
		}
		if count > maxThriftList {
			in.fail(errMalformed)
		}
		for ; count > 0 && in.err == nil; count-- {
			in.skipThrift(head&15, depth+1)
		}
	case thriftStruct:
		for head := in.word(1); head != 0; head = in.word(1) {
			if head>>4 == 0 {
				in.uvarint() // the field's number
			}
			if head&15 != thriftTrue && head&15 != thriftFalse { // a field has those in its head
				in.skipThrift(head&15, depth+1)
			}
		}
	default:
		in.fail(errMalformed)
	}
}
