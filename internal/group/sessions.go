package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

var boundTypes = []column.Type{column.Timestamp, column.Timestamp, column.Timestamp}

// sessions is the second phase of an aggregation by session. A session is a run, with the gap as
// its TTL. As Results, its groups are the runs, and their results begin with their bounds.
type sessions struct {
	operator.Emitter
	runs    *runs
	changes *Changes // nil if a session is shown only when it closes
	out     *column.Batch

	ids, keys []int32
}

// NewSessions returns the operator that merges the partial results of NewExpiringCombine into
// sessions, whose gap is the TTL of spec. It emits the keys, window_start, window_end, window_time
// and the results: when the watermark is past a session's end or, if changes is set, as they change.
// No row may be behind. The operator is also an operator.Holder.
func NewSessions(out operator.Emitter, spec Spec, changes bool) operator.Stateful {
	results := slices.Concat(boundTypes, spec.ResultTypes())
	s := &sessions{Emitter: out, runs: newRuns(spec), out: column.NewBatch(slices.Concat(spec.Keys, results))}
	if changes {
		s.changes = &Changes{rows: column.NewBatch(results), finished: column.NewBatch(results)}
	}
	return s
}

func (s *sessions) Push(b *column.Batch) error {
	keys := s.runs.insert(b)
	if s.changes == nil {
		s.keys = s.runs.merge(keys, b, s.keys[:0])
		return nil
	}
	firsts, lasts := turnsOf(b)
	s.ids = s.ids[:0]
	for row, key := range keys {
		s.ids = s.runs.appendNear(s.ids, key, firsts.Ints[row], lasts.Ints[row])
	}
	s.changes.touch(s, s.ids)
	known := len(s.runs.all)
	s.keys = s.runs.merge(keys, b, s.keys[:0])
	s.ids = column.Sequence(s.ids, known, len(s.runs.all))
	s.changes.touchNew(s.ids)
	return nil
}

func (s *sessions) Advance(watermark int64) error {
	if s.changes != nil {
		if err := s.changes.Emit(&s.Emitter, s, s.begin); err != nil {
			return err
		}
	}
	s.ids = s.runs.expire(operator.Shift(watermark, -s.runs.spec.TTL), s.ids[:0])
	if s.changes == nil {
		for ids := range slices.Chunk(s.ids, s.BatchRows) {
			out := s.begin(ids)
			if err := s.Emit(out, s.Finish(ids, out.Columns[len(s.runs.spec.Keys):])); err != nil {
				return err
			}
		}
	}
	for _, id := range s.ids {
		s.runs.prune(s.runs.all[id].key)
	}
	s.runs = s.runs.compacted(s.BatchRows)
	return s.Next.Advance(afterSessions(watermark))
}

// afterSessions returns the least window_time of a session that is still open, and so ends at or after watermark.
func afterSessions(watermark int64) int64 { return operator.Shift(watermark, -1) }

func (s *sessions) begin(ids []int32) *column.Batch {
	s.keys = s.runs.appendKeys(s.keys[:0], ids)
	return withKeys(s.out, s.runs.keys.Keys.Columns, s.keys)
}

func (s *sessions) Present(ids []int32) []int32 {
	return slices.DeleteFunc(ids, func(id int32) bool { return s.runs.all[id].dead })
}

func (s *sessions) Finish(ids []int32, out []*column.Vector) []column.Fault {
	s.runs.appendBounds(out, ids)
	return s.runs.states.finish(ids, out[len(boundTypes):])
}

// appendBounds appends window_start, window_end and window_time of some runs to the first of out.
func (r *runs) appendBounds(out []*column.Vector, ids []int32) {
	starts, ends, times := out[0], out[1], out[2]
	for _, id := range ids {
		end := r.all[id].last + r.spec.TTL
		starts.Ints, ends.Ints, times.Ints = append(starts.Ints, r.all[id].first), append(ends.Ints, end), append(times.Ints, end-1)
	}
}

func (s *sessions) Save(emit func(*column.Batch)) { s.runs.save(s.BatchRows, emit) }
func (s *sessions) Restore(b *column.Batch)       { s.runs.restore(b) }
func (s *sessions) Size() stats.Size              { return s.runs.size() }
func (s *sessions) Due() int64                    { return s.runs.due() }
