package state

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
)

// contents adds up what a bag emits, with -1 for NULL, and returns the weights in their order.
func contents(t *testing.T, bag *Bag, rows []int32, batchRows int) (counts map[int64]int64, weights []int64) {
	counts = map[int64]int64{}
	err := bag.Emit(rows, batchRows, func(b *column.Batch) error {
		if b.Rows == 0 || b.Rows > batchRows {
			t.Fatalf("a batch of %d rows, want 1 to %d", b.Rows, batchRows)
		}
		for row, value := range b.Columns[0].Ints {
			if b.Columns[0].IsNull(row) {
				value = -1
			}
			counts[value] += b.Weight(row)
			weights = append(weights, b.Weight(row))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return counts, weights
}

func TestABagAgreesWithAMap(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		bag, want, values := NewBag([]column.Type{column.BigInt}), map[int64]int64{}, 2+random.Int64N(400)
		for range 60 {
			b := &column.Batch{Columns: []*column.Vector{ints(), ints()}, Rows: 1 + random.IntN(50)}
			for row := range b.Rows {
				value, weight := random.Int64N(values)-1, 2*random.Int64N(2)-1
				b.Columns[0].Ints, b.Weights = append(b.Columns[0].Ints, value), append(b.Weights, weight)
				b.Columns[1].Ints = append(b.Columns[1].Ints, random.Int64()) // a further column
				if value < 0 {
					b.Columns[0].SetNull(row)
				}
				want[value] += weight
			}
			bag.Add(b)
			switch random.IntN(12) {
			case 0:
				bag.Reset()
				clear(want)
			case 1:
				rows := bag.Live(nil)[bag.Len()/8:]
				removed, _ := contents(t, bag, rows, 7)
				bag.Remove(rows)
				maps.DeleteFunc(want, func(value, _ int64) bool { return removed[value] != 0 })
			}
			maps.DeleteFunc(want, func(_, count int64) bool { return count == 0 })
			got, weights := contents(t, bag, bag.Changes(), 1+random.IntN(20))
			if !maps.Equal(got, want) || bag.Len() != len(want) || !slices.IsSorted(weights) {
				t.Fatalf("seed %d: %d rows, %v, with the weights %v; want %v", seed, bag.Len(), got, weights, want)
			}
		}
	}
}

func TestABagFreesRowsThatCancel(t *testing.T) {
	bag := NewBag([]column.Type{column.BigInt})
	bag.Add(&column.Batch{Columns: []*column.Vector{ints(0)}, Rows: 1})
	for n := range int64(10_000) {
		bag.Add(&column.Batch{Columns: []*column.Vector{ints(n+1, n)}, Rows: 2, Weights: []int64{+1, -1}})
		if bag.Len() != 1 || bag.Bytes() > 8<<10 {
			t.Fatalf("after %d updates the bag has %d rows in %d bytes", n, bag.Len(), bag.Bytes())
		}
	}
}

func TestABagCountsRowsWithNoColumnsAndStopsAtAnError(t *testing.T) {
	bag, stop := NewBag(nil), errors.New("stop")
	bag.Add(&column.Batch{Rows: 5})
	var sizes []int
	err := bag.Emit(bag.Live(nil), 2, func(b *column.Batch) error {
		if sizes = append(sizes, b.Rows); len(sizes) == 2 {
			return stop
		}
		return nil
	})
	if _, counts := bag.Rows(); !slices.Equal(counts, []int64{5}) || !slices.Equal(sizes, []int{2, 2}) || !errors.Is(err, stop) {
		t.Errorf("counts %v, batches %v and error %v", counts, sizes, err)
	}
}
