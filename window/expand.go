package window

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

type expand struct {
	operator.Emitter
	series Series
	bounds *column.Batch
	// known remembers the bounds of windows by the low bits of their numbers, since a calendar's are slow to find.
	known [256]knownWindow

	input, view column.Batch
	copies      *column.Batch
	rows        []int32
}

type knownWindow struct{ number, start, end int64 }

// NewExpand returns the operator that gives each row once for each of its windows. In place of the two
// columns that NewAssign has added to those of types, its output has window_start, window_end and window_time.
func NewExpand(out operator.Emitter, series Series, types []column.Type) operator.Operator {
	e := &expand{Emitter: out, series: series, bounds: column.NewBatch(boundTypes), copies: column.NewBatch(types)}
	for i := range e.known {
		e.known[i].number = operator.Start
	}
	return e
}

func (e *expand) Push(b *column.Batch) error {
	e.input.View(b, nil)
	e.input.Columns = append(e.input.Columns, b.Columns[:len(e.copies.Columns)]...)
	firsts, lasts := spansOf(b.Columns)
	if slices.Equal(firsts, lasts) {
		for _, number := range firsts {
			e.appendBounds(number)
		}
		return e.emit(&e.input)
	}
	for row, first := range firsts {
		for number := first; number <= lasts[row]; number++ {
			e.appendBounds(number)
			if e.rows = append(e.rows, int32(row)); len(e.rows) == e.BatchRows {
				if err := e.emitCopies(); err != nil {
					return err
				}
			}
		}
	}
	return e.emitCopies()
}

func (e *expand) appendBounds(number int64) {
	w := &e.known[uint8(number)]
	if w.number != number {
		*w = knownWindow{number, e.series.Start(number), e.series.End(number)}
	}
	starts, ends, times := e.bounds.Columns[0], e.bounds.Columns[1], e.bounds.Columns[2]
	starts.Ints, ends.Ints, times.Ints = append(starts.Ints, w.start), append(ends.Ints, w.end), append(times.Ints, w.end-1)
}

func (e *expand) emitCopies() error {
	e.copies.Select(&e.input, e.rows)
	e.rows = e.rows[:0]
	return e.emit(e.copies)
}

// emit passes rows on with the bounds that have been appended for them.
func (e *expand) emit(rows *column.Batch) error {
	defer e.bounds.Reset()
	e.view.View(rows, nil)
	e.view.Columns = append(append(e.view.Columns, rows.Columns...), e.bounds.Columns...)
	return e.Emit(&e.view, nil)
}
