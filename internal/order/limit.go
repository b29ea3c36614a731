package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

type limit struct {
	operator.Emitter
	start, end int64
	seen       int64
	rows       []int32
}

// NewLimit returns the operator that passes the rows from number start up to number end.
// After those its output has ended, whatever its input still holds.
func NewLimit(out operator.Emitter, start, end int64) operator.Stateful {
	return &limit{Emitter: out, start: start, end: end}
}

func (l *limit) Push(b *column.Batch) error {
	within := func(number int64) int { return int(min(max(number-l.seen, 0), int64(b.Rows))) }
	l.rows = column.Sequence(l.rows, within(l.start), within(l.end))
	l.seen += int64(b.Rows)
	return l.EmitRows(b, l.rows, nil)
}

func (l *limit) Advance(watermark int64) error {
	if l.seen >= l.end {
		watermark = operator.End
	}
	return l.Next.Advance(watermark)
}

// Save emits one row with the count. A limit has one partition, so the row needs no key.
func (l *limit) Save(emit func(*column.Batch)) {
	emit(&column.Batch{Columns: []*column.Vector{{Type: column.BigInt, Ints: []int64{l.seen}}}, Rows: 1})
}

func (l *limit) Restore(b *column.Batch) { l.seen = b.Columns[0].Ints[0] }

func (l *limit) Size() stats.Size { return stats.Size{} }

func (l *limit) Due() int64 { return operator.End }
