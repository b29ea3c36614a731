package order

import (
	"fmt"
	"sync/atomic"
	"testing"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

// The columns of the rows that feed makes.
const keyColumn, seqColumn, timeColumn = 0, 1, 2

var turnTypes = []column.Type{column.BigInt, column.BigInt, column.BigInt}

type counted struct{ rows int }

func (c *counted) Push(b *column.Batch) error {
	c.rows += b.Rows
	return nil
}

func (*counted) Advance(int64) error { return nil }

// feed gives an operator one row a microsecond, in short steps. A third have key 0, with numbers that
// count down from ever higher starts. The others have keys that come twice and never again.
func feed(tb testing.TB, op operator.Stateful, rows, span int64, afterStep func()) {
	const step = 100
	batch := operatortest.Ints(make([]int64, step), make([]int64, step), make([]int64, step))
	for start := int64(0); start < rows; start += step {
		for i := range int64(step) {
			at := start + i
			key, seq := 1+at/3, 3-at%3
			if at%3 == 0 {
				key, seq = 0, at/3/span*span+span-at/3%span
			}
			batch.Columns[keyColumn].Ints[i], batch.Columns[seqColumn].Ints[i], batch.Columns[timeColumn].Ints[i] = key, seq, at
		}
		if err := op.Push(batch); err != nil {
			tb.Fatal(err)
		}
		if err := op.Advance(start + step); err != nil {
			tb.Fatal(err)
		}
		afterStep()
	}
}

// lagging holds an operator's watermark back.
type lagging struct {
	*sort
	lag int64
}

func (l lagging) Advance(watermark int64) error {
	return l.sort.Advance(operator.Shift(watermark, -l.lag))
}

// inTurn has operators whose state is bounded by a span of time or rows.
var inTurn = map[string]func(out operator.Emitter, span int64) operator.Stateful{
	"sort": func(out operator.Emitter, span int64) operator.Stateful {
		return lagging{NewSort(out, Spec{Types: turnTypes, Keys: []Key{{Column: timeColumn}}, ByTime: true}).(*sort), span}
	},
	"dedup": func(out operator.Emitter, span int64) operator.Stateful {
		return NewDedup(out, DedupSpec{Keys: turnTypes[:1], Span: span, Turn: timeColumn, Dropped: new(atomic.Int64)})
	},
	"resequence": func(out operator.Emitter, span int64) operator.Stateful {
		return NewResequence(out, ResequenceSpec{
			Input: turnTypes, Output: append(turnTypes[:3:3], column.BigInt, column.BigInt), Keys: 1, Seq: seqColumn, Turn: timeColumn, Place: timeColumn,
			First: 1, Timeout: 3 * span, TTL: span, Dropped: new(atomic.Int64),
		})
	},
	"tumble": func(out operator.Emitter, span int64) operator.Stateful {
		return countWindows(out, group.CountSpec{Slide: span, Length: span, Timeout: span})
	},
	"hop": func(out operator.Emitter, span int64) operator.Stateful {
		return countWindows(out, group.CountSpec{Slide: 1, Length: span, TTL: span})
	},
}

func countWindows(out operator.Emitter, spec group.CountSpec) operator.Stateful {
	spec.Input, spec.Keys, spec.Carried, spec.Turn = turnTypes, 1, []int{keyColumn}, timeColumn
	spec.Functions, spec.Args = []aggregate.Function{aggregate.Extreme(column.BigInt, true)}, []int{seqColumn}
	return group.NewCountWindows(out, spec)
}

func emitterTo(next operator.Operator) operator.Emitter {
	return operator.Emitter{Context: operator.Context{BatchRows: 4096}, Next: next}
}

func TestStateInTurnStaysBounded(t *testing.T) {
	for name, build := range inTurn {
		peak := func(rows int64) (bytes int) {
			const span = 1000
			op := build(emitterTo(&counted{}), span)
			feed(t, op, rows, span, func() { bytes = max(bytes, op.(operator.Holder).Size().Bytes) })
			if err := op.Advance(operator.End); err != nil || op.(operator.Holder).Size().Rows > 0 {
				t.Errorf("%s still holds rows at the end of input: %v", name, err)
			}
			return bytes
		}
		if short, long := peak(20_000), peak(200_000); long > 2*short {
			t.Errorf("%s holds %d bytes, and %d with ten times the rows", name, short, long)
		}
	}
}

// BenchmarkInTurn grows the span with the rows, so the time for a row shows what larger state costs.
func BenchmarkInTurn(b *testing.B) {
	for _, name := range []string{"sort", "dedup", "resequence", "tumble", "hop"} {
		for _, rows := range []int64{200_000, 2_000_000} {
			b.Run(fmt.Sprintf("%s/%d", name, rows), func(b *testing.B) {
				for b.Loop() {
					var out counted
					if feed(b, inTurn[name](emitterTo(&out), rows/20), rows, rows/20, func() {}); out.rows == 0 {
						b.Fatal("no rows came out")
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
			})
		}
	}
}
