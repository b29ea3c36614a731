package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendIntAgreesWithStrconv(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for places := range NarrowDigits + 1 {
		numbers = append(numbers, Pow10(places)-1, Pow10(places), -Pow10(places), 1-Pow10(places))
	}
	r := rand.New(rand.NewPCG(1, 2))
	for n := range int64(20_000) {
		numbers = append(numbers, n, n*10_000, int64(r.Uint64())>>r.IntN(64))
	}
	for _, n := range numbers {
		if got, want := string(AppendInt([]byte("x"), n)), "x"+strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkAppendInt(b *testing.B) {
	r, numbers, dst := rand.New(rand.NewPCG(1, 2)), make([]int64, 4096), make([]byte, 0, 32)
	for i := range numbers {
		numbers[i] = int64(math.Pow(10, 2+6*r.Float64()))
	}
	b.Run("words", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			AppendInt(dst, numbers[i%4096])
		}
	})
	b.Run("strconv", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			strconv.AppendInt(dst, numbers[i%4096], 10)
		}
	})
}
