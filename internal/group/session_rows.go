package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// sessionRows holds rows until their session closes. Each run has a list of its rows.
type sessionRows struct {
	operator.Emitter
	keys []int
	time int

	runs  *runs
	rows  *column.Batch
	next  []int32   // for each row, the next of its list
	lists []rowList // for each run
	live  int

	out, bounds   *column.Batch
	keyView, view column.Batch
	ids           []int32
	picked, owner []int32 // the rows of a batch in the making, and their runs
}

type rowList struct{ first, last, length int32 }

// NewSessionRows returns the operator that emits each row when the watermark is past the end of its
// session, followed by window_start, window_end and window_time. Keys and time are columns of its
// input, in which no row may be behind or taken back. The operator is also an operator.Holder.
func NewSessionRows(out operator.Emitter, types []column.Type, keys []int, time int, gap int64) operator.Stateful {
	spec := Spec{TTL: gap}
	for _, key := range keys {
		spec.Keys = append(spec.Keys, types[key])
	}
	return &sessionRows{
		Emitter: out, keys: keys, time: time, runs: newRuns(spec),
		rows: column.NewBatch(types), out: column.NewBatch(types), bounds: column.NewBatch(boundTypes),
	}
}

func (s *sessionRows) Push(b *column.Batch) error {
	s.Restore(b)
	return nil
}

func (s *sessionRows) Restore(b *column.Batch) {
	start, times := int32(s.rows.Rows), b.Columns[s.time].Ints
	s.rows.Append(b)
	s.next, s.live = column.Extend(s.next, s.rows.Rows), s.live+b.Rows
	s.lists = column.Extend(s.lists, max(len(s.lists), len(s.runs.all)+b.Rows))
	s.keyView.View(b, s.keys)
	for i, key := range s.runs.insert(&s.keyView) {
		s.runs.near = s.runs.near[:0]
		id, row := s.runs.place(key, times[i], times[i]), start+int32(i)
		for _, other := range s.runs.near {
			if other != id {
				s.link(id, s.lists[other])
				s.lists[other] = rowList{}
			}
		}
		s.link(id, rowList{row, row, 1})
	}
}

// link appends some rows to those of a run.
func (s *sessionRows) link(id int32, more rowList) {
	list := &s.lists[id]
	if list.length == 0 {
		*list = more
		return
	}
	s.next[list.last], list.last, list.length = more.first, more.last, list.length+more.length
}

func (s *sessionRows) Advance(watermark int64) error {
	s.ids = s.runs.expire(operator.Shift(watermark, -s.runs.spec.TTL), s.ids[:0])
	if err := s.gather(s.ids, s.emit); err != nil {
		return err
	}
	for _, id := range s.ids {
		s.live -= int(s.lists[id].length)
		s.lists[id] = rowList{}
		s.runs.prune(s.runs.all[id].key)
	}
	if dead := s.rows.Rows - s.live; dead > 0 && dead >= s.live {
		compact := NewSessionRows(s.Emitter, s.rows.Types(), s.keys, s.time, s.runs.spec.TTL).(*sessionRows)
		s.Save(compact.Restore)
		s.runs, s.rows, s.next, s.lists = compact.runs, compact.rows, compact.next, compact.lists
	}
	return s.Next.Advance(afterSessions(watermark))
}

// gather lends the rows of some runs to use, a batch at a time.
func (s *sessionRows) gather(ids []int32, use func(*column.Batch) error) error {
	flush := func() error {
		s.out.Select(s.rows, s.picked)
		err := use(s.out)
		s.picked, s.owner = s.picked[:0], s.owner[:0]
		return err
	}
	for _, id := range ids {
		row := s.lists[id].first
		for range s.lists[id].length {
			s.picked, s.owner, row = append(s.picked, row), append(s.owner, id), s.next[row]
			if len(s.picked) == s.BatchRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if len(s.picked) == 0 {
		return nil
	}
	return flush()
}

func (s *sessionRows) emit(rows *column.Batch) error {
	s.bounds.Reset()
	s.runs.appendBounds(s.bounds.Columns, s.owner)
	s.view.View(rows, nil)
	s.view.Columns = slices.Concat(rows.Columns, s.bounds.Columns)
	return s.Emit(&s.view, nil)
}

func (s *sessionRows) Save(emit func(*column.Batch)) {
	_ = s.gather(column.Sequence(nil, 0, len(s.lists)), func(b *column.Batch) error {
		emit(b)
		return nil
	})
}

func (s *sessionRows) Size() stats.Size {
	return stats.Size{Rows: s.live, Bytes: s.runs.size().Bytes + s.rows.Bytes() + 4*len(s.next) + 12*len(s.lists)}
}

func (s *sessionRows) Due() int64 { return s.runs.due() }
