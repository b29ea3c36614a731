package join

import (
	"testing"

	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

func TestLastKeepsOnlyWhatLaterRowsCanGet(t *testing.T) {
	const step, steps = 100, 200
	for _, c := range []struct {
		name      string
		unbounded bool
		keys      func(now int64) []int64
		// quiet is how many rows stay once the watermark is far ahead.
		quiet int
	}{
		{"one key", true, func(int64) []int64 { return make([]int64, step) }, 3},
		{"ever new keys, with a bound", false, func(now int64) []int64 { return sequence(now, step) }, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := timesSpec(0, false)
			spec.Right.Reach, spec.Last = step, &Last{Count: 3, Unbounded: c.unbounded}
			left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(step), spec)
			held := func() int { return left.(operator.Holder).Size().Rows + right.(operator.Holder).Size().Rows }
			for now := int64(0); now < step*steps; now += step {
				batch := operatortest.Ints(c.keys(now), sequence(now, step))
				must(t, left.Push(batch), right.Push(batch), left.Advance(now), right.Advance(now))
				if held() > 6*step {
					t.Fatalf("holds %d rows at time %d", held(), now)
				}
			}
			must(t, left.Advance(1<<40), right.Advance(1<<40))
			if held() != c.quiet {
				t.Errorf("holds %d rows in the end, want %d", held(), c.quiet)
			}
		})
	}
}

func TestHistoryFindsTheLatestEntry(t *testing.T) {
	const rows = 1000
	h := newHistory()
	for row := range int32(rows) {
		h.add(row%2, row, int64(row/4))
	}
	if at := h.latest(1, -1); at != 0 {
		t.Errorf("found entry %d before the first", at)
	}
	for time := range int64(rows / 4) {
		if got, want := h.entries[h.latest(1, time)].row, int32(4*time+3); got != want {
			t.Fatalf("found row %d at time %d, want %d", got, time, want)
		}
	}
}
