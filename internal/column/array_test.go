package column

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

func TestOrderedFormsSortAsTheirValuesAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	columns := []*Vector{{Type: Double, Floats: []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), -5e-324, 1, 1}}}
	for range 20 {
		columns = append(columns, batchToStore(random, 12).Columns...)
	}
	for _, v := range columns {
		direction, read := Direction{random.IntN(2) == 0, random.IntN(2) == 0}, NewVector(v.Type)
		for a := range v.Len() {
			if rest := read.ReadOrdered(v.AppendOrdered(nil, a, Direction{})); len(rest) > 0 || order(read, a, v, a, Direction{}) != 0 {
				t.Fatalf("row %d of %+v does not read back", a, v)
			}
			for b := range v.Len() {
				if got := bytes.Compare(v.AppendOrdered(nil, a, direction), v.AppendOrdered(nil, b, direction)); got != order(v, a, v, b, direction) {
					t.Fatalf("rows %d and %d of %+v, sorted%s, compare as %d", a, b, v, direction, got)
				}
			}
		}
	}
}

func order(a *Vector, i int, b *Vector, j int, d Direction) int {
	sign := map[bool]int{false: 1, true: -1}
	if a.IsNull(i) || b.IsNull(j) {
		return sign[d.NullsFirst] * (int(flag(a.IsNull(i))) - int(flag(b.IsNull(j))))
	}
	return sign[d.Descending] * Compare(a, i, b, j)
}

func TestTheStoredFormOfAnArrayStaysTheSame(t *testing.T) {
	texts, array := NewVector(Varchar), NewVector(Array(Varchar))
	texts.AppendText([]byte("a\x00"))
	texts.AppendNulls(1)
	array.AppendText(texts.AppendOrdered(texts.AppendOrdered(nil, 0, Direction{}), 1, Direction{}))
	const want = "\x0b\x06\x00\x00" + "\x00\x00\x00\x00" + "\x07\x00\x00\x00" + "\x01a\x00\x01\x00\x00" + "\x02"
	if got := AppendBatch(nil, &Batch{Rows: 1, Columns: []*Vector{array}})[batchHeaderBytes:]; string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestArrayTypesAreEqualByValue(t *testing.T) {
	var read Type
	if err := read.UnmarshalText([]byte("ARRAY<ARRAY<DECIMAL(30,2)>>")); err != nil {
		t.Fatal(err)
	}
	if read != Array(Array(Decimal(30, 2))) || read == Array(Array(Decimal(30, 3))) || read.String() != "ARRAY<ARRAY<DECIMAL(30,2)>>" {
		t.Errorf("got %s", read)
	}
}
