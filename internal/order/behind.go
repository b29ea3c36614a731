package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

type dropBehind struct {
	operator.Emitter
	time, arrival int
	late          *stats.Late
	rows          []int32
}

// NewDropBehind returns the operator that counts and drops the rows whose column time is before
// their column arrival. Their place in event-time order may have passed already.
func NewDropBehind(out operator.Emitter, time, arrival int, late *stats.Late) operator.Operator {
	return &dropBehind{Emitter: out, time: time, arrival: arrival, late: late}
}

func (d *dropBehind) Push(b *column.Batch) error {
	d.rows = d.rows[:0]
	for row, t := range b.Columns[d.time].Ints {
		if arrival := b.Columns[d.arrival].Ints[row]; t >= arrival {
			d.rows = append(d.rows, int32(row))
		} else if b.Weight(row) > 0 {
			d.late.Add(b, row, arrival-t)
		}
	}
	return d.EmitRows(b, d.rows, nil)
}
