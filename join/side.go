package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// side is one input of a join and the rows that it holds, in arrival order, chained by key and
// slice of time. Rows are only appended, until a sweep drops the dead ones of all keys at once.
type side struct {
	Input
	join      *join
	number    int
	watermark int64

	rows            *column.Batch
	keys            []*column.Vector // columns of rows
	times, arrivals *column.Vector   // columns of rows, or nil
	chains
	crowds         map[uint32]*crowd // by tag, until the next sweep
	oldest, newest int64
	// hasBehind is false if no row is behind, which spares a probe from reading arrivals.
	hasBehind bool
	updates   *updates // nil unless the input retracts

	unmatched unmatched
	// awaitsAll says that the fate of every row matters, and not only that of behind rows.
	awaitsAll bool
	// partners has how many each row has, if the other side retracts.
	partners       []int32
	countsPartners bool
	tally          tally

	// A sweep is due when there are sweepRows rows, or all that the last one kept have expired.
	sweepRows int
	sweepTime int64

	keyIndexes []int
	newKeys    []*column.Vector
	hashes     []uint64
	selection  []int32
	sampled    []int32
	reached    []int32
}

func newSide(j *join, number int, spec Spec) *side {
	inputs := [2]Input{spec.Left, spec.Right}
	input := inputs[number]
	s := &side{
		Input: input, join: j, number: number, watermark: operator.Start,
		oldest: operator.End, newest: operator.Start, sweepTime: operator.Start,
		rows: column.NewBatch(expr.Types(input.Columns)), keyIndexes: operator.Indexes(input.Columns, input.Keys),
		unmatched:      unmatched{soonest: operator.End, early: spec.Early && input.KeepsUnmatched},
		awaitsAll:      !spec.Lookup && (input.KeepsUnmatched || spec.Matches != nil),
		countsPartners: !spec.Lookup && inputs[1-number].Retracts,
	}
	s.keys = column.Pick(nil, s.rows.Columns, s.keyIndexes)
	if input.Time != nil {
		s.times = s.rows.Columns[slices.Index(input.Columns, input.Time)]
	}
	if input.Time != nil && input.Arrival != nil {
		s.arrivals = s.rows.Columns[slices.Index(input.Columns, input.Arrival)]
	}
	if input.Retracts {
		s.updates, s.removable = newUpdates(s.rows.Types()), true
	}
	return s
}

func (s *side) other() *side { return s.join.sides[1-s.number] }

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

func (s *side) isBehind(row int) bool { return s.time(row) < s.arrival(row) }

func (s *side) Push(b *column.Batch) error {
	if s.Retracts {
		s.updates.pending.Add(b)
		return nil
	}
	return s.add(b)
}

// add keeps rows and pairs them with the other side's.
func (s *side) add(b *column.Batch) error {
	start := s.rows.Rows
	s.store(b)
	if s.join.lookup != nil {
		return nil
	}
	s.observe(b, +1)
	s.awaitFrom(start)
	s.selection = column.Sequence(s.selection, start, s.rows.Rows)
	return s.join.findPartners(s, s.selection, s.hashes, +1)
}

// store appends rows and leaves the hashes of their keys in s.hashes.
func (s *side) store(b *column.Batch) {
	start := s.rows.Rows
	s.rows.Append(b)
	s.hashKeys(b)
	s.addLinks(start)
	for i, shift := 0, s.join.sliceBits&63; i < len(s.hashes); i++ {
		s.links[start+i].tag = tagIn(s.hashes[i], s.time(start+i)>>shift)
	}
	s.chain(start)
	s.noteTimes(start)
	if s.countsPartners {
		s.partners = column.Extend(s.partners, s.rows.Rows)
	}
	if s.Retracts {
		s.updates.index(b)
	}
}

func (s *side) hashKeys(b *column.Batch) {
	s.newKeys = column.Pick(s.newKeys, b.Columns, s.keyIndexes)
	s.hashes = state.Hash(s.hashes, s.newKeys, b.Rows)
}

// addLinks gives a link to each row from start on. Those that can match nothing are unlinked.
func (s *side) addLinks(start int) {
	s.links = column.Extend(s.links[:start], s.rows.Rows)
	for _, key := range s.keys {
		s.unlinkNulls(key, start)
	}
	if s.times != nil {
		s.unlinkNulls(s.times, start)
	}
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

// noteTimes brings oldest, newest and hasBehind up to date with the rows from start on.
func (s *side) noteTimes(start int) {
	if start == 0 {
		s.oldest, s.newest, s.hasBehind = operator.End, operator.Start, false
	}
	if start == s.rows.Rows {
		return
	} else if s.times == nil {
		s.oldest, s.newest = 0, 0
		return
	}
	times, oldest, newest := s.times.Ints[start:], s.oldest, s.newest
	for _, t := range times {
		oldest, newest = min(oldest, t), max(newest, t)
	}
	s.oldest, s.newest = oldest, newest
	if s.arrivals != nil && !s.hasBehind {
		behind := 0
		for i, arrival := range s.arrivals.Ints[start:] {
			behind += oneIf(times[i] < arrival)
		}
		s.hasBehind = behind > 0
	}
}

func (s *side) Advance(watermark int64) error {
	if s.Time != nil || watermark == operator.End {
		s.watermark = watermark
	}
	if s.number == 0 {
		return nil // the right input is advanced next, and ends the step for both
	}
	return s.join.endStep()
}
