package over

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/order"
)

// The columns of the input. Edge is the start of a RANGE, and window the time rounded down.
const (
	keyColumn = iota
	timeColumn
	valueColumn
	edgeColumn
	windowColumn
)

const batchRows, windowLength = 4096, 10_000

var (
	types   = []column.Type{column.BigInt, column.BigInt, column.BigInt, column.BigInt, column.BigInt}
	byTime  = []order.Key{{Column: timeColumn}}
	byValue = []order.Key{{Column: valueColumn, Descending: true}}
)

// workload has a row for each instant, with a random value.
type workload struct {
	name string
	new  func(out operator.Emitter) operator.Stateful
	key  func(row int64) int64
	// span is the length of a RANGE.
	span int64
}

func fewKeys(row int64) int64 { return row * 7919 % 100 }
func oneKey(int64) int64      { return 0 }

// passingKeys are each used for a while, and then never again.
func passingKeys(row int64) int64 { return row/1000*50 + row%50 }

func (w workload) batches(rows int64) (batches []*column.Batch) {
	random := rand.New(rand.NewPCG(1, 1))
	for start := int64(0); start < rows; start += batchRows {
		columns := make([][]int64, len(types))
		for row := start; row < min(start+batchRows, rows); row++ {
			for i, value := range [...]int64{w.key(row), row, random.Int64N(1e6), row - w.span, row / windowLength * windowLength} {
				columns[i] = append(columns[i], value)
			}
		}
		batches = append(batches, operatortest.Ints(columns...))
	}
	return batches
}

// run makes a step of each batch.
func (w workload) run(t testing.TB, batches []*column.Batch) operator.Stateful {
	op := w.new((&operatortest.Recorder{CountOnly: true}).Emitter(batchRows))
	for _, b := range batches {
		if err := op.Push(b); err != nil {
			t.Fatal(err)
		}
		if err := op.Advance(b.Columns[timeColumn].Ints[b.Rows-1]); err != nil {
			t.Fatal(err)
		}
	}
	return op
}

func call(name string, frame Frame) []Call {
	function, err := aggregate.Resolve(name, column.BigInt, false)
	if err != nil {
		panic(err)
	}
	return []Call{{Kind: map[string]Kind{"sum": Aggregate, "max": Max}[name], Result: function.Result, Function: function, Arg: valueColumn, Frame: frame}}
}

func inOrder(calls []Call, keep int64) func(operator.Emitter) operator.Stateful {
	return func(out operator.Emitter) operator.Stateful {
		return New(out, Spec{Types: types, Keys: []int{keyColumn}, Order: byTime, Time: timeColumn, Keep: keep, Calls: calls})
	}
}

func rowsFrame(name string, rows int64, key func(int64) int64) workload {
	return workload{name: fmt.Sprintf("%s/rows %d", name, rows), new: inOrder(call(name, Frame{Start: RowsBefore, Rows: rows}), Forever), key: key}
}

func rangeFrame(name string, span int64, key func(int64) int64) workload {
	frame := Frame{Start: AtEdge, Of: byTime[0], Edge: edgeColumn, WithPeers: true}
	return workload{name: fmt.Sprintf("%s/range %d", name, span), new: inOrder(call(name, frame), span), key: key, span: span}
}

func topOf(name string, limit int64, keys []order.Key, key func(int64) int64, change func(*TopSpec)) workload {
	spec := TopSpec{
		Input: Input{Types: types, Keys: []int{keyColumn}, Sequence: keys, Closing: -1},
		Kind:  RowNumber, Order: keys, Limit: limit, Numbered: true, Updates: true,
	}
	if change != nil {
		change(&spec)
	}
	return workload{name: name, new: func(out operator.Emitter) operator.Stateful { return NewTop(out, spec) }, key: key}
}

func inWindow(s *TopSpec) {
	s.Keys, s.Closing, s.Updates = []int{keyColumn, windowColumn}, windowColumn, false
}

func TestStateStaysBounded(t *testing.T) {
	for _, w := range []workload{
		rowsFrame("max", 10, fewKeys),
		rangeFrame("sum", 100, passingKeys),
		{name: "running sum", new: inOrder(call("sum", Frame{}), 500), key: passingKeys},
		topOf("top", 10, byValue, fewKeys, nil),
		topOf("final top", 10, byTime, fewKeys, func(s *TopSpec) { s.Updates = false }),
		topOf("top in a window", 3, byValue, passingKeys, inWindow),
		topOf("top with a TTL", 3, byValue, passingKeys, func(s *TopSpec) { s.TTL, s.Turn = 500, timeColumn }),
	} {
		t.Run(w.name, func(t *testing.T) {
			const most = 1 << 20 // of the 8 MB of input
			op := w.run(t, w.batches(200_000))
			if size := op.(operator.Holder).Size(); size.Bytes > most {
				t.Errorf("%+v is held", size)
			}
			if err := op.Advance(operator.End); err != nil || operatortest.SavedRows(op) > 0 {
				t.Errorf("%d rows are left at the end, with error %v", operatortest.SavedRows(op), err)
			}
		})
	}
}

func benchmark(b *testing.B, workloads ...workload) {
	for _, w := range workloads {
		for _, rows := range []int64{200_000, 2_000_000} {
			b.Run(fmt.Sprintf("%s/%d", w.name, rows), func(b *testing.B) {
				batches := w.batches(rows)
				b.ReportAllocs()
				for b.Loop() {
					if err := w.run(b, batches).Advance(operator.End); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
			})
		}
	}
}

func BenchmarkOver(b *testing.B) {
	for _, name := range []string{"sum", "max"} {
		benchmark(b, rowsFrame(name, 10, fewKeys), rowsFrame(name, 1000, fewKeys), rangeFrame(name, 10, oneKey), rangeFrame(name, 100_000, oneKey))
	}
}

func BenchmarkTop(b *testing.B) {
	benchmark(b,
		topOf("top 10", 10, byValue, passingKeys, nil),
		topOf("top 1000", 1000, byValue, oneKey, nil),
		topOf("keep last", 1, []order.Key{{Column: timeColumn, Descending: true}}, passingKeys, nil),
		topOf("in a window", 10, byValue, fewKeys, inWindow),
		topOf("retracting", 10, byValue, fewKeys, func(s *TopSpec) { s.Retracts = true }),
	)
}

func BenchmarkRevised(b *testing.B) {
	for _, rows := range []int64{10, 100} {
		benchmark(b, workload{name: fmt.Sprint("rows ", rows), key: fewKeys, new: func(out operator.Emitter) operator.Stateful {
			in := Input{Types: types, Keys: []int{keyColumn}, Sequence: byTime, Closing: -1}
			return NewRevised(out, in, byTime, call("sum", Frame{Start: RowsBefore, Rows: rows}))
		}})
	}
}
