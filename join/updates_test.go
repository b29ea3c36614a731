package join

import (
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/stats"
)

func TestAKeyThatIsUpdatedForEverLeavesNothingBehind(t *testing.T) {
	const others = 1000
	s := shape{keyed: true, retracts: [2]bool{false, true}}
	left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(1024), s.spec(t, nil))
	table := right.(*side)
	step := func(changes ...change) {
		must(t, right.Push(batchOf(changes...)), left.Advance(operator.Start), right.Advance(operator.Start))
	}
	for key := range int64(others + 1) {
		step(change{row{key: key}, +1})
	}
	for version := range int64(10 * others) {
		step(change{row{value: version + 1}, +1}, change{row{value: version}, -1})
		chain := 0
		for row := *table.head(table.links[table.rows.Rows-1].tag); row > 0; row = table.links[row-1].older {
			chain++
		}
		if chain > 8 || table.rows.Rows > 3*others {
			t.Fatalf("after %d updates the key's chain has %d rows, and the side %d", version, chain, table.rows.Rows)
		}
	}
	step(change{row{value: 10 * others}, -1})
	for key := range int64(others) {
		step(change{row{key: key + 1}, -1})
	}
	if size := table.Size(); size != (stats.Size{}) {
		t.Errorf("with every row taken back the side holds %+v", size)
	}
}

func TestUpdatingRowsExpire(t *testing.T) {
	s := shape{keyed: true, timed: true, reach: [2]int64{10, 10}, retracts: [2]bool{true, true}, batchRows: 8}
	h := newHarness(t, s, rand.New(rand.NewPCG(1, 1)))
	for now := range int64(2000) {
		for side := range 2 {
			h.pushSome(side, []change{{row{key: now % 50, time: now, arrival: now}, +1}})
		}
		if h.advance([2]int64{now, now}); h.size().Rows > 60 {
			t.Fatalf("at time %d the join holds %+v", now, h.size())
		}
	}
	if h.advance([2]int64{3000, 3000}); h.size() != (stats.Size{}) {
		t.Errorf("after a quiet spell the join holds %+v", h.size())
	}
}

func TestARetractionOfNoRowIsAnError(t *testing.T) {
	left, right := New((&operatortest.Recorder{}).Emitter(8), shape{keyed: true, retracts: [2]bool{true, true}}.spec(t, nil))
	must(t, left.Push(batchOf(change{row{key: 1}, -1})), left.Advance(operator.Start))
	if err := right.Advance(operator.Start); err == nil {
		t.Error("the step ended with no error")
	}
}

func TestAPairThatFailsItsConditionIsCountedOnce(t *testing.T) {
	spec := shape{keyed: true, retracts: [2]bool{true, false}}.spec(t, nil)
	sum, err := expr.Arithmetic(expr.Env{}, "+", spec.Left.Columns[1], spec.Right.Columns[1])
	must(t, err)
	condition, err := expr.Compare(expr.Env{}, ">", sum, spec.Left.Columns[2])
	must(t, err)
	spec.Conditions = []expr.Expr{condition}
	out := &operatortest.Recorder{}
	emitter := out.Emitter(8)
	emitter.Skipped = &stats.Rows{}
	left, right := New(emitter, spec)
	overflows := row{time: 1 << 62}
	must(t, right.Push(batchOf(change{overflows, +1})))
	for _, weight := range []int64{+1, -1} {
		must(t, left.Push(batchOf(change{overflows, weight})), left.Advance(operator.Start), right.Advance(operator.Start))
	}
	if skipped, _ := emitter.Skipped.Total(); skipped != 1 || out.Count != 0 {
		t.Errorf("%d pairs were skipped and %d emitted, want 1 and 0", skipped, out.Count)
	}
}

func TestDueIsJustPastTheBoundOfTheFirstOuterRow(t *testing.T) {
	left, right := newJoin((&operatortest.Recorder{}).Emitter(8), 10, true)
	must(t, left.Push(operatortest.Ints([]int64{1, 2}, []int64{200, 100})), left.Advance(50), right.Advance(50))
	for _, want := range []int64{111, 211, operator.End} {
		if l, r := left.(operator.Holder).Due(), right.(operator.Holder).Due(); l != operator.End || r != want {
			t.Fatalf("the inputs are due at %d and %d, want never and %d", l, r, want)
		}
		must(t, left.Advance(50), right.Advance(want))
	}
}

// origins records the line of each row.
type origins struct {
	operatortest.Recorder
	lines []int64
}

func (o *origins) Push(b *column.Batch) error {
	o.lines = append(o.lines, b.Origin.Lines...)
	return o.Recorder.Push(b)
}

func TestALookupKeepsTheOrderAndOriginOfItsRows(t *testing.T) {
	for _, batchRows := range []int{1, 2, 3, 100} {
		spec := shape{keyed: true, lookup: true, outer: [2]bool{true, false}}.spec(t, nil)
		spec.Output = []*expr.Column{spec.Left.Columns[0], spec.Right.Columns[0]}
		out := &origins{}
		left, right := New(operator.Emitter{Context: operator.Context{BatchRows: batchRows}, Next: out}, spec)
		keys := func(keys ...int64) *column.Batch {
			var changes []change
			for _, key := range keys {
				changes = append(changes, change{row{key: key}, +1})
			}
			return batchOf(changes...)
		}
		rows := keys(9, 2, null, 1, 8, 7)
		rows.Origin.Lines = []int64{11, 12, 13, 14, 15, 16}
		must(t, right.Push(keys(1, 2, 2)), left.Push(rows))
		want, lines := []string{"9|NULL", "2|2", "2|2", "NULL|NULL", "1|1", "8|NULL", "7|NULL"}, []int64{11, 12, 12, 13, 14, 15, 16}
		if !slices.Equal(out.Rows, want) || !slices.Equal(out.lines, lines) {
			t.Errorf("in batches of %d: %v from the lines %v, want %v from %v", batchRows, out.Rows, out.lines, want, lines)
		}
	}
}

// The time for an update should not grow with the rows held, even under one key.
func BenchmarkUpdate(b *testing.B) {
	const held, step = 1 << 18, 1024
	left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(4096), shape{keyed: true, retracts: [2]bool{false, true}}.spec(b, nil))
	var changes []change
	next := int64(0)
	update := func() {
		changes = changes[:0]
		for range step {
			if changes = append(changes, change{row{time: next}, +1}); next >= held {
				changes = append(changes, change{row{time: next - held}, -1})
			}
			next++
		}
		must(b, right.Push(batchOf(changes...)), left.Advance(operator.Start), right.Advance(operator.Start))
	}
	must(b, left.Push(batchOf(change{row{}, +1})))
	for next < held {
		update()
	}
	for b.Loop() {
		update()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/step, "ns/update")
}
