package group

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/stats"
)

// newChanging returns both ends of an aggregate, by key, of rows of (key, value, time).
func newChanging(t testing.TB, out operator.Emitter, name string, spec Spec) (operator.Operator, operator.Holder) {
	fn, err := aggregate.Resolve(name, column.BigInt, false)
	if err != nil {
		t.Fatal(err)
	}
	spec.Keys, spec.Functions = []column.Type{column.BigInt}, []aggregate.Function{fn}
	out.Next = NewTotal(out, spec, true)
	if spec.TTL > 0 {
		return NewExpiringCombine(out, spec, []int{0}, []int{1}, 2, -1), out.Next.(operator.Holder)
	}
	return NewCombine(out, spec, []int{0}, []int{1}), out.Next.(operator.Holder)
}

// change is a step of one row, whose time is also the watermark.
func change(in operator.Operator, key, value, time, weight int64) error {
	b := operatortest.Ints([]int64{key}, []int64{value}, []int64{time})
	b.Weights = []int64{weight}
	return errors.Join(in.Push(b), in.Advance(time))
}

func mustChange(t testing.TB, in operator.Operator, key, value, time, weight int64) {
	if err := change(in, key, value, time, weight); err != nil {
		t.Fatal(err)
	}
}

func TestAnOverflowFailsTheQuery(t *testing.T) {
	in, _ := newChanging(t, new(operatortest.Recorder).Emitter(8), "sum", Spec{})
	mustChange(t, in, 1, math.MaxInt64, 0, 1)
	if err := change(in, 1, 1, 0, 1); err == nil || !strings.Contains(err.Error(), "overflow") {
		t.Errorf("got %v, want an overflow", err)
	}
}

func TestASkippedOverflowShowsNoRowUntilTheResultFits(t *testing.T) {
	out := &operatortest.Recorder{}
	emitter := out.Emitter(8)
	emitter.Skipped = &stats.Rows{}
	in, _ := newChanging(t, emitter, "sum", Spec{Retracts: true})
	const huge = "1|9223372036854775807"
	for _, step := range []struct {
		value, weight int64
		want          []string
	}{{math.MaxInt64, 1, []string{huge}}, {1, 1, []string{huge}}, {2, 1, nil}, {math.MaxInt64, -1, []string{"1|3"}}} {
		out.Rows = nil
		if mustChange(t, in, 1, step.value, 0, step.weight); !slices.Equal(out.Rows, step.want) {
			t.Fatalf("after %+v: got %v", step, out.Rows)
		}
	}
	if skipped, _ := emitter.Skipped.Total(); skipped != 1 {
		t.Errorf("%d rows were counted as bad, want 1", skipped)
	}
}

func TestKeysAndValuesThatAreGoneAreFreed(t *testing.T) {
	for _, spec := range []Spec{{Retracts: true}, {TTL: 10}} {
		in, held := newChanging(t, (&operatortest.Recorder{CountOnly: true}).Emitter(8), "max", spec)
		for now := range int64(5000) {
			// One key stays while its values come and go; the others come and go themselves.
			mustChange(t, in, -1, now, now, 1)
			mustChange(t, in, now, now, now, 1)
			if spec.Retracts && now >= 10 {
				mustChange(t, in, -1, now-10, now, -1)
				mustChange(t, in, now-10, now-10, now, -1)
			}
			if size := held.Size(); size.Rows > 12 || size.Bytes > 16<<10 {
				t.Fatalf("%+v: %+v is held at time %d", spec, size, now)
			}
		}
	}
}

func TestExpiryIsDueJustPastTheTTL(t *testing.T) {
	in, held := newChanging(t, new(operatortest.Recorder).Emitter(8), "count", Spec{TTL: 10})
	if mustChange(t, in, 1, 1, 5, 1); held.Due() != 16 {
		t.Errorf("due at %d, want 16", held.Due())
	}
}

// Each step changes one group, which has as many values as there are groups. Its time should not grow with their number.
func BenchmarkOneChange(b *testing.B) {
	for _, spec := range []Spec{{Retracts: true}, {TTL: 1 << 40}} {
		for _, groups := range []int64{100, 100_000} {
			b.Run(fmt.Sprintf("retracts=%v/groups=%d", spec.Retracts, groups), func(b *testing.B) {
				in, _ := newChanging(b, (&operatortest.Recorder{CountOnly: true}).Emitter(4096), "min", spec)
				for i := range groups {
					mustChange(b, in, i+1, i, 0, 1)
					mustChange(b, in, 0, i, 0, 1)
				}
				for now := int64(0); b.Loop(); now++ {
					if mustChange(b, in, 0, now+groups, now, 1); spec.Retracts {
						mustChange(b, in, 0, now, now, -1)
					}
				}
			})
		}
	}
}
