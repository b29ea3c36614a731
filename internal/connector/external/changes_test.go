package external

import (
	"maps"
	"math/rand/v2"
	"testing"

	"stsql/internal/column"
)

func TestNetChangesEqualRowsInOrder(t *testing.T) {
	layout := Layout{Fields: []column.Field{{Name: "v", Type: column.BigInt}, {Name: "k", Type: column.BigInt}}, Key: []int{1}}
	const deleted = -1
	for seed := range uint64(20) {
		random, want := rand.New(rand.NewPCG(seed, 0)), map[int64]int64{}
		keys := 1 + random.Int64N(3000)
		changes, err := netChanges(layout, func(yield func(*column.Batch, error) bool) {
			for range 40 {
				b, weighted := column.NewBatch(column.Types(layout.Fields)), random.IntN(2) == 0
				for b.Rows = 0; b.Rows == 0 || random.IntN(500) > 0; b.Rows++ {
					key, value := random.Int64N(keys), random.Int64()
					b.Columns[0].Ints, b.Columns[1].Ints, want[key] = append(b.Columns[0].Ints, value), append(b.Columns[1].Ints, key), value
					if weighted && value%3 == 0 {
						b.Weights, want[key] = append(b.Weights, -1), deleted
					} else if weighted {
						b.Weights = append(b.Weights, 1)
					}
				}
				yield(b, nil)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		got, columns := map[int64]int64{}, changes.Rows.Columns
		for _, row := range changes.Deletes {
			got[columns[1].Ints[row]] = deleted
		}
		for _, row := range changes.Upserts {
			got[columns[1].Ints[row]] = columns[0].Ints[row]
		}
		if n := len(changes.Deletes) + len(changes.Upserts); n != len(want) || !maps.Equal(got, want) {
			t.Errorf("seed %d: %d changes do not give the last rows of %d keys", seed, n, len(want))
		}
	}
}
