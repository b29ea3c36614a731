package store

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// change is one step of a record of the manifest.
type change struct {
	kind   byte
	name   string
	value  []byte
	number int64
}

const (
	putKey     = 'p'
	deleteKey  = 'd'
	keepFile   = 'k'
	removeFile = 'r'
	lastNumber = 'n'
	// deleteUnder is spelled out as deleteKey and removeFile before it is stored.
	deleteUnder = '*'
)

func appendRecord(dst []byte, changes []change) []byte {
	for _, c := range changes {
		dst = append(binary.AppendUvarint(append(dst, c.kind), uint64(len(c.name))), c.name...)
		dst = append(binary.AppendUvarint(dst, uint64(len(c.value))), c.value...)
		dst = binary.AppendUvarint(dst, uint64(c.number))
	}
	return dst
}

func parseRecord(data []byte) (changes []change, ok bool) {
	ok = true
	number := func() uint64 {
		n, size := binary.Uvarint(data)
		if ok = ok && size > 0 && n < 1<<62; !ok {
			return 0
		}
		data = data[size:]
		return n
	}
	text := func() (text []byte) {
		n := number()
		if ok = ok && n <= uint64(len(data)); ok {
			text, data = data[:n], data[n:]
		}
		return text
	}
	for ok && len(data) > 0 {
		kind := data[0]
		data, ok = data[1:], slices.Contains([]byte{putKey, deleteKey, keepFile, removeFile, lastNumber}, kind)
		changes = append(changes, change{kind, string(text()), slices.Clone(text()), int64(number())})
	}
	return changes, ok
}

// contents is what the records of a manifest add up to.
type contents struct {
	values   map[string][]byte
	lengths  map[string]int64 // of files
	lastFile int64
	bytes    int64 // about how long a record of all this is
}

func newContents() contents {
	return contents{values: map[string][]byte{}, lengths: map[string]int64{}}
}

func (c *contents) apply(changes []change) {
	for _, change := range changes {
		c.bytes -= c.bytesOf(change.name)
		switch change.kind {
		case putKey:
			c.values[change.name] = change.value
		case deleteKey:
			delete(c.values, change.name)
		case keepFile:
			c.lengths[change.name] = change.number
		case removeFile:
			delete(c.lengths, change.name)
		case lastNumber:
			c.lastFile = change.number
		}
		c.bytes += c.bytesOf(change.name)
	}
}

func (c *contents) bytesOf(name string) int64 {
	const overhead = 8
	value, isKey := c.values[name]
	if _, isFile := c.lengths[name]; !isKey && !isFile {
		return 0
	}
	return int64(overhead + len(name) + len(value))
}

// all returns the changes that lead to c from nothing.
func (c *contents) all() []change {
	changes := []change{{kind: lastNumber, number: c.lastFile}}
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		changes = append(changes, change{kind: putKey, name: key, value: c.values[key]})
	}
	for _, name := range slices.Sorted(maps.Keys(c.lengths)) {
		changes = append(changes, change{kind: keepFile, name: name, number: c.lengths[name]})
	}
	return changes
}

// spellOut replaces each deleteUnder with what it does to c and to the changes before it.
func (c *contents) spellOut(changes []change) []change {
	spelled := make([]change, 0, len(changes)+1)
	for _, next := range changes {
		if next.kind != deleteUnder {
			spelled = append(spelled, next)
			continue
		}
		for i, earlier := range spelled {
			if earlier.kind == putKey && strings.HasPrefix(earlier.name, next.name) {
				spelled[i] = change{kind: deleteKey, name: earlier.name}
			} else if earlier.kind == keepFile && strings.HasPrefix(earlier.name, next.name) {
				spelled[i] = change{kind: removeFile, name: earlier.name}
			}
		}
		for _, key := range under(c.values, next.name) {
			spelled = append(spelled, change{kind: deleteKey, name: key})
		}
		for _, name := range under(c.lengths, next.name) {
			spelled = append(spelled, change{kind: removeFile, name: name})
		}
	}
	return spelled
}
