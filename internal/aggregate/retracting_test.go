package aggregate

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
)

func newRetracting(t *testing.T, name string, distinct bool, groups int) (Function, Accumulator) {
	fn, _ := resolve(t, name, column.Double, distinct)
	fn = fn.Retracting()
	a := fn.New()
	a.Grow(groups)
	return fn, a
}

func doubles(values ...float64) *column.Vector {
	return &column.Vector{Type: column.Double, Floats: values}
}

func randomDouble(random *rand.Rand, wild bool) float64 {
	edges := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324, 0, math.Copysign(0, -1), 1e20, -1e20, 1 << 53, 1}
	switch n := random.IntN(10); {
	case wild && n < 2:
		return edges[random.IntN(len(edges))]
	case wild && n < 5:
		return math.Float64frombits(random.Uint64())
	case wild && n < 6:
		return math.Float64frombits(random.Uint64() >> 11)
	}
	return float64(random.IntN(2000)-1000) / 100
}

func naive(name string, distinct bool, values []float64) float64 {
	order := func(a, b float64) int { return cmp.Compare(column.OrderFloat(a), column.OrderFloat(b)) }
	if values = slices.SortedFunc(slices.Values(values), order); distinct {
		values = slices.CompactFunc(values, func(a, b float64) bool { return order(a, b) == 0 })
	}
	exact, special := new(big.Float).SetPrec(2200), 0.0
	for _, f := range values {
		if math.IsNaN(f) || math.IsInf(f, 0) {
			special += f
		} else {
			exact.Add(exact, big.NewFloat(f))
		}
	}
	sum, _ := exact.Float64()
	if special != 0 {
		sum = special
	}
	return map[string]float64{"sum": sum, "avg": sum / float64(len(values)), "min": values[0], "max": values[len(values)-1]}[name]
}

// Changes come in any order, directly or through partial results, and the state is at times copied.
func TestRetractingFunctionsEqualTheNaiveResult(t *testing.T) {
	all := []int32{0, 1, 2}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 5))
		name, distinct, wild := []string{"sum", "avg", "min", "max"}[seed%4], random.IntN(2) == 0, random.IntN(2) == 0
		fn, total := newRetracting(t, name, distinct, len(all))
		merge := func(into, from Accumulator, sign int64) {
			state := column.NewBatch(fn.State).Columns
			from.Export(all, state)
			into.Merge(all, state, sign)
		}
		tables := make([][]float64, len(all))
		for step := range 60 {
			var changes []func()
			change := func(g int32, f float64, weight int64) {
				changes = append(changes, func() {
					if random.IntN(4) > 0 {
						total.Update([]int32{g}, doubles(f), []int64{weight})
						return
					}
					part, sign := fn.New(), random.Int64N(2)*2-1
					part.Grow(len(all))
					part.Update([]int32{g}, doubles(f), []int64{sign * weight})
					merge(total, part, sign)
				})
			}
			for _, g := range all {
				for range random.IntN(8) {
					tables[g] = append(tables[g], randomDouble(random, wild))
					change(g, tables[g][len(tables[g])-1], 1)
				}
				share := math.Pow(random.Float64(), 4) * 1.2
				tables[g] = slices.DeleteFunc(tables[g], func(f float64) bool {
					taken := random.Float64() < share
					if taken {
						change(g, f, -1)
					}
					return taken
				})
			}
			for _, i := range random.Perm(len(changes)) {
				changes[i]()
			}
			if random.IntN(30) == 0 {
				_, copied := newRetracting(t, name, distinct, len(all))
				merge(copied, total, 1)
				total = copied
			}
			out := column.NewVector(column.Double)
			total.Finish(all, out)
			for g, values := range tables {
				if out.IsNull(g) != (len(values) == 0) ||
					len(values) > 0 && column.OrderFloat(out.Floats[g]) != column.OrderFloat(naive(name, distinct, values)) {
					t.Fatalf("seed %d, step %d: %s, distinct %v, of %v is %v", seed, step, name, distinct, values, out.Floats[g])
				}
			}
		}
	}
}

func TestADoubleSumRoundsOnlyItsResult(t *testing.T) {
	for want, values := range map[float64][]float64{
		1:               {1e300, 1e20, 1, -1e20, -1e300},
		1 << 53:         {1 << 53, 1},
		1<<53 + 2:       {1 << 53, 1, 5e-324},
		math.MaxFloat64: {math.MaxFloat64, math.MaxFloat64, -math.MaxFloat64},
	} {
		_, sum := newRetracting(t, "sum", false, 1)
		sum.Update(make([]int32, len(values)), doubles(values...), nil)
		out := column.NewVector(column.Double)
		if sum.Finish([]int32{0}, out); out.Floats[0] != want {
			t.Errorf("the sum of %v is %v, want %v", values, out.Floats[0], want)
		}
	}
}

func TestValuesThatAreTakenBackAreFreed(t *testing.T) {
	for _, name := range []string{"count", "sum", "avg", "min", "max", "median", "stddev", "approx_count_distinct"} {
		_, a := newRetracting(t, name, true, 1)
		groups, values := make([]int32, 10_000), doubles()
		for i := range groups {
			values.Floats = append(values.Floats, float64(i))
		}
		a.Update(groups, values, nil)
		full := a.Bytes()
		a.Update(groups[10:], doubles(values.Floats[10:]...), slices.Repeat([]int64{-1}, len(groups)))
		if a.Bytes()*100 > full {
			t.Errorf("%s: %d of %d bytes are still held", name, a.Bytes(), full)
		}
	}
}
