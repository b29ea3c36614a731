package jsonl

import (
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
	place := hashKey(written)
	for _, known := range [...]*knownKey{n.recent[place], n.recent[place^1]} {
		if known != nil && known.written == string(written) {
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
		known.written = string(written)
		n.recent[place], n.recent[place^1] = known, n.recent[place]
	}
	return known
}

// hashKey looks at the size of a key and at its ends.
func hashKey(key []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	var word simd.Word
	if size := len(key); size >= simd.WordSize {
		word = simd.Load(key, 0)*odd ^ simd.Load(key, size-simd.WordSize)
	} else if size > 0 {
		word = simd.Word(key[0])<<8 | simd.Word(key[size/2])<<16 | simd.Word(key[size-1])<<24
	}
	return (uint64(word) + uint64(len(key))) * odd >> (64 - keyHashBits)
}
