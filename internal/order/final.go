package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// final is the sort of an updating input. It holds each row until nothing can take it back.
type final struct {
	operator.Emitter
	Spec
	held     *net
	earliest int64 // no held row's time is before it
	due      []int32
}

func newFinal(out operator.Emitter, spec Spec) *final {
	return &final{Emitter: out, Spec: spec, held: newNet(spec.Types, spec.Keys, len(spec.Keys)), earliest: operator.End}
}

func (f *final) Push(b *column.Batch) error {
	f.Restore(b)
	return nil
}

func (f *final) Restore(b *column.Batch) {
	f.held.Add(b)
	for row := 0; f.ByTime && row < b.Rows; row++ {
		f.earliest = min(f.earliest, f.time(b, row))
	}
}

func (s *Spec) time(b *column.Batch, row int) int64 {
	if times := b.Columns[s.Keys[0].Column]; !times.IsNull(row) {
		return times.Ints[row]
	}
	return operator.End
}

func (f *final) Advance(watermark int64) error {
	var err error
	switch {
	case watermark == operator.End:
		f.earliest, err = operator.End, f.held.drain(&f.Emitter)
	case !f.ByTime:
		watermark = operator.Start // rows of any time are still to come
	case watermark > f.earliest:
		err = f.release(watermark)
	}
	if err != nil {
		return err
	}
	return f.Next.Advance(watermark)
}

func (f *final) release(watermark int64) error {
	rows, counts := f.held.Rows()
	f.due, f.earliest = f.due[:0], operator.End
	for row, count := range counts {
		switch t := f.time(rows, row); {
		case count == 0:
		case t < watermark:
			f.due = append(f.due, int32(row))
		default:
			f.earliest = min(f.earliest, t)
		}
	}
	defer f.held.Remove(f.due)
	return f.held.emit(&f.Emitter, f.due)
}

func (f *final) Save(emit func(*column.Batch)) { f.held.save(f.BatchRows, emit) }

func (f *final) Size() stats.Size { return f.held.size() }

func (f *final) Due() int64 { return operator.Shift(f.earliest, 1) }
