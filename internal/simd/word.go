package simd

import (
	"encoding/binary"
	"math/bits"
)

// Word is eight bytes of text, the first in the lowest bits, which are searched at once.
type Word uint64

// Marks has the top bit set in the bytes of a Word that a search found. Only the first mark can
// be trusted, because the arithmetic carries from a found byte into the next.
type Marks uint64

// WordSize is the number of bytes in a Word.
const WordSize = 8

const (
	lowBits = 0x0101010101010101
	topBits = 0x8080808080808080
)

// Load returns the word at data[i].
func Load(data []byte, i int) Word { return Word(binary.LittleEndian.Uint64(data[i : i+WordSize])) }

// Repeat returns the word whose bytes are all c.
func Repeat(c byte) Word { return lowBits * Word(c) }

// Below finds the bytes less than c, which is ASCII.
func (w Word) Below(c byte) Marks { return Marks((w - Repeat(c)) &^ w & topBits) }

// Equal finds the bytes that are the same in other.
func (w Word) Equal(other Word) Marks { return (w ^ other).Below(1) }

// EachEqual is a slower Equal whose marks can all be trusted.
func (w Word) EachEqual(other Word) Marks {
	differing := w ^ other
	return Marks(^((differing&^topBits + (topBits - lowBits)) | differing) & topBits)
}

// First returns the place of the first byte found.
func (m Marks) First() int { return bits.TrailingZeros64(uint64(m)) >> 3 }

// TextEnds finds what ends plain text in a JSON string: quotes, backslashes and control characters. Flipping one bit
// swaps the quote with the space and keeps control characters among themselves, so that one comparison finds both.
func (w Word) TextEnds() Marks { return (w ^ Repeat('"'^' ')).Below(' '+1) | w.Equal(Repeat('\\')) }
