package join

import (
	"slices"
	"sync"
	"testing"

	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

func TestWiderBounds(t *testing.T) {
	const s = 1_000_000
	for _, c := range []struct {
		name          string
		before, after int64
		want          [][2]int64
	}{
		{"even", s, s, [][2]int64{{2, 2}, {4, 4}, {10, 10}, {60, 60}}},
		{"only after", 0, s, [][2]int64{{0, 2}, {1, 1}, {0, 4}, {0, 10}, {10, 10}, {0, 60}}},
		{"strictly before", s - 1, -1, [][2]int64{{2, 0}, {1, 1}, {4, 0}, {10, 0}, {10, 10}, {60, 0}}},
		{"equal times", 0, 0, [][2]int64{{1, 1}, {2, 2}, {4, 4}, {10, 10}, {60, 60}}},
		{"too long to widen", 0, 1 << 60, nil},
	} {
		var got [][2]int64
		for _, bound := range widerBounds(c.before, c.after) {
			if got = append(got, [2]int64{bound.Before / s, bound.After / s}); bound.Before%s != 0 || bound.After%s != 0 {
				t.Errorf("%s: %+v is not in whole seconds", c.name, bound)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestASampleEstimatesWhatAWiderBoundWouldMatch(t *testing.T) {
	const partitions, steps, stepRows, gap = 2, 100, 1000, 1000
	const quarter = partitions * steps * stepRows / 4
	// A quarter of the partners come in time, and a quarter each need 2× after, 10× after and 1× before.
	delays := []int64{5, 15, 70, -5}
	want := []Widening{{0, 20, quarter}, {10, 10, quarter}, {0, 40, quarter}, {0, 100, 2 * quarter}, {100, 100, 3 * quarter}, {0, 600, 2 * quarter}}
	for name, keys := range map[string]int64{"many keys": 1 << 40, "one key": 1} {
		spec := shape{keyed: true, timed: true, reach: [2]int64{10, 0}, counted: true}.spec(t, nil)
		var running sync.WaitGroup
		for p := range int64(partitions) {
			left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(stepRows), spec)
			running.Go(func() {
				for step := range int64(steps) {
					var rows [2][]change
					for n := step * stepRows; n < (step+1)*stepRows; n++ {
						r := row{key: n%keys*partitions + p, time: n * gap, arrival: operator.Start}
						rows[0] = append(rows[0], change{r, +1})
						r.time += delays[n%4]
						rows[1] = append(rows[1], change{r, +1})
					}
					watermark := step * stepRows * gap
					if step == steps-1 {
						watermark = operator.End
					}
					for _, err := range []error{left.Push(batchOf(rows[0]...)), right.Push(batchOf(rows[1]...)), left.Advance(watermark), right.Advance(watermark)} {
						if err != nil {
							t.Error(err)
						}
					}
					if step%25 == 0 {
						spec.Matches.Report() // for the race detector
					}
				}
			})
		}
		running.Wait()
		report := spec.Matches.Report()
		if fates := (Fates{Known: 4 * quarter, Matched: quarter}); report.Left != fates || report.Right != fates || len(report.Wider) != len(want) {
			t.Fatalf("%s: got %+v, want %+v on both sides", name, report, fates)
		}
		for i, got := range report.Wider {
			if w := want[i]; got.Before != w.Before || got.After != w.After || got.More < w.More*85/100 || got.More > w.More*115/100 {
				t.Errorf("%s: got %+v, want about %+v", name, got, w)
			}
		}
		if rows, _ := spec.Matches.sample.snapshot(); rows[0].Rows+rows[1].Rows > sampleRows {
			t.Errorf("%s: the sample has %d rows", name, rows[0].Rows+rows[1].Rows)
		}
	}
}
