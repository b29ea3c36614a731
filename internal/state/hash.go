// Package state holds the pointer-free structures in which operators remember keys.
package state

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"stsql/internal/column"
)

// KeyGroups is the number of groups into which keys are divided. A partition owns a range of them.
const KeyGroups = 256

// Partition returns which of n partitions owns the key group of a hash.
func Partition(hash uint64, n int) int { return int(hash>>56) * n / KeyGroups }

// Mix folds a word into a hash.
func Mix(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(bits.RotateLeft64(hash, 23)^word^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

// Hash returns a hash of each of the rows of keys, reusing buffer. Equal keys of equal types have
// equal hashes on every machine. State is divided by it, so its values are pinned by a test.
func Hash(buffer []uint64, keys []*column.Vector, rows int) []uint64 {
	hashes := column.Resize(buffer, rows)
	clear(hashes)
	for _, v := range keys {
		switch layout := v.Type.Layout(); {
		case len(v.Nulls) == 0 && layout == column.Ints:
			for row, n := range v.Ints[:rows] {
				hashes[row] = Mix(hashes[row], uint64(n))
			}
		case len(v.Nulls) == 0 && layout == column.Texts:
			for row := range hashes {
				hashes[row] = Mix(hashes[row], xxh3.Hash(v.Text(row)))
			}
		default:
			for row := range hashes {
				hashes[row] = Mix(hashes[row], word(v, row))
			}
		}
	}
	return hashes
}

func word(v *column.Vector, row int) uint64 {
	const null = 0x6e756c6c6e756c6c
	if v.IsNull(row) {
		return null
	}
	switch v.Type.Layout() {
	case column.Floats:
		return uint64(column.OrderFloat(v.Floats[row]))
	case column.Wides:
		return Mix(uint64(v.Wides[row].Hi), v.Wides[row].Lo)
	case column.Texts:
		return xxh3.Hash(v.Text(row))
	}
	return uint64(v.Ints[row])
}

// Tag returns 32 bits of a hash that also tell apart the keys of one key group.
func Tag(hash uint64) uint32 { return uint32(hash >> 24) }

// HashValue returns the Hash of a key that is one row of one vector.
func HashValue(v *column.Vector, row int) uint64 { return Mix(0, word(v, row)) }
