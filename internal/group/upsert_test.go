package group

import (
	"maps"
	"math/rand/v2"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

// keyedResult applies changes to rows of a value and a key, and insists that they are exact.
type keyedResult struct {
	t      *testing.T
	values map[int64]int64
	count  int
}

func (r *keyedResult) Advance(int64) error { return nil }

func (r *keyedResult) Push(b *column.Batch) error {
	for row := range b.Rows {
		value, key := b.Columns[0].Ints[row], b.Columns[1].Ints[row]
		old, had := r.values[key]
		if r.count++; b.Weight(row) > 0 && !had {
			r.values[key] = value
		} else if b.Weight(row) < 0 && had && old == value {
			delete(r.values, key)
		} else {
			r.t.Fatalf("key %d gets %d with weight %d, and had %d (%v)", key, value, b.Weight(row), old, had)
		}
	}
	return nil
}

func TestUpsertAgainstAMap(t *testing.T) {
	for seed := range uint64(8) {
		random, changes := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		got, want := &keyedResult{t: t, values: map[int64]int64{}}, map[int64]int64{}
		create := func() operator.Stateful {
			out := operator.Emitter{Context: operator.Context{BatchRows: 1 + random.IntN(20)}, Next: got}
			return NewUpsert(out, []column.Type{column.BigInt, column.BigInt}, []int{1}, changes)
		}
		op := create()
		for range 1000 {
			before, count := maps.Clone(want), got.count
			for range random.IntN(3) {
				b := operatortest.Ints(nil, nil)
				for b.Rows = 0; b.Rows == 0 || random.IntN(10) > 0; b.Rows++ {
					key, value, weight := random.Int64N(40), random.Int64N(3), int64(1)
					if want[key] = value; random.IntN(4) == 0 {
						delete(want, key)
						value, weight = -1, -1
					}
					b.Columns[0].Ints, b.Columns[1].Ints, b.Weights = append(b.Columns[0].Ints, value), append(b.Columns[1].Ints, key), append(b.Weights, weight)
				}
				_ = op.Push(b)
			}
			_ = op.Advance(operator.Start)
			if changes && !maps.Equal(got.values, want) || got.count > count && (!changes || maps.Equal(before, want)) {
				t.Fatalf("seed %d: %d changes lead to %v, want %v", seed, got.count-count, got.values, want)
			}
			if size := op.(operator.Holder).Size(); size.Rows != len(want) || size.Bytes > 32<<10 {
				t.Fatalf("seed %d: %d rows take %+v", seed, len(want), size)
			}
			if random.IntN(300) == 0 {
				restored := create()
				op.Save(restored.Restore)
				op = restored
			}
		}
		_ = op.Advance(operator.End)
		_ = op.Advance(operator.End)
		if !maps.Equal(got.values, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got.values, want)
		}
	}
}
