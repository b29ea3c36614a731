package avro

import (
	"encoding/binary"
	"errors"

	"stsql/internal/format/typed"
)

var (
	errShort    = errors.New("it ends in the middle of a value")
	errNumber   = errors.New("it has a malformed number")
	errChoice   = errors.New("it has a boolean, an enum or a union with a value that the schema lacks")
	errLeftOver = errors.New("it has more bytes than its schema accounts for")
	errDeep     = errors.New("it nests too deeply")
	errMany     = errors.New("it has too many values")
)

// maxSteps bounds the values in one record. Its length does not, since a null takes no bytes.
const maxSteps = typed.MaxValue / 2

// input is encoded values. After its first error it is empty, and gives zeros.
type input struct {
	data  []byte
	err   error
	steps int
	depth int
}

func (in *input) fail(err error) {
	if in.data = nil; in.err == nil {
		in.err = err
	}
}

func (in *input) long() int64 {
	n, size := binary.Varint(in.data)
	if size == 0 {
		in.fail(errShort)
	} else if size < 0 {
		in.fail(errNumber)
	} else {
		in.data = in.data[size:]
	}
	return n
}

func (in *input) take(size int64) []byte {
	if size < 0 || size > int64(len(in.data)) {
		in.fail(errShort)
		return nil
	}
	taken := in.data[:size]
	in.data = in.data[size:]
	return taken
}

// bytes reads as many as size or, if that is negative, as a length says.
func (in *input) bytes(size int) []byte {
	if size < 0 {
		return in.take(in.long())
	}
	return in.take(int64(size))
}

// word reads a little-endian number.
func (in *input) word(size int64) uint64 {
	var word [8]byte
	copy(word[:], in.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

// choice reads a number below count. It reports false if the input has failed.
func (in *input) choice(count int) (int, bool) {
	i := in.long()
	if i < 0 || i >= int64(count) {
		in.fail(errChoice)
	}
	return int(i), in.err == nil
}

// each calls read for each element of an array or entry of a map.
func (in *input) each(read func()) {
	for count := in.long(); count != 0; count = in.long() {
		if count < 0 {
			count = -count
			in.long() // the size of these elements
		}
		for ; count > 0 && in.err == nil; count-- {
			read()
		}
	}
}

// step counts a member of a nested value, and reports whether to go on.
func (in *input) step() bool {
	if in.steps++; in.steps > maxSteps {
		in.fail(errMany)
	}
	return in.err == nil
}

// descend calls read one level further into a recursive value.
func (in *input) descend(read func()) {
	if in.depth++; in.depth > typed.MaxDepth {
		in.fail(errDeep)
	} else {
		read()
	}
	in.depth--
}

// skip passes a value.
func (in *input) skip(n *node) {
	if !in.step() {
		return
	}
	switch n.kind {
	case booleanKind:
		in.take(1)
	case integerKind, enumKind:
		in.long()
	case floatKind:
		in.take(4)
	case doubleKind:
		in.take(8)
	case bytesKind:
		in.bytes(n.size)
	case recordKind:
		for _, member := range n.members {
			in.skip(member)
		}
	case arrayKind:
		in.each(func() { in.skip(n.members[0]) })
	case mapKind:
		in.each(func() {
			in.bytes(-1)
			in.skip(n.members[0])
		})
	case unionKind:
		if i, ok := in.choice(len(n.members)); ok {
			in.skip(n.members[i])
		}
	case recursionKind:
		in.descend(func() { in.skip(n.members[0]) })
	}
}
