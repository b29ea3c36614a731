package column

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stsql/internal/decimal"
)

var layouts = []Type{BigInt, Double, Decimal(30, 0), Varchar}

// rowsOf shows each row with its weight: the model that batches are compared with.
func rowsOf(t *testing.T, b *Batch) []string {
	t.Helper()
	rows := make([]string, b.Rows)
	for _, v := range b.Columns {
		if v.Len() != b.Rows || len(v.Nulls) > b.Rows || len(b.Weights) != 0 && len(b.Weights) != b.Rows {
			t.Fatalf("%d rows, but %d values, %d NULL marks and %d weights", b.Rows, v.Len(), len(v.Nulls), len(b.Weights))
		}
		for row := range rows {
			switch layout := v.Type.Layout(); {
			case v.IsNull(row):
				rows[row] += "NULL|"
			case layout == Floats:
				rows[row] += fmt.Sprint(v.Floats[row], "|")
			case layout == Texts:
				rows[row] += string(v.Text(row)) + "|"
			default:
				rows[row] += fmt.Sprint(v.Exact(row), "|")
			}
		}
	}
	for row, weight := range b.Weights {
		if weight != 1 {
			rows[row] += fmt.Sprint(weight)
		}
	}
	return rows
}

func randomBatch(random *rand.Rand) *Batch {
	b := NewBatch(layouts)
	b.Rows = random.IntN(10)
	weighted, nullOdds := random.IntN(3) == 0, []int{2, 8, 1000}[random.IntN(3)]
	for row := range b.Rows {
		n := random.Int64N(1000)
		b.Columns[0].Ints = append(b.Columns[0].Ints, n)
		b.Columns[1].Floats = append(b.Columns[1].Floats, float64(n))
		b.Columns[2].Wides = append(b.Columns[2].Wides, decimal.Int128{Hi: n})
		b.Columns[3].AppendText([]byte(strings.Repeat(fmt.Sprint(n), random.IntN(4))))
		for _, v := range b.Columns {
			if random.IntN(nullOdds) == 0 {
				v.SetNull(row)
			}
		}
		if b.Origin.Lines = append(b.Origin.Lines, int64(row)); weighted {
			b.Weights = append(b.Weights, n%2*2-1)
		}
	}
	return b
}

func someRows(random *rand.Rand, n int) []int32 {
	return slices.DeleteFunc(Sequence(nil, 0, n), func(int32) bool { return random.IntN(3) == 0 })
}

func picked[T any](all []T, rows []int32) []T {
	var some []T
	for _, row := range rows {
		some = append(some, all[row])
	}
	return some
}

func TestBatchAgreesWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	b := NewBatch(layouts) // reused throughout, so that its memory holds old values
	var want []string
	for step := range 5000 {
		src := randomBatch(random)
		rows := someRows(random, src.Rows)
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		op := random.IntN(6)
		switch op {
		case 0:
			b.Append(src)
			want = append(want, rowsOf(t, src)...)
		case 1:
			b.AppendRows(src, rows)
			want = append(want, picked(rowsOf(t, src), rows)...)
		case 2:
			b.Select(src, rows)
			want = picked(rowsOf(t, src), rows)
		case 3:
			b.Reset()
			want = nil
		default:
			rows = someRows(random, b.Rows)
			b.Keep(rows)
			want = picked(want, rows)
		}
		if got := rowsOf(t, b); !slices.Equal(got, want) {
			t.Fatalf("step %d, operation %d: got %q, want %q", step, op, got, want)
		}
		if lines := len(b.Origin.Lines); lines != 0 && lines != b.Rows {
			t.Fatalf("step %d, operation %d: %d lines for %d rows", step, op, lines, b.Rows)
		}
	}
}

func TestOriginFollowsItsRows(t *testing.T) {
	src, b := &Batch{Rows: 4, Origin: Origin{Split: "a.csv", Unit: "line", Lines: []int64{10, 11, 12, 13}}}, &Batch{}
	b.Select(src, []int32{3, 0, 2})
	b.Keep([]int32{0, 2})
	if b.Origin.Split != "a.csv" || !slices.Equal(b.Origin.Lines, []int64{13, 12}) {
		t.Errorf("got %v", b.Origin)
	}
}

func TestRangesAndPrefixes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		src, b := randomBatch(random), NewBatch(layouts)
		src.Weights = nil
		end := random.IntN(src.Rows + 1)
		start := random.IntN(end + 1)
		for i, v := range b.Columns {
			prefix := src.Columns[i].Prefix(end)
			v.AppendRange(src.Columns[i], start, end)
			v.AppendNulls(1)
			v.AppendRange(&prefix, 0, prefix.Len())
		}
		b.Rows = 2*end - start + 1
		all := rowsOf(t, src)
		if got, want := rowsOf(t, b), slices.Concat(all[start:end], []string{"NULL|NULL|NULL|NULL|"}, all[:end]); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestOrder(t *testing.T) {
	texts := NewVector(Varchar)
	for _, text := range []string{"", "\x00", "Z", "a", "abcdefgh", "abcdefghi", "é"} {
		texts.AppendText([]byte(text))
	}
	for _, v := range []*Vector{
		texts,
		{Type: BigInt, Ints: []int64{math.MinInt64, -1, 0, 1, math.MaxInt64}},
		{Type: Double, Floats: []float64{math.Inf(-1), -2, -1, -5e-324, 0, 5e-324, 1, math.Inf(1), math.NaN()}},
		{Type: Decimal(38, 0), Wides: []decimal.Int128{{Hi: -2}, {Hi: -1}, decimal.From(-1), {}, {Lo: 1}, {Lo: 1 << 63}, {Hi: 1}}},
	} {
		for i := range v.Len() {
			for j := range v.Len() {
				if Compare(v, i, v, j) != cmp.Compare(i, j) || i < j && v.OrderPrefix(i) > v.OrderPrefix(j) {
					t.Errorf("%s: rows %d and %d are out of order", v.Type, i, j)
				}
			}
		}
	}
	if OrderFloat(math.Copysign(0, -1)) != OrderFloat(0) || OrderFloat(math.Copysign(math.NaN(), -1)) != OrderFloat(math.NaN()) {
		t.Error("the zeros, or the NaNs, differ")
	}
}

func TestMarkDifferentAgreesWithSame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		b := randomBatch(random)
		left, right := Sequence(nil, 0, b.Rows), Sequence(nil, 0, b.Rows)
		slices.Reverse(right[b.Rows/2:])
		for _, v := range b.Columns {
			different := make([]bool, b.Rows)
			MarkDifferent(different, v, left, v, right)
			for k, got := range different {
				if got == Same(v, k, v, int(right[k])) {
					t.Fatalf("%s: rows %d and %d: different is %v", v.Type, k, right[k], got)
				}
			}
		}
	}
}

func TestFirstFaultsAndSoundRows(t *testing.T) {
	first, second := fmt.Errorf("first"), fmt.Errorf("second")
	faults := FirstFaults([]Fault{{3, first}, {0, first}, {3, second}})
	if rows := SoundRows(nil, 5, faults); !slices.Equal(faults, []Fault{{0, first}, {3, first}}) || !slices.Equal(rows, []int32{1, 2, 4}) {
		t.Errorf("got %v and rows %v", faults, rows)
	}
}

func TestParseType(t *testing.T) {
	for _, c := range []struct {
		name string
		args []int
		want string
	}{
		{"NUMERIC", []int{10, 2}, "DECIMAL(10,2)"},
		{"DECIMAL", []int{5}, "DECIMAL(5,0)"},
		{"STRING", []int{20}, "VARCHAR"},
		{"DECIMAL", []int{39, 0}, "there is no type"},
		{"DECIMAL", []int{2, 3}, "there is no type"},
		{"INT", []int{4}, "too many arguments"},
		{"VARCHR", nil, "did you mean VARCHAR?"},
	} {
		typ, err := ParseType(c.name, c.args)
		if err == nil && typ.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%v = %s, %v; want %s", c.name, c.args, typ, err, c.want)
		}
	}
}
