package order

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/spill"
)

func newExternal(t *testing.T, out *operatortest.Recorder, spec Spec, limit int64, dir string) operator.Deferrer {
	budget := spill.NewBudget(limit, dir)
	t.Cleanup(budget.Close)
	defer budget.Share()
	return NewExternalSort(out.Emitter(16), spec, budget.NewSpace())
}

func TestExternalSortAgreesWithTheSortInMemory(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for seed := range uint64(16) {
		random, limit := rand.New(rand.NewPCG(seed, 7)), []int64{1 << 10, 64 << 10}[seed/8]
		// The second column is no key, so it shows whether ties keep their order.
		spec := Spec{Types: []column.Type{column.BigInt, column.BigInt}, ByTime: seed&1 != 0, Retracts: seed&2 != 0}
		spec.Keys = []Key{{Descending: !spec.ByTime && seed&4 != 0}}
		var got, want operatortest.Recorder
		external, plain := newExternal(t, &got, spec, limit, t.TempDir()), NewSort(want.Emitter(16), spec)
		var added [][2]int64
		spilled := 0
		for step := range int64(300) {
			b := operatortest.Ints(make([]int64, 16), make([]int64, 16))
			for row := range b.Rows {
				values, weight := [2]int64{step + random.Int64N(100), random.Int64N(5)}, int64(1)
				if i := random.IntN(2*len(added) + 1); spec.Retracts && i < len(added) && added[i][0] >= step {
					values, weight = added[i], -1
					added = slices.Delete(added, i, i+1)
				} else {
					added = append(added, values)
				}
				if b.Columns[0].Ints[row], b.Columns[1].Ints[row] = values[0], values[1]; spec.Retracts {
					b.Weights = append(b.Weights, weight)
				}
			}
			must(external.Push(b))
			must(plain.Push(b))
			must(external.Advance(step))
			must(plain.Advance(step))
			if spilled = max(spilled, external.Size().Spilled); external.Deferred() {
				continue
			}
			if got.Count != want.Count || got.Watermark != want.Watermark {
				t.Fatalf("seed %d: at %d there are %d rows of %d, and the watermark is %d", seed, step, got.Count, want.Count, got.Watermark)
			}
			if random.IntN(100) == 0 {
				restored := newExternal(t, &got, spec, limit, t.TempDir())
				must(restored.Advance(step))
				external.Save(restored.Restore)
				external = restored
			}
		}
		must(plain.Advance(operator.End))
		for got.Watermark != operator.End {
			must(external.Advance(operator.End))
		}
		if !slices.Equal(got.Rows, want.Rows) || got.LargestBatch > 16 || spilled == 0 || external.Size().Rows > 0 {
			t.Fatalf("seed %d: %d rows for %d, after %d bytes on disk; %+v is left", seed, got.Count, want.Count, spilled, external.Size())
		}
	}
}

func TestExternalSortFailsWithItsDisk(t *testing.T) {
	var got operatortest.Recorder
	external := newExternal(t, &got, Spec{Types: []column.Type{column.BigInt}, Keys: []Key{{}}}, 1<<10, filepath.Join(t.TempDir(), "missing"))
	if err := external.Push(operatortest.Ints(make([]int64, 16))); !diag.IsPassing(err) {
		t.Errorf("Push gave %v", err)
	}
	if err := external.Advance(operator.End); err == nil || got.Watermark == operator.End {
		t.Error("the output ended without the rows that were lost")
	}
}
