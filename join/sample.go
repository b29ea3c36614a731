package join

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// The most that a sample holds.
const (
	sampleRows  = 8192
	sampleBytes = 4 << 20
)

// sample is some left rows of a time-bounded join, with every right row that could be their partner
// under the widest bound. Rows are chosen by the hash of their cell: their key and a slice of time
// longer than that bound, so that a join with few keys can be sampled too.
type sample struct {
	spec      Spec
	bounds    []Widening // the last has all the others within it
	sliceBits int
	keys      [2][]int // where each side has its keys
	times     [2]int
	// One cell in 2^level is chosen. The level rises when the sample is full.
	level atomic.Int32

	mu     sync.Mutex
	rows   [2]*state.Bag
	chosen [2]*column.Batch
}

// newSample returns nil if there is no wider bound to try.
func newSample(spec Spec) *sample {
	s := &sample{spec: spec, bounds: widerBounds(spec.Right.Reach, spec.Left.Reach)}
	if len(s.bounds) == 0 {
		return nil
	}
	s.sliceBits = sliceBits(s.widest().Before + s.widest().After)
	for side, input := range []Input{spec.Left, spec.Right} {
		s.keys[side], s.times[side] = operator.Indexes(input.Columns, input.Keys), slices.Index(input.Columns, input.Time)
		s.rows[side], s.chosen[side] = state.NewBag(expr.Types(input.Columns)), column.NewBatch(expr.Types(input.Columns))
	}
	return s
}

func (s *sample) widest() Widening { return s.bounds[len(s.bounds)-1] }

// offer keeps, or takes back, those rows of b that belong in the sample. It reuses and returns buffer.
func (s *sample) offer(buffer []int32, side int, b *column.Batch, hashes []uint64) []int32 {
	level := s.level.Load()
	rows := s.choose(buffer, side, b, hashes, level)
	if len(rows) == 0 {
		return rows
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.level.Load(); now != level {
		rows = s.choose(rows, side, b, hashes, now)
	}
	s.chosen[side].Select(b, rows)
	s.rows[side].Add(s.chosen[side])
	for s.isFull() {
		s.halve()
	}
	return rows
}

// choose selects the left rows that lie in a chosen cell, or the right rows that reach into one.
func (s *sample) choose(buffer []int32, side int, b *column.Batch, hashes []uint64, level int32) []int32 {
	var back, ahead int64
	if side == 1 {
		back, ahead = s.widest().After, s.widest().Before
	}
	rows, limit, times, shift := buffer[:0], uint64(math.MaxUint64)>>level, b.Columns[s.times[side]], s.sliceBits&63
	for row, t := range times.Ints[:len(hashes)] {
		cell := state.Mix(hashes[row], uint64((t-back)>>shift))
		if side == 1 {
			cell = min(cell, state.Mix(hashes[row], uint64((t+ahead)>>shift)))
		}
		if cell < limit && s.canMatch(side, b, row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func (s *sample) canMatch(side int, b *column.Batch, row int) bool {
	for _, key := range s.keys[side] {
		if b.Columns[key].IsNull(row) {
			return false
		}
	}
	return !b.Columns[s.times[side]].IsNull(row)
}

func (s *sample) isFull() bool {
	left, right := s.rows[0], s.rows[1]
	rows := left.Len() + right.Len()
	return rows > sampleRows || rows > 0 && left.Bytes()+right.Bytes() > sampleBytes
}

// halve gives up half of the chosen cells.
func (s *sample) halve() {
	level := s.level.Add(1)
	for side, bag := range s.rows {
		held, counts := bag.Rows()
		hashes := state.Hash(nil, column.Pick(nil, held.Columns, s.keys[side]), held.Rows)
		kept := column.NewBatch(held.Types())
		kept.Select(&column.Batch{Columns: held.Columns, Weights: counts}, s.choose(nil, side, held, hashes, level))
		bag.Reset()
		bag.Add(kept)
	}
}

// snapshot returns each different row once, with its count as its weight, and how many rows of
// the input one of the sample stands for.
func (s *sample) snapshot() (rows [2]*column.Batch, scale float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for side, bag := range s.rows {
		held, counts := bag.Rows()
		rows[side] = column.NewBatch(held.Types())
		rows[side].Select(&column.Batch{Columns: held.Columns, Weights: counts}, bag.Live(nil))
	}
	return rows, math.Ldexp(1, int(s.level.Load()))
}
