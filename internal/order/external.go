package order

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/spill"
	"stsql/internal/stats"
)

// inMemory is a sort that can hand its rows over to a run.
type inMemory interface {
	operator.Stateful
	operator.Holder
	// sorted returns the held rows and their order. An updating input's rows have their counts in a further column.
	sorted(keys []Key) (*column.Batch, []int32)
}

// external is a sort that writes what exceeds its allowance to disk in sorted runs, and merges those.
type external struct {
	operator.Emitter
	Spec
	*spill.Space
	recent inMemory
	runs   []*run // in the order of their rows' coming
	merger merger
	// passed is the last watermark that went on.
	passed   int64
	deferred bool

	out  column.Batch
	rows []int32
}

// mostRuns is how many runs of one level are merged into one of the next.
const mostRuns = 64

// NewExternalSort is NewSort within the allowance of a space. It may take several steps to emit what is due.
func NewExternalSort(out operator.Emitter, spec Spec, space *spill.Space) operator.Deferrer {
	e := &external{Emitter: out, Spec: spec, Space: space, passed: operator.Start}
	types, keys := spec.Types, spec.Keys
	if spec.Retracts {
		types, keys = append(slices.Clip(types), column.BigInt), ThenOtherColumns(keys, len(spec.Types))
	}
	e.merger = merger{space: space, keys: keys, nets: spec.Retracts, types: types, gathered: column.NewBatch(types)}
	e.out.Columns = column.NewBatch(spec.Types).Columns
	e.renew()
	return e
}

func (e *external) renew() {
	e.recent = NewSort(e.Emitter, e.Spec).(inMemory)
}

func (e *external) Push(b *column.Batch) error {
	if e.recent.Restore(b); e.need() > e.Allowance()*3/4 {
		e.writeRun()
	}
	return e.Err()
}

func (e *external) Restore(b *column.Batch) { _ = e.Push(b) } // the failure stays in Err

// need estimates the memory that it takes to sort the recent rows.
func (e *external) need() int {
	const sortingBytes = 40
	size := e.recent.Size()
	return size.Bytes + sortingBytes*size.Rows
}

// writeRun moves the recent rows to disk.
func (e *external) writeRun() {
	if e.recent.Size().Rows == 0 {
		return
	}
	held, rows := e.recent.sorted(e.merger.keys)
	// A merge has one batch of each run in memory.
	batchRows := min(max(e.Allowance()/(4*mostRuns)/max(held.Bytes()/held.Rows, 1), 1), e.BatchRows)
	r := newRun(e.Space, e.merger.types, batchRows, 0)
	r.add(held, rows)
	e.renew()
	for e.runs = append(e.runs, r); len(e.runs) >= mostRuns && e.Err() == nil; {
		start := len(e.runs) - mostRuns
		if e.runs[start].level != r.level {
			break
		}
		r = newRun(e.Space, e.merger.types, batchRows, r.level+1)
		for held, rows, more := e.merger.next(e.runs[start:], nil); more; held, rows, more = e.merger.next(e.runs[start:], nil) {
			r.add(held, rows)
		}
		e.runs = append(slices.Delete(e.runs, start, len(e.runs)), r)
	}
}

func (e *external) Advance(watermark int64) error {
	e.Want(e.need() + e.Size().Spilled)
	if e.deferred = false; len(e.runs) > 0 && (watermark == operator.End || e.ByTime && watermark >= e.Due()) {
		if err := e.release(watermark); err != nil {
			return err
		}
	}
	if err := e.Tidy(); err != nil {
		return err
	}
	if e.deferred {
		return e.Next.Advance(e.passed)
	}
	if e.ByTime || !e.Retracts {
		e.passed = watermark
	}
	return e.recent.Advance(watermark) // it has rows that are due only if there are no runs
}

// release emits rows that are before the watermark, until they are a part of the allowance.
func (e *external) release(watermark int64) error {
	e.writeRun()
	var isDue func(b *column.Batch, row int) bool
	if watermark != operator.End {
		isDue = func(b *column.Batch, row int) bool { return e.time(b, row) < watermark }
	}
	defer func() { e.runs = slices.DeleteFunc(e.runs, (*run).isEmpty) }()
	for quota := e.Allowance() / 4; quota >= 0; {
		held, rows, more := e.merger.next(e.runs, isDue)
		if !more {
			return e.Err()
		}
		if err := e.lend(held, rows, func(b *column.Batch) error { return e.Emit(b, nil) }); err != nil {
			return err
		}
		quota -= held.Bytes() + held.Rows
	}
	e.deferred = true
	return nil
}

// lend gives some rows of a run to emit, each as often as its count says.
func (e *external) lend(held *column.Batch, rows []int32, emit func(*column.Batch) error) error {
	flush := func() error {
		e.out.Select(held, e.rows)
		if e.Retracts && slices.ContainsFunc(e.rows, func(row int32) bool { return countsOf(held)[row] < 0 }) {
			for _, row := range e.rows {
				e.out.Weights = append(e.out.Weights, min(max(countsOf(held)[row], -1), 1))
			}
		}
		e.rows = e.rows[:0]
		return emit(&e.out)
	}
	for _, row := range rows {
		count := int64(1)
		if e.Retracts {
			count = countsOf(held)[row]
		}
		for range max(count, -count) {
			if e.rows = append(e.rows, row); len(e.rows) < e.BatchRows {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(e.rows) == 0 {
		return nil
	}
	return flush()
}

func (e *external) Save(emit func(*column.Batch)) {
	for _, r := range e.runs {
		r.each(func(held *column.Batch, rows []int32) {
			_ = e.lend(held, rows, func(b *column.Batch) error { // only this function could fail it
				emit(b)
				return nil
			})
		})
	}
	e.recent.Save(emit)
}

func (e *external) Size() stats.Size {
	size := e.recent.Size()
	for _, r := range e.runs {
		size = size.Plus(stats.Size{Rows: r.rows, Bytes: r.pile.Bytes() + r.head.Bytes(), Spilled: r.pile.Bytes()})
	}
	return size
}

func (e *external) Due() int64 {
	due := e.recent.Due()
	for _, r := range e.runs {
		if e.ByTime && r.fill() {
			due = min(due, operator.Shift(e.time(r.head, r.next), 1))
		}
	}
	return due
}

func (e *external) Deferred() bool { return e.deferred }

func (e *external) Close() {
	e.Space.Close()
	e.runs, e.deferred = nil, false
	e.renew()
}

func (s *sort) sorted(keys []Key) (*column.Batch, []int32) {
	s.sorter.sort(s.held, keys, s.live())
	return s.held, s.due
}

func (f *final) sorted(keys []Key) (*column.Batch, []int32) {
	held, counts := f.held.Rows()
	f.due = f.held.Live(f.due)
	f.held.sorter.sort(held, keys, f.due)
	return &column.Batch{Columns: append(slices.Clip(held.Columns), &column.Vector{Type: column.BigInt, Ints: counts}), Rows: held.Rows}, f.due
}
