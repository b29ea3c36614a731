package aggregate

import (
	"encoding/binary"
	"slices"

	"stsql/internal/column"
)

func newApproxCount() Function {
	retracting := &Function{Result: column.BigInt, State: multisetState, Retracts: true, New: func() Accumulator {
		return &countedTokens{multiset: newMultiset(column.BigInt, unwatched{})}
	}}
	fn := Function{Result: column.BigInt, State: []column.Type{column.Bytes}, retracting: retracting, New: func() Accumulator { return &sketches{} }}
	return fn.reducing(column.BigInt, tokenize)
}

// sketches is APPROX_COUNT_DISTINCT of tokens. A group keeps them sorted in a slab, in a room that
// doubles, until it has too many and gets registers.
//
// A partial result is the registers, or the tokens as little-endian words, which are always shorter.
type sketches struct {
	states[sketch]
	slab  []uint32
	dense []registers
}

type sketch struct {
	start        int // of the tokens in the slab
	length, size int16
	dense        int32 // the number of the group's registers, plus one
}

func (s *sketches) Reset()     { s.groups, s.slab, s.dense = s.groups[:0], s.slab[:0], s.dense[:0] }
func (s *sketches) Bytes() int { return bytesOf(s.groups) + bytesOf(s.slab) + bytesOf(s.dense) }

func (s *sketches) tokens(k *sketch) []uint32 { return s.slab[k.start:][:k.length] }

// registersOf gives a group registers if it has none yet.
func (s *sketches) registersOf(k *sketch) *registers {
	if k.dense == 0 {
		s.dense = column.Extend(s.dense, len(s.dense)+1)
		k.dense = int32(len(s.dense))
		for _, token := range s.tokens(k) {
			s.dense[k.dense-1].add(token)
		}
	}
	return &s.dense[k.dense-1]
}

func (s *sketches) add(k *sketch, token uint32) {
	if k.dense == 0 {
		at, found := slices.BinarySearch(s.tokens(k), token)
		if found {
			return
		} else if k.length < maxTokens {
			s.insert(k, at, token)
			return
		}
	}
	s.registersOf(k).add(token)
}

func (s *sketches) insert(k *sketch, at int, token uint32) {
	if k.length == k.size {
		old := s.tokens(k)
		k.start, k.size = len(s.slab), max(2*k.size, 2)
		s.slab = column.Resize(s.slab, k.start+int(k.size))
		copy(s.tokens(k), old)
	}
	k.length++
	tokens := s.tokens(k)
	copy(tokens[at+1:], tokens[at:])
	tokens[at] = token
}

func (s *sketches) Update(groups []int32, arg *column.Vector, _ []int64) {
	for row, g := range groups {
		if !arg.IsNull(row) {
			s.add(&s.groups[g], uint32(arg.Ints[row]))
		}
	}
}

func (s *sketches) Export(groups []int32, state []*column.Vector) {
	out := state[0]
	for _, g := range groups {
		if k := &s.groups[g]; k.dense != 0 {
			out.Bytes = append(out.Bytes, s.registersOf(k)[:]...)
		} else {
			for _, token := range s.tokens(k) {
				out.Bytes = binary.LittleEndian.AppendUint32(out.Bytes, token)
			}
		}
		out.EndText()
	}
}

func (s *sketches) Merge(groups []int32, state []*column.Vector, _ int64) {
	for row, g := range groups {
		k, partial := &s.groups[g], state[0].Text(row)
		if len(partial) == len(registers{}) {
			held := s.registersOf(k)
			for i, rank := range partial {
				held[i] = max(held[i], rank)
			}
			continue
		}
		for ; len(partial) > 0; partial = partial[4:] {
			s.add(k, binary.LittleEndian.Uint32(partial))
		}
	}
}

func (s *sketches) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		if k := &s.groups[g]; k.dense != 0 {
			out.Ints[row] = s.registersOf(k).estimate()
		} else {
			out.Ints[row] = int64(k.length)
		}
	}
	return nil
}

// countedTokens gives the result of sketches for tokens that can be taken back.
type countedTokens struct {
	multiset
	ids []int32
}

func (c *countedTokens) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		c.ids = c.members(c.ids, g)
		if out.Ints[row] = int64(len(c.ids)); len(c.ids) > maxTokens {
			var r registers
			for _, id := range c.ids {
				r.add(uint32(c.held().Ints[id]))
			}
			out.Ints[row] = r.estimate()
		}
	}
	return nil
}
