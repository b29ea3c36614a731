package join

import (
	"math/bits"
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// side is one input of a join and the rows that it holds, in arrival order, with a chained hash
// index. Rows are only appended, until a sweep drops the expired ones of all keys at once.
type side struct {
	Input
	join      *join
	number    int
	watermark int64

	rows            *column.Batch
	keys            []*column.Vector // columns of rows
	times, arrivals *column.Vector   // columns of rows, or nil
	links           []link           // one for each row
	heads           []int32          // each bucket's newest row, plus one
	unmatched       unmatched
	oldest, newest  int64
	// hasBehind is false if no row is behind, which spares a probe from reading arrivals.
	hasBehind bool

	// A sweep is due when there are sweepRows rows, or all that the last one kept have expired.
	sweepRows int
	sweepTime int64

	keyIndexes []int
	newKeys    []*column.Vector
	hashes     []uint64
	selection  []int32
}

type link struct {
	tag   uint32
	older int32 // the bucket's previous row, plus one
}

// unlinked marks a row with a NULL key or time, which matches nothing.
const unlinked = -1

func newSide(j *join, number int, input Input) *side {
	s := &side{
		Input: input, join: j, number: number, watermark: operator.Start,
		oldest: operator.End, newest: operator.Start, sweepTime: operator.Start,
		rows: column.NewBatch(expr.Types(input.Columns)), keyIndexes: operator.Indexes(input.Columns, input.Keys),
	}
	s.keys = column.Pick(nil, s.rows.Columns, s.keyIndexes)
	if input.Time != nil {
		s.times = s.rows.Columns[slices.Index(input.Columns, input.Time)]
	}
	if input.Arrival != nil {
		s.arrivals = s.rows.Columns[slices.Index(input.Columns, input.Arrival)]
	}
	return s
}

func (s *side) time(row int) int64 {
	if s.times == nil {
		return 0
	}
	return s.times.Ints[row]
}

func (s *side) arrival(row int) int64 {
	if s.arrivals == nil {
		return operator.Start
	}
	return s.arrivals.Ints[row]
}

func (s *side) Push(b *column.Batch) error {
	start := s.rows.Rows
	s.store(b)
	if s.KeepsUnmatched || s.hasBehind {
		for row := start; row < s.rows.Rows; row++ {
			if t := s.time(row); s.KeepsUnmatched || t < s.arrival(row) {
				s.unmatched.add(row, t)
			}
		}
	}
	return s.join.findPartners(s, start, s.hashes)
}

// store appends rows and leaves the hashes of their keys in s.hashes.
func (s *side) store(b *column.Batch) {
	start := s.rows.Rows
	s.rows.Append(b)
	s.newKeys = column.Pick(s.newKeys, b.Columns, s.keyIndexes)
	s.hashes = state.Hash(s.hashes, s.newKeys, b.Rows)
	s.links = column.Extend(s.links, s.rows.Rows)
	for _, key := range s.keys {
		s.unlinkNulls(key, start)
	}
	if s.times != nil {
		s.unlinkNulls(s.times, start)
	}
	for i, hash := range s.hashes {
		s.links[start+i].tag = state.Tag(state.Mix(hash, uint64(s.time(start+i)>>s.join.sliceBits)))
	}
	s.index(start)
}

func (s *side) unlinkNulls(v *column.Vector, start int) {
	for row := start; row < len(v.Nulls); row++ {
		if v.Nulls[row] {
			s.links[row].older = unlinked
			if v == s.times {
				v.Ints[row] = 0
			}
		}
	}
}

// index chains the rows from start on into their buckets.
func (s *side) index(start int) {
	if len(s.links) > len(s.heads) || start == 0 {
		s.heads = column.Extend(s.heads[:0], 2<<bits.Len(uint(len(s.links))))
		s.oldest, s.newest, s.hasBehind, start = operator.End, operator.Start, false, 0
	}
	oldest, newest := s.oldest, s.newest
	for row := start; row < len(s.links); row++ {
		t := s.time(row)
		oldest, newest = min(oldest, t), max(newest, t)
		if t < s.arrival(row) {
			s.hasBehind = true
		}
	}
	s.oldest, s.newest = oldest, newest
	links, heads, mask := s.links, s.heads, uint32(len(s.heads)-1)
	for row := start; row < len(links); row++ {
		if l := &links[row]; l.older != unlinked {
			l.older, heads[l.tag&mask] = heads[l.tag&mask], int32(row+1)
		}
	}
}

func (s *side) Advance(watermark int64) error {
	s.watermark = watermark
	if s.number == 0 {
		return nil // the right input is advanced next, and ends the step for both
	}
	for _, each := range s.join.sides {
		if err := s.join.expire(each); err != nil {
			return err
		}
	}
	return s.join.Next.Advance(s.join.watermark())
}

// sweep drops the rows before cutoff, if enough has changed since the last time to pay for it.
// Until then they do no harm, since no later row can match them.
func (s *side) sweep(cutoff int64) {
	if cutoff <= s.oldest || s.rows.Rows < s.sweepRows && cutoff <= s.sweepTime {
		return
	}
	kept := s.selection[:0]
	for row := range s.rows.Rows {
		if s.time(row) >= cutoff {
			kept = append(kept, int32(row))
		}
	}
	s.rows.Keep(kept)
	s.links = column.Gather(s.links[:0], s.links, kept)
	s.unmatched.keep(kept, s.time)
	s.index(0)
	s.selection, s.sweepRows, s.sweepTime = kept, len(kept)+len(kept)/2, s.newest
}

// Save adds a column to the rows: whether each is still unmatched.
func (s *side) Save(emit func(*column.Batch)) {
	saved := column.NewBatch(s.rows.Types())
	for rows := range slices.Chunk(column.Sequence(nil, 0, s.rows.Rows), s.join.BatchRows) {
		saved.Select(s.rows, rows)
		flags := column.NewVector(column.Boolean)
		for _, row := range rows {
			flags.Ints = append(flags.Ints, expr.Truth(s.unmatched.has(int(row))))
		}
		emit(&column.Batch{Columns: append(slices.Clone(saved.Columns), flags), Rows: saved.Rows})
	}
}

func (s *side) Restore(b *column.Batch) {
	start := s.rows.Rows
	s.store(b)
	for i, flag := range b.Columns[len(s.Columns)].Ints {
		if flag != 0 {
			s.unmatched.add(start+i, s.time(start+i))
		}
	}
}
