package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// arrivals holds rows back in the order in which they came.
type arrivals struct {
	batches     []*column.Batch
	batchRows   int
	rows, bytes int
}

func (a *arrivals) Add(b *column.Batch) {
	if n := len(a.batches); n == 0 || a.batches[n-1].Rows+b.Rows > a.batchRows {
		a.batches = append(a.batches, column.NewBatchLike(b))
	}
	a.batches[len(a.batches)-1].Append(b)
	a.rows, a.bytes = a.rows+b.Rows, a.bytes+b.Bytes()
}

func (a *arrivals) Len() int { return a.rows }

func (a *arrivals) drain(out *operator.Emitter) error {
	batches := a.batches
	*a = arrivals{batchRows: a.batchRows}
	for _, b := range batches {
		if err := out.Emit(b, nil); err != nil {
			return err
		}
	}
	return nil
}

func (a *arrivals) save(_ int, emit func(*column.Batch)) {
	for _, b := range a.batches {
		emit(b)
	}
}

func (a *arrivals) size() stats.Size { return stats.Size{Rows: a.rows, Bytes: a.bytes} }
