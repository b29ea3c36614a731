package aggregate

import (
	"math/rand/v2"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
)

func resolve(t *testing.T, name string, arg column.Type, distinct bool) (Function, Accumulator) {
	t.Helper()
	fn, err := Resolve(name, arg, distinct)
	if err != nil {
		t.Fatal(err)
	}
	a := fn.New()
	a.Grow(1)
	return fn, a
}

func result(fn Function, a Accumulator) string {
	out := column.NewVector(fn.Result)
	if faults := a.Finish([]int32{0}, out); len(faults) > 0 {
		return "overflow"
	}
	return convert.String(out, 0, time.UTC)
}

// Rows that are added and taken back, by weight or by a merge, must leave no trace.
func TestRetractionEqualsNeverHavingAdded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := func(n int) *column.Vector {
		v := column.NewVector(column.Decimal(10, 2))
		for row := range n {
			if v.Ints = append(v.Ints, random.Int64N(20)-10); random.IntN(5) == 0 {
				v.SetNull(row)
			}
		}
		return v
	}
	for _, name := range []string{"count", "sum", "avg"} {
		for round := range 200 {
			distinct, kept, taken := round%2 == 0, values(random.IntN(6)), values(8)
			fn, want := resolve(t, name, kept.Type, distinct)
			_, got := resolve(t, name, kept.Type, distinct)
			_, part := resolve(t, name, kept.Type, distinct)
			groups := make([]int32, 8)
			want.Update(groups[:kept.Len()], kept, nil)

			part.Update(groups, taken, nil)
			state := column.NewBatch(fn.State).Columns
			part.Export(groups[:1], state)
			got.Update(groups, taken, nil)
			got.Merge(groups[:1], state, 1)
			got.Update(groups[:kept.Len()], kept, nil)
			got.Update(groups, taken, []int64{-1, -1, -1, -1, -1, -1, -1, -1})
			got.Merge(groups[:1], state, -1)
			if !fn.Retracts || result(fn, got) != result(fn, want) {
				t.Fatalf("%s, distinct %v, of %v: got %s, want %s", name, distinct, kept, result(fn, got), result(fn, want))
			}
		}
	}
}

func TestOverflowIsJudgedOnTheResult(t *testing.T) {
	huge, _ := decimal.From(9).Shift(decimal.MaxDigits - 1)
	fn, sum := resolve(t, "sum", column.Decimal(38, 0), false)
	four := &column.Vector{Type: fn.Result, Wides: []decimal.Int128{huge, huge, huge, huge}}
	groups := make([]int32, 4)
	// In 128 bits this sum would wrap around to a number that fits.
	if sum.Update(groups, four, nil); result(fn, sum) != "overflow" {
		t.Errorf("got %s, want an overflow", result(fn, sum))
	}
	if sum.Update(groups[:3], four, []int64{-1, -1, -1}); result(fn, sum) != string(huge.Append(nil, 0)) {
		t.Errorf("got %s, want 9e37", result(fn, sum))
	}
}

func TestDoubleSumsKeepSmallTerms(t *testing.T) {
	fn, sum := resolve(t, "sum", column.Double, false)
	sum.Update(make([]int32, 3), &column.Vector{Type: column.Double, Floats: []float64{1e20, 1, -1e20}}, nil)
	if got := result(fn, sum); got != "1" {
		t.Errorf("got %s, want 1", got)
	}
}
