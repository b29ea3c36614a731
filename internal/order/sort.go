package order

import (
	"container/heap"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Spec describes a sort.
type Spec struct {
	Types []column.Type
	Keys  []Key
	// ByTime says that the first key is the time that the watermark speaks of, ascending.
	// Rows then leave as soon as the watermark is past them, not at the end of input.
	ByTime bool
	// Needed is how many rows from the start are wanted, or 0 for all.
	Needed int
	// Retracts says that the input is updating. The output is not: it has the rows that are left
	// when they are due, with ties broken by the other columns. There need be no Keys.
	Retracts bool
}

type sort struct {
	operator.Emitter
	Spec
	held, out *column.Batch
	earliest  int64
	// worst is a held row that at least Needed rows are not after, or -1.
	worst     int
	sorter    sorter
	due, rest []int32
	// Of the first seen rows that are held, gone have left and the others are in the schedule.
	seen, gone int
	schedule   schedule
}

// NewSort returns the operator that sorts all rows.
func NewSort(out operator.Emitter, spec Spec) operator.Stateful {
	if spec.Retracts {
		return newFinal(out, spec)
	}
	return &sort{Emitter: out, Spec: spec, held: column.NewBatch(spec.Types), out: column.NewBatch(spec.Types), earliest: operator.End, worst: -1}
}

func (s *sort) Push(b *column.Batch) error {
	s.Restore(b)
	return nil
}

func (s *sort) Restore(b *column.Batch) {
	if s.ByTime {
		s.earliest = min(s.earliest, slices.Min(b.Columns[s.Keys[0].Column].Ints))
	}
	if s.worst < 0 {
		s.held.Append(b)
	} else {
		s.due = s.due[:0]
		for row := range b.Rows {
			if CompareRows(s.Keys, b, row, s.held, s.worst) < 0 {
				s.due = append(s.due, int32(row))
			}
		}
		s.held.AppendRows(b, s.due)
	}
	if s.Needed > 0 && (s.held.Rows-s.gone)/2 >= s.Needed {
		s.dropUnneeded()
	}
}

func (s *sort) dropUnneeded() {
	s.sorter.sort(s.held, s.Keys, s.live())
	s.seen, s.schedule = 0, nil
	s.out.Select(s.held, s.due[:s.Needed])
	s.held, s.out, s.worst = s.out, s.held, s.Needed-1
}

func (s *sort) Advance(watermark int64) error {
	if watermark == operator.End || s.ByTime && watermark > s.earliest {
		if err := s.release(watermark); err != nil {
			return err
		}
	}
	return s.Next.Advance(watermark)
}

func (s *sort) release(watermark int64) error {
	s.rest, s.earliest, s.worst = s.rest[:0], operator.End, -1
	if watermark == operator.End {
		s.due, s.schedule = s.live(), nil
	} else {
		s.findDue(watermark)
	}
	s.sorter.sort(s.held, s.Keys, s.due)
	for rows := range slices.Chunk(s.due, s.BatchRows) {
		s.out.Select(s.held, rows)
		if err := s.Emit(s.out, nil); err != nil {
			return err
		}
	}
	s.keepRest()
	return nil
}

// findDue lists the rows before watermark as due, and the others that are not yet scheduled as the rest.
func (s *sort) findDue(watermark int64) {
	times := s.held.Columns[s.Keys[0].Column].Ints
	s.due = s.schedule.take(s.due[:0], times, watermark)
	if slices.Sort(s.due); len(s.schedule) > 0 {
		s.earliest = s.schedule[0].earliest
	}
	for row := s.seen; row < len(times); row++ {
		if times[row] < watermark {
			s.due = append(s.due, int32(row))
		} else {
			s.rest, s.earliest = append(s.rest, int32(row)), min(s.earliest, times[row])
		}
	}
}

// keepRest ends a release. If few rows stay, it looks at them again next time. Many are scheduled,
// so that a step under a long lag costs only as much as its own rows.
func (s *sort) keepRest() {
	const few = 8 // for each row that has left
	if len(s.schedule) == 0 && len(s.rest) <= few*len(s.due) {
		s.held.Keep(s.rest)
		s.seen, s.gone = 0, 0
		return
	}
	if len(s.rest) > 0 {
		s.sorter.sort(s.held, s.Keys[:1], s.rest)
		heap.Push(&s.schedule, shift{slices.Clone(s.rest), s.held.Columns[s.Keys[0].Column].Ints[s.rest[0]]})
	}
	if s.seen, s.gone = s.held.Rows, s.gone+len(s.due); 2*s.gone >= s.held.Rows {
		s.live()
	}
}

// live frees the rows that have left, and lists the others. The list is borrowed.
func (s *sort) live() []int32 {
	if s.gone > 0 {
		s.held.Keep(append(s.schedule.compact(s.seen), column.Sequence(nil, s.seen, s.held.Rows)...))
		s.seen, s.gone = s.seen-s.gone, 0
	}
	s.due = column.Sequence(s.due, 0, s.held.Rows)
	return s.due
}

func (s *sort) Save(emit func(*column.Batch)) {
	for rows := range slices.Chunk(s.live(), s.BatchRows) {
		s.out.Select(s.held, rows)
		emit(s.out)
	}
}

func (s *sort) Size() stats.Size {
	return stats.Size{Rows: s.held.Rows - s.gone, Bytes: s.held.Bytes() + 4*s.seen}
}

func (s *sort) Due() int64 { return operator.Shift(s.earliest, 1) }
