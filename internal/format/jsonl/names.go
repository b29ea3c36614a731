package jsonl

import (
	"stsql/internal/column"
	"stsql/internal/format/record"
	"stsql/internal/simd"
)

// names matches the keys of a line with the wanted columns.
type names struct {
	// Unknown, if set, is told of the keys that no column has.
	Unknown func(key string)

	wanted  []string
	columns map[string][]int // by folded name
	// recent has keys as they were written, by a hash, so that few have to be unescaped, folded and looked up.
	recent [1 << keyHashBits]*knownKey

	members []int
	isExact []bool
	scratch []byte
}

type knownKey struct {
	written string
	head    uint64 // its first bytes
	columns []int
	exact   int // the column that is spelled like the key, or absent
}

const (
	absent      = -1
	keyHashBits = 9
	// longestKnownKey bounds the memory of recent keys.
	longestKnownKey = 256
)

func newNames(wanted []string) names {
	n := names{wanted: wanted, columns: map[string][]int{}, members: make([]int, len(wanted)), isExact: make([]bool, len(wanted))}
	for i, name := range wanted {
		folded := record.Fold(name)
		n.columns[folded] = append(n.columns[folded], i)
	}
	return n
}

// findMembers returns, for each column, the member of the scanner's last line that it takes, or absent: the last
// whose key is spelled like it, or failing that the last that differs only in case. They are borrowed until the next call.
func (n *names) findMembers(s *scanner) []int {
	for c := range n.members {
		n.members[c], n.isExact[c] = absent, false
	}
	for member, key := range s.keys {
		known := n.lookUp(s.data[key.Start:key.End])
		for _, c := range known.columns {
			if isExact := c == known.exact; isExact || !n.isExact[c] {
				n.members[c], n.isExact[c] = member, isExact
			}
		}
	}
	return n.members
}

func (n *names) lookUp(written []byte) *knownKey {
	// A key has two places, so that two which collide do not push each other out on every line.
	head := column.TextPrefix(written)
	place := hashKey(written, head)
	for other := range uint64(2) {
		known := n.recent[place^other]
		if known != nil && known.head == head && len(known.written) == len(written) && (len(written) <= simd.WordSize || known.written == string(written)) {
			return known
		}
	}
	name := string(appendUnescaped(n.scratch[:0], written))
	n.scratch = record.AppendFolded(n.scratch[:0], []byte(name))
	known := &knownKey{columns: n.columns[string(n.scratch)], exact: absent}
	for _, c := range known.columns {
		if n.wanted[c] == name {
			known.exact = c
		}
	}
	if known.columns == nil && n.Unknown != nil {
		n.Unknown(name)
	}
	if len(written) <= longestKnownKey {
		known.written, known.head = string(written), head
		n.recent[place], n.recent[place^1] = known, n.recent[place]
	}
	return known
}

// hashKey looks at the size of a key and at its ends.
func hashKey(key []byte, head uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	if size := len(key); size > simd.WordSize {
		head += uint64(simd.Load(key, size-simd.WordSize)) * odd
	}
	return (head ^ head>>32 + uint64(len(key))) * odd >> (64 - keyHashBits)
}
