package join

import (
	"errors"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/stats"
)

// newJoin joins rows of (key, time) that are at most reach apart, and gives both times.
func newJoin(out operator.Emitter, reach int64, outer bool) (left, right operator.Stateful) {
	return New(out, timesSpec(reach, outer))
}

func timesSpec(reach int64, outer bool) Spec {
	input := func(keepsUnmatched bool) Input {
		key, time := expr.NewColumn("key", column.BigInt), expr.NewColumn("time", column.BigInt)
		return Input{Columns: []*expr.Column{key, time}, Keys: []*expr.Column{key}, Time: time, Reach: reach, KeepsUnmatched: keepsUnmatched, Late: &stats.Late{}}
	}
	spec := Spec{Left: input(outer), Right: input(false)}
	spec.Output = []*expr.Column{spec.Left.Time, spec.Right.Time}
	return spec
}

func sequence(start, n int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = start + int64(i)
	}
	return values
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestKeysThatNeverComeAgainAreFreed(t *testing.T) {
	const step, reach = 100, 500
	out := &operatortest.Recorder{CountOnly: true}
	left, right := newJoin(out.Emitter(1024), reach, false)
	// One row far in the future must not pin the others.
	must(t, left.Push(operatortest.Ints([]int64{-1}, []int64{1 << 40})))
	for now := int64(0); now < 100_000; now += step {
		rows := operatortest.Ints(sequence(now, step), sequence(now, step))
		must(t, left.Push(rows), right.Push(rows), left.Advance(now+step), right.Advance(now+step))
		for _, side := range []operator.Stateful{left, right} {
			if held := operatortest.SavedRows(side); held > 2*reach {
				t.Fatalf("at time %d a side holds %d rows, of which %d can still match", now, held, reach)
			}
		}
	}
	must(t, left.Advance(1<<30), right.Advance(1<<30))
	if held := operatortest.SavedRows(right); held != 0 || out.Count != 100_000 {
		t.Errorf("%d rows are held after a quiet spell and %d were joined; want 0 and 100000", held, out.Count)
	}
}

func TestAnUnmatchedRowComesOnceTheWatermarkIsPastItsBound(t *testing.T) {
	out := &operatortest.Recorder{}
	left, right := newJoin(out.Emitter(1024), 10, true)
	must(t, left.Push(operatortest.Ints([]int64{1}, []int64{100})), left.Advance(500), right.Advance(110))
	if len(out.Rows) != 0 || out.Watermark != 100 {
		t.Errorf("at the bound: rows %v and watermark %d, want none and 100", out.Rows, out.Watermark)
	}
	must(t, left.Advance(500), right.Advance(111), left.Advance(operator.End), right.Advance(operator.End))
	if want := []string{"100|NULL"}; !slices.Equal(out.Rows, want) {
		t.Errorf("past the bound: got %v, want %v", out.Rows, want)
	}
}

func TestAHotKeyComesOutInBoundedBatchesAndCanBeCancelled(t *testing.T) {
	const n = 1000
	rows := operatortest.Ints(make([]int64, n), make([]int64, n))
	out, stop := &operatortest.Recorder{CountOnly: true}, errors.New("stop")
	emitter := out.Emitter(256)
	emitter.Cancelled = func() error {
		if out.Count > n*n {
			return stop
		}
		return nil
	}
	left, right := newJoin(emitter, 1, false)
	must(t, left.Push(rows), right.Push(rows))
	if out.Count != n*n || out.LargestBatch != 256 {
		t.Errorf("%d rows in batches of up to %d, want %d and 256", out.Count, out.LargestBatch, n*n)
	}
	if err := right.Push(rows); !errors.Is(err, stop) || out.Count > n*n+256 {
		t.Errorf("after cancelling: error %v and %d more rows", err, out.Count-n*n)
	}
}

// The time for each row should not grow with the number of rows held, even under one key.
func BenchmarkJoin(b *testing.B) {
	const step = 4096
	for _, c := range []struct {
		name    string
		reach   int64
		keys    func(now int64) []int64
		frees   bool
		counted bool
	}{
		{"unique keys", 100_000, func(now int64) []int64 { return sequence(now, step) }, true, false},
		{"unique keys, counted", 100_000, func(now int64) []int64 { return sequence(now, step) }, true, true},
		{"one key, no watermark", 0, func(int64) []int64 { return make([]int64, step) }, false, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			const rows = 256 * step
			for b.Loop() {
				spec := timesSpec(c.reach, false)
				if c.counted {
					spec.Matches = &Matches{}
				}
				left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(step), spec)
				for now := int64(0); now < rows; now += step {
					batch := operatortest.Ints(c.keys(now), sequence(now, step))
					must(b, left.Push(batch), right.Push(batch))
					if c.frees {
						must(b, left.Advance(now), right.Advance(now))
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(2*rows), "ns/row")
		})
	}
}
