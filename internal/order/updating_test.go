package order

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/stats"
)

const steps = 25

func forSeeds(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestASortOfAnUpdatingInputEmitsTheRowsThatAreLeft(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		spec := Spec{Types: rowTypes, Keys: randomKeys(random), ByTime: random.IntN(2) == 0, Retracts: true}
		if spec.ByTime {
			spec.Keys = slices.Insert(spec.Keys, 0, Key{})
		}
		h := newHarness(t, random, func(out operator.Emitter) operator.Stateful { return NewSort(out, spec) })
		var got []change
		for step := range steps {
			h.change(max(h.watermark, 0), true)
			watermark, due := max(h.watermark, 0)+random.Int64N(h.spread), h.holder().Due()
			if step == steps-1 {
				watermark = operator.End
			}
			emitted := h.advance(watermark)
			if got = append(got, emitted...); len(emitted) > 0 && watermark < due {
				t.Fatalf("rows came at %d, but were due at %d", watermark, due)
			}
			if !spec.ByTime && watermark != operator.End {
				watermark = operator.Start
			}
			var want []change
			for _, r := range sorted(h.input, spec.Keys) {
				if r[0] < watermark {
					want = append(want, change{r, +1})
				}
			}
			if !slices.Equal(got, want) || h.passed != watermark {
				t.Fatalf("%+v: got %v at %d, want %v at %d", spec, got, h.passed, want, watermark)
			}
			if size := h.holder().Size(); size.Rows > len(h.input)-len(want) {
				t.Fatalf("%d rows are held, and %d still to come", size.Rows, len(h.input)-len(want))
			}
			h.sometimesRestore()
		}
	})
}

func TestTopEmitsTheChangesToARangeOfTheSortedRows(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		spec := TopSpec{Types: rowTypes, Keys: randomKeys(random), Start: random.Int64N(2) * random.Int64N(20), Retracts: random.IntN(3) > 0}
		if spec.End = spec.Start + random.Int64N(20); random.IntN(8) == 0 {
			spec.End = math.MaxInt64
		}
		h := newHarness(t, random, func(out operator.Emitter) operator.Stateful { return NewTop(out, spec) })
		var shown []row
		check := func(watermark, passed int64) {
			n := int64(len(h.input))
			result := sorted(h.input, spec.Keys)[min(spec.Start, n):min(spec.End, n)]
			want := difference(shown, result, spec.Keys)
			slices.SortStableFunc(want, func(a, b change) int { return cmp.Compare(a.weight, b.weight) })
			if got := h.advance(watermark); !slices.Equal(got, want) || h.passed != passed {
				t.Fatalf("%+v: got %v at %d, want %v at %d", spec, got, h.passed, want, passed)
			}
			shown = result
		}
		for step := range int64(steps) {
			h.change(null, spec.Retracts)
			check(step, operator.Start)
			if held := int64(h.op.(*top).held.Len()); !spec.Retracts && (held-64)/2 > spec.End {
				t.Fatalf("%+v: %d rows are held", spec, held)
			}
			h.sometimesRestore()
		}
		if spec.Retracts {
			h.retractAll()
		}
		check(operator.End, operator.End)
		if size := h.holder().Size(); spec.Retracts && (size != stats.Size{} || h.op.(*top).held.Len() > 64) {
			t.Errorf("with every row taken back it holds %+v", size)
		}
	})
}

func TestChangesAreNettedSortedAndPaced(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		spec := ChangesSpec{Types: rowTypes, Keys: randomKeys(random), Every: random.Int64N(2) * random.Int64N(30)}
		h := newHarness(t, random, func(out operator.Emitter) operator.Stateful { return NewChanges(out, spec) })
		var shown []row
		quietUntil, passed := operator.Start, operator.Start
		for step := range int64(steps) {
			switch h.now += random.Int64N(10); random.IntN(6) {
			case 0:
				h.retractAll()
			case 1:
			default:
				h.change(null, true)
			}
			watermark := step
			if step == steps-1 {
				watermark = operator.End
			}
			want := difference(shown, h.input, spec.Keys)
			holds := len(want) > 0 && h.now < quietUntil && watermark != operator.End
			if holds {
				want = nil
			} else if shown, passed = slices.Clone(h.input), watermark; len(want) > 0 {
				quietUntil = h.now + spec.Every
			}
			if got := h.advance(watermark); !slices.Equal(got, want) || h.passed != passed {
				t.Fatalf("%+v: got %v at %d, want %v at %d", spec, got, h.passed, want, passed)
			}
			h.sometimesRestore()
			if at, ok := h.op.(*Changes).Alarm(); ok != holds || ok && at != quietUntil || holds != (h.holder().Size().Rows > 0) {
				t.Fatalf("the alarm is %d, %v with %+v held; want %d, %v", at, ok, h.holder().Size(), quietUntil, holds)
			}
		}
	})
}

func TestABehindRowThatIsTakenBackIsLateOnce(t *testing.T) {
	out, late := &operatortest.Recorder{}, &stats.Late{}
	b := operatortest.Ints([]int64{1, 1, 7}, []int64{5, 5, 5})
	b.Weights = []int64{+1, -1, -1}
	err := NewDropBehind(out.Emitter(8), 0, 1, late).Push(b)
	if rows, _ := late.Total(); err != nil || rows != 1 || out.Count != 1 {
		t.Errorf("error %v, %d late rows and %d passed; want 1 of each", err, rows, out.Count)
	}
}

// The time for a step should hardly grow with the rows held.
func BenchmarkTopStep(b *testing.B) {
	for _, held := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint(held), func(b *testing.B) {
			spec := TopSpec{Types: []column.Type{column.BigInt}, End: 10, Retracts: true}
			op, next := NewTop((&operatortest.Recorder{CountOnly: true}).Emitter(4096), spec), int64(0)
			for ; next < int64(held); next++ {
				_ = op.Push(operatortest.Ints([]int64{next}))
			}
			for ; b.Loop(); next++ {
				update := operatortest.Ints([]int64{next - int64(held), next})
				update.Weights = []int64{-1, +1}
				if err := cmp.Or(op.Push(update), op.Advance(operator.Start)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
