package aggregate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
)

// finished returns a function's result for one group of values, which reach it through that many partial results.
func finished(fn Function, values *column.Vector, parts int, random *rand.Rand) *column.Vector {
	groups := make([]int32, values.Len())
	for row := range groups {
		groups[row] = random.Int32N(int32(parts))
	}
	partial, total := fn.New(), fn.New()
	partial.Grow(parts)
	total.Grow(1)
	partial.Update(groups, values, nil)
	state, out := column.NewBatch(fn.State).Columns, column.NewVector(fn.Result)
	partial.Export(column.Sequence(nil, 0, parts), state)
	total.Merge(make([]int32, parts), state, 1)
	total.Finish([]int32{0}, out)
	return out
}

// different returns n different values that follow each other closely, which is the hardest case for a hash.
func different(t column.Type, first, n int) *column.Vector {
	v := column.NewVector(t)
	for i := first; i < first+n; i++ {
		switch t {
		case column.Varchar:
			v.AppendText(fmt.Appendf(nil, "user-%d", i))
		case column.Double:
			v.Floats = append(v.Floats, float64(i))
		default:
			v.Ints = append(v.Ints, int64(i)*1000)
		}
	}
	return v
}

func TestApproxCountDistinctKeepsItsStandardError(t *testing.T) {
	random, fn := rand.New(rand.NewPCG(1, 1)), newApproxCount()
	var sum, squares, trials float64
	for _, n := range []int{0, 1, 100, maxTokens, maxTokens + 1, 3000, 10_000, 20_000, 50_000, 200_000} {
		for trial := range 12 {
			values := different([]column.Type{column.BigInt, column.Double, column.Varchar}[trial%3], trial*n, n)
			got := finished(fn, values, 1, random).Ints[0]
			if n <= maxTokens {
				if got != int64(n) {
					t.Errorf("%d values of %s are counted as %d", n, values.Type, got)
				}
				continue
			}
			miss := float64(got)/float64(n) - 1
			if sum, squares, trials = sum+miss, squares+miss*miss, trials+1; math.Abs(miss) > 4*0.012 {
				t.Errorf("%d values of %s are counted as %d", n, values.Type, got)
			}
		}
	}
	if bias, standard := sum/trials, math.Sqrt(squares/trials); math.Abs(bias) > 0.003 || standard > 0.012 {
		t.Errorf("the bias is %.4f and the standard error %.4f", bias, standard)
	}
}

func TestApproxCountDistinctDependsOnlyOnTheValues(t *testing.T) {
	random, fn := rand.New(rand.NewPCG(2, 2)), newApproxCount()
	for _, n := range []int{maxTokens - 1, maxTokens, maxTokens + 1, 2500, 40_000} {
		values := different(column.BigInt, 0, n)
		want := finished(fn, values, 1, random).Ints[0]
		values.Ints = append(values.Ints, values.Ints[:n/2]...)
		for _, parts := range []int{2, 3, 50} {
			random.Shuffle(len(values.Ints), func(i, j int) { values.Ints[i], values.Ints[j] = values.Ints[j], values.Ints[i] })
			for _, form := range []Function{fn, fn.Retracting()} {
				if got := finished(form, values, parts, random).Ints[0]; got != want {
					t.Errorf("%d values in %d parts, retracting %v: got %d, want %d", n, parts, form.Retracts, got, want)
				}
			}
		}
	}
}

func TestApproxPercentileIsWithinHalfAPercent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		fraction, values := random.Float64(), doubles()
		scale, spread := math.Pow10(random.IntN(80)-40)*float64(random.IntN(2)*2-1), random.Float64()*4
		for range 1 + random.IntN(2000) {
			values.Floats = append(values.Floats, scale*math.Exp(spread*random.NormFloat64()))
		}
		got, want := finished(newApproxPercentile(fraction), values, 1, random).Floats[0], naivePercentile(values.Floats, fraction)
		if math.Abs(got/want-1) > 0.005 {
			t.Fatalf("at %v of %d values: got %v, want about %v", fraction, values.Len(), got, want)
		}
		if inParts := finished(newApproxPercentile(fraction), values, 7, random).Floats[0]; inParts != got {
			t.Fatalf("got %v in one part and %v in seven", got, inParts)
		}
	}
}

func naivePercentile(values []float64, fraction float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	rank, part := math.Modf(float64(fraction * float64(len(sorted)-1)))
	low, high := sorted[int(rank)], sorted[int(rank+math.Ceil(part))]
	return low + float64((high-low)*part)
}

func TestApproximateStateStaysSmall(t *testing.T) {
	const rows, batch = 200_000, 1000 // five powers of ten
	for most, fn := range map[int]Function{20 << 10: newApproxCount(), 400 << 10: newApproxPercentile(0.5)} {
		a := fn.New()
		a.Grow(1)
		for first := 0; first < rows; first += batch {
			a.Update(make([]int32, batch), different(column.Double, first, batch), nil)
		}
		if a.Bytes() > most {
			t.Errorf("an aggregate of %s holds %d bytes", fn.Result, a.Bytes())
		}
	}
}

// The window of values grows, slides and shrinks, and each result is read.
func TestARunningPercentileEqualsTheNaiveResult(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 4))
		fraction, distinct := []float64{0, 0.5, 1, random.Float64()}[seed%4], random.IntN(2) == 0
		a, spread, drift := newPercentile(column.Double, fraction, distinct).New(), 1+random.IntN(500), random.IntN(3)-1
		a.Grow(1)
		var held []float64
		for step := range 600 {
			held = append(held, float64(random.IntN(spread)+step*drift))
			a.Update([]int32{0}, doubles(held[len(held)-1]), nil)
			for len(held) > 1 && random.IntN(800) < step {
				a.Update([]int32{0}, doubles(held[0]), []int64{-1})
				held = held[1:]
			}
			counted := slices.Sorted(slices.Values(held))
			if distinct {
				counted = slices.Compact(counted)
			}
			out := doubles()
			if a.Finish([]int32{0}, out); out.Floats[0] != naivePercentile(counted, fraction) {
				t.Fatalf("seed %d, step %d: got %v at %v of %v", seed, step, out.Floats[0], fraction, counted)
			}
		}
	}
}
