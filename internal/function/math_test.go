package function

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestMaths(t *testing.T) {
	check(t, utc, []example{
		{"abs", args{number("-12345678901234567890.5")}, "12345678901234567890.5"},
		{"abs", args{math.MinInt32}, "error: abs(-2147483648) is out of range for INT"},
		{"abs", args{literal("-1.5")}, "1.5"},
		{"sign", args{math.NaN()}, "0"},
		{"round", args{number("9.99"), literal("1")}, "10.0"},
		{"round", args{number("9.99"), 5}, "9.99"},
		{"round", args{number("9.99"), nil}, "NULL"},
		{"round", args{-15, -1}, "-20"},
		{"round", args{15, math.MinInt64}, "0"},
		{"round", args{math.MaxInt64, -1}, "error: out of range for BIGINT"},
		{"round", args{number(strings.Repeat("9", 38)), -1}, "error: out of range for DECIMAL(38,0)"},
		{"round", args{-2.5}, "-3"},
		{"round", args{1e308, 2}, "1e+308"},
		{"round", args{1e308, -400}, "0"},
		{"round", args{math.MaxFloat64, -308}, "error: out of range for DOUBLE"},
		{"trunc", args{-1234.5678, -2}, "-1200"},
		{"floor", args{math.MaxInt64}, "9223372036854775807"},
		{"ceil", args{number("0." + strings.Repeat("0", 37) + "1")}, "1"},
		{"mod", args{7, 0}, "NULL"},
		{"power", args{-8, 0.5}, "error: power(-8, 0.5) is not defined"},
		{"power", args{math.Inf(1), 2}, "Infinity"},
		{"exp", args{1000}, "error: exp(1000) is out of range for DOUBLE"},
		{"sqrt", args{math.Inf(-1)}, "error: is not defined"},
		{"sqrt", args{math.NaN()}, "NaN"},
		{"ln", args{0}, "error: ln(0) is not defined"},
		{"log", args{1, 8}, "NULL"},
		{"log", args{1e-300}, "-300"},
		{"log10", args{1000}, "3"},
		{"log2", args{1 << 29}, "29"},
	})
}

func TestRoundingDecimalsAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	digits := func(n int) (text string) {
		for range n {
			text += string("004599"[random.IntN(6)])
		}
		return text
	}
	for range 1000 {
		scale := 1 + random.IntN(18)
		text := strings.Repeat("-", random.IntN(2)) + digits(1+random.IntN(18)) + "." + digits(scale)
		x, _ := new(big.Rat).SetString(text)
		floor := new(big.Int).Div(x.Num(), x.Denom())
		ceil := new(big.Int).Div(new(big.Int).Neg(x.Num()), x.Denom())
		places := random.IntN(scale)
		nearest, _ := new(big.Rat).SetString(x.FloatString(places))
		cut, _ := new(big.Rat).SetString(text[:len(text)-scale+places])
		check(t, utc, []example{
			{"floor", args{number(text)}, floor.String()},
			{"ceil", args{number(text)}, ceil.Neg(ceil).String()},
			{"round", args{number(text), literal(strconv.Itoa(places))}, nearest.FloatString(places)},
			{"trunc", args{number(text), literal(strconv.Itoa(places))}, cut.FloatString(places)},
		})
		// Digits from a column leave the scale as it is.
		if got := evaluate(t, utc, "round", args{number(text), places}, true); got != nearest.FloatString(scale) {
			t.Errorf("round(%s, %d) = %s", text, places, got)
		}
	}
}
