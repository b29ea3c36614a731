package state

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
)

func ints(values ...int64) *column.Vector { return &column.Vector{Type: column.BigInt, Ints: values} }

func texts(values ...string) *column.Vector {
	v := column.NewVector(column.Varchar)
	for _, value := range values {
		v.AppendText([]byte(value))
	}
	return v
}

// State is divided among partitions by these values, so they must never change.
func TestHashIsPinned(t *testing.T) {
	null := column.NewVector(column.BigInt)
	null.AppendNulls(1)
	got := fmt.Sprintf("%x", slices.Concat(
		Hash(nil, []*column.Vector{ints(0, -1)}, 2),
		Hash(nil, []*column.Vector{texts("上海"), ints(7)}, 1),
		Hash(nil, []*column.Vector{null}, 1),
	))
	if want := "[9b02f3051f70454b a090efda07332f76 822b7b2eb9eb7ad8 e55f4968800db959]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEqualDoublesAreOneKey(t *testing.T) {
	doubles := &column.Vector{Type: column.Double, Floats: []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), 1}}
	got := NewKeyTable([]column.Type{column.Double}).Insert([]*column.Vector{doubles}, 5)
	if want := []int32{0, 0, 1, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSequentialKeysSpreadOverPartitions(t *testing.T) {
	const keys, partitions = 70_000, 7
	v := ints()
	for i := range int64(keys) {
		v.Ints = append(v.Ints, i*1000)
	}
	var counts [partitions]int
	for _, hash := range Hash(nil, []*column.Vector{v}, keys) {
		counts[Partition(hash, partitions)]++
	}
	if even := keys / partitions; slices.Min(counts[:]) < even*9/10 || slices.Max(counts[:]) > even*11/10 {
		t.Errorf("uneven: %v", counts)
	}
}

// With this many keys some share a tag, which takes the slow path.
func TestKeyTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table, want := NewKeyTable([]column.Type{column.BigInt}), map[int64]int32{}
	tags, collisions := map[uint32]bool{}, 0
	for range 200 {
		v := ints()
		for range 4096 {
			v.Ints = append(v.Ints, random.Int64N(400_000))
		}
		for row, id := range table.Insert([]*column.Vector{v}, v.Len()) {
			key := v.Ints[row]
			if _, known := want[key]; !known {
				want[key] = id
				tag := Tag(Mix(0, uint64(key)))
				if tags[tag] {
					collisions++
				}
				tags[tag] = true
			}
			if want[key] != id || table.Keys.Columns[0].Ints[id] != key {
				t.Fatalf("key %d has number %d, which belongs to another key", key, id)
			}
		}
	}
	if table.Len() != len(want) || collisions == 0 {
		t.Errorf("%d keys with %d shared tags, want %d keys and some", table.Len(), collisions, len(want))
	}
}

func BenchmarkNumberKeys(b *testing.B) {
	const rows = 4096
	random, v := rand.New(rand.NewPCG(1, 2)), texts()
	for range rows {
		v.AppendText(fmt.Appendf(nil, "shop-%d", random.IntN(2000)))
	}
	b.Run("KeyTable", func(b *testing.B) {
		table := NewKeyTable([]column.Type{column.Varchar})
		for b.Loop() {
			table.Reset()
			table.Insert([]*column.Vector{v}, rows)
		}
	})
	b.Run("map", func(b *testing.B) {
		table, ids := map[string]int32{}, make([]int32, rows)
		for b.Loop() {
			clear(table)
			for row := range ids {
				id, known := table[string(v.Text(row))]
				if !known {
					id = int32(len(table))
					table[string(v.Text(row))] = id
				}
				ids[row] = id
			}
		}
	})
}
