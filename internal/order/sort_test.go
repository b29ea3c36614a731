package order

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

// randomColumn returns a column and, for each row, a number with the same order; NULL has none.
func randomColumn(random *rand.Rand, t column.Type, rows int) (*column.Vector, []*int64) {
	v, ranks := column.NewVector(t), make([]*int64, rows)
	spread, hasNulls := int64(1)<<random.IntN(20), random.IntN(2) == 0
	for row := range ranks {
		if hasNulls && random.IntN(6) == 0 {
			v.AppendNulls(1)
			continue
		}
		n := random.Int64N(2*spread) - spread
		switch ranks[row] = &n; t.Layout() {
		case column.Ints:
			v.Ints = append(v.Ints, n)
		case column.Floats:
			v.Floats = append(v.Floats, float64(n)/4)
		case column.Wides:
			wide, _ := decimal.From(n).Shift(17)
			v.Wides = append(v.Wides, wide)
		case column.Texts:
			v.AppendText(fmt.Appendf(nil, "key%08d", n+spread))
		}
	}
	return v, ranks
}

func TestSortAgreesWithAStableSort(t *testing.T) {
	types := []column.Type{column.BigInt, column.Double, column.Decimal(38, 0), column.Varchar}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := 1 + random.IntN(600)
		input := &column.Batch{Rows: rows}
		var spec Spec
		var ranks [][]*int64
		for i := range 1 + random.IntN(3) {
			v, rank := randomColumn(random, types[random.IntN(len(types))], rows)
			input.Columns, ranks = append(input.Columns, v), append(ranks, rank)
			spec.Keys = append(spec.Keys, Key{i, random.IntN(2) == 0, random.IntN(2) == 0})
		}
		numbers := column.NewVector(column.BigInt)
		for row := range rows {
			numbers.Ints = append(numbers.Ints, int64(row))
		}
		input.Columns = append(input.Columns, numbers)
		spec.Types, spec.Needed = input.Types(), random.IntN(2)*(1+random.IntN(rows))

		order := column.Sequence(nil, 0, rows)
		slices.SortStableFunc(order, func(a, b int32) int { return compareRanks(spec.Keys, ranks, a, b) })
		want, got, batch := &operatortest.Recorder{}, &operatortest.Recorder{}, column.NewBatch(spec.Types)
		batch.Select(input, order)
		err, op := want.Push(batch), NewSort(got.Emitter(64), spec)
		for part := range slices.Chunk(column.Sequence(nil, 0, rows), 50) {
			batch.Select(input, part)
			err = errors.Join(err, op.Push(batch))
		}
		if err := errors.Join(err, op.Advance(operator.End)); err != nil {
			t.Fatal(err)
		}
		if n := cmp.Or(spec.Needed, rows); !slices.Equal(got.Rows[:n], want.Rows[:n]) {
			t.Fatalf("seed %d: got %v, want %v", seed, got.Rows[:n], want.Rows[:n])
		}
	}
}

func compareRanks(keys []Key, ranks [][]*int64, a, b int32) int {
	place := func(key Key, rank *int64) int64 {
		switch {
		case rank == nil && key.NullsFirst:
			return -1 << 40
		case rank == nil:
			return 1 << 40
		case key.Descending:
			return -*rank
		}
		return *rank
	}
	for i, key := range keys {
		if order := cmp.Compare(place(key, ranks[i][a]), place(key, ranks[i][b])); order != 0 {
			return order
		}
	}
	return 0
}

func BenchmarkSortRows(b *testing.B) {
	const rows = 10_000
	random, v := rand.New(rand.NewPCG(1, 1)), column.NewVector(column.Varchar)
	for _, n := range random.Perm(rows) {
		v.AppendText(fmt.Appendf(nil, "shop-%d", n))
	}
	batch, keys := &column.Batch{Columns: []*column.Vector{v}, Rows: rows}, []Key{{}}
	var order []int32
	b.Run("prefixes", func(b *testing.B) {
		var s sorter
		for b.Loop() {
			order = column.Sequence(order, 0, rows)
			s.sort(batch, keys, order)
		}
	})
	b.Run("comparisons", func(b *testing.B) {
		for b.Loop() {
			order = column.Sequence(order, 0, rows)
			slices.SortFunc(order, func(i, j int32) int { return CompareRows(keys, batch, int(i), batch, int(j)) })
		}
	})
}

func TestTextsThatStartAlikeAreSorted(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	b := column.NewBatch([]column.Type{column.Varchar, column.BigInt})
	for b.Rows = 0; b.Rows < 3000; b.Rows++ {
		text := strings.Repeat("/a/long/", r.IntN(11))
		for range r.IntN(4) {
			text += []string{"\x00", "a", "é", "\x00\x00\x00\x00\x00\x00\x00"}[r.IntN(4)]
		}
		b.Columns[0].AppendText([]byte(text))
		b.Columns[1].Ints = append(b.Columns[1].Ints, r.Int64N(3))
	}
	for _, descending := range []bool{false, true} {
		keys := []Key{{Column: 0, Descending: descending}, {Column: 1}}
		got, want := column.Sequence(nil, 0, b.Rows), column.Sequence(nil, 0, b.Rows)
		new(sorter).sort(b, keys, got)
		slices.SortStableFunc(want, func(x, y int32) int { return CompareRows(keys, b, int(x), b, int(y)) })
		if !slices.Equal(got, want) {
			t.Errorf("descending %v: the rows are not in the order that comparing them gives", descending)
		}
	}
}
