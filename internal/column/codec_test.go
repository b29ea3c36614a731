package column

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/decimal"
)

func batchToStore(random *rand.Rand, rows int) *Batch {
	types := []Type{Null, Boolean, Int, BigInt, Decimal(9, 2), Decimal(38, 4), Double, Varchar, Bytes, Date, Timestamp, Array(Int), Array(Array(Decimal(38, 4)))}
	random.Shuffle(len(types), func(i, j int) { types[i], types[j] = types[j], types[i] })
	b := NewBatch(types[:random.IntN(len(types)+1)])
	b.Rows = rows
	for _, v := range b.Columns {
		nullShare := random.IntN(3)
		for row := range rows {
			switch v.Type.Layout() {
			case Ints:
				v.Ints = append(v.Ints, int64(random.Uint64()))
			case Floats:
				v.Floats = append(v.Floats, math.Float64frombits(random.Uint64()))
			case Wides:
				v.Wides = append(v.Wides, decimal.Int128{Lo: random.Uint64(), Hi: int64(random.Uint64())})
			case Texts:
				v.AppendText([]byte("a\x00é\xffxyz")[:random.IntN(8)])
			}
			if random.IntN(4) < nullShare {
				v.SetNull(row)
			}
		}
	}
	for range rows * random.IntN(2) {
		b.Weights = append(b.Weights, 1-2*random.Int64N(2))
	}
	return b
}

// spell writes all that a batch means, and fails if its vectors are not of its length.
func spell(b *Batch) string {
	text := fmt.Append(nil, b.Rows, b.Types(), b.Weights)
	for _, v := range b.Columns {
		text = fmt.Append(text, v.Len() == b.Rows)
		for row := range b.Rows {
			text = v.AppendBinary(fmt.Append(text, v.IsNull(row)), row)
		}
	}
	return string(text)
}

func TestABatchSurvivesItsCodec(t *testing.T) {
	random, into := rand.New(rand.NewPCG(1, 2)), &Batch{}
	for range 500 {
		b := batchToStore(random, random.IntN(20))
		data := AppendBatch([]byte("before"), b)[len("before"):]
		if err := DecodeBatch(data, into); err != nil {
			t.Fatal(err)
		}
		if clear(data); spell(into) != spell(b) {
			t.Fatalf("got %q, want %q", spell(into), spell(b))
		}
	}
}

func TestBadDataNeverMakesABadBatch(t *testing.T) {
	random, into := rand.New(rand.NewPCG(3, 4)), &Batch{}
	for range 30 {
		data := AppendBatch(nil, batchToStore(random, random.IntN(4)))
		if DecodeBatch(append(data, 0), into) == nil {
			t.Fatal("a byte after the batch went unnoticed")
		}
		for at := range data {
			if DecodeBatch(data[:at], into) == nil || into.Rows != 0 {
				t.Fatalf("%d of %d bytes gave a batch", at, len(data))
			}
			flipped := slices.Clone(data)
			flipped[at] ^= 1 << random.IntN(8)
			if DecodeBatch(flipped, into) == nil && slices.ContainsFunc(into.Columns, func(v *Vector) bool { return v.Len() != into.Rows }) {
				t.Fatalf("a change at byte %d gave columns of the wrong length", at)
			}
		}
	}
}

func TestTheStoredFormOfABatchStaysTheSame(t *testing.T) {
	b := NewBatch([]Type{Decimal(9, 2), Varchar})
	b.Rows, b.Weights, b.Columns[0].Ints = 2, []int64{1, -1}, []int64{0, 258}
	b.Columns[0].SetNull(0)
	b.Columns[1].AppendText([]byte("ab"))
	b.Columns[1].AppendText(nil)
	const want = "01" + "01" + "02000000" + "02000000" + "0100000000000000" + "ffffffffffffffff" +
		"040902" + "01000000" + "01" + "0000000000000000" + "0201000000000000" +
		"060000" + "00000000" + "02000000" + "00000000" + "6162"
	if got := hex.EncodeToString(AppendBatch(nil, b)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkCodec(b *testing.B) {
	rows, into := batchToStore(rand.New(rand.NewPCG(1, 5)), 4096), &Batch{}
	data := AppendBatch(nil, rows)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if err := DecodeBatch(AppendBatch(data[:0], rows), into); err != nil {
			b.Fatal(err)
		}
	}
}
