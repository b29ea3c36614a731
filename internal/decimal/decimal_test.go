package decimal

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func power(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func scaledBy(r *big.Rat, places int) *big.Rat {
	if places < 0 {
		return new(big.Rat).Quo(r, new(big.Rat).SetInt(power(-places)))
	}
	return new(big.Rat).Mul(r, new(big.Rat).SetInt(power(places)))
}

// rounded relies on FloatString, which rounds halves away from zero.
func rounded(r *big.Rat) *big.Int {
	n, _ := new(big.Int).SetString(r.FloatString(0), 10)
	return n
}

func fromBig(n *big.Int) Int128 {
	return Int128{new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64(), new(big.Int).Rsh(n, 64).Int64()}
}

// samples returns decimals of every length, and those around powers of two and ten, with both signs.
func samples() []*big.Int {
	random := rand.New(rand.NewPCG(1, 1))
	all := []*big.Int{new(big.Int).Sub(power(MaxDigits), big.NewInt(1))}
	for _, edge := range []*big.Int{big.NewInt(1), big.NewInt(5), big.NewInt(1 << 53), power(18), power(19), power(37),
		new(big.Int).Lsh(big.NewInt(1), 63), new(big.Int).Lsh(big.NewInt(1), 64), new(big.Int).Mul(big.NewInt(5), power(37))} {
		for step := range int64(3) {
			all = append(all, new(big.Int).Add(edge, big.NewInt(step-1)))
		}
	}
	for i := range 2 * MaxDigits {
		n := Int128{random.Uint64(), random.Int64()}.Big()
		all = append(all, n.Mod(n, power(i/2+1)))
	}
	for _, n := range all {
		all = append(all, new(big.Int).Neg(n))
	}
	return all
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	all := samples()
	for _, x := range all {
		for _, y := range all {
			a, b := fromBig(x), fromBig(y)
			if a.Compare(b) != x.Cmp(y) {
				t.Fatalf("Compare(%v, %v) = %d", x, y, a.Compare(b))
			}
			sum, want := a.Add(b), new(big.Int).Add(x, y)
			if fits := want.CmpAbs(powers[MaxDigits].Big()) < 0; sum.Fits(MaxDigits) != fits || fits && sum != fromBig(want) {
				t.Fatalf("%v + %v = %v", x, y, sum.Big())
			}
			product, fits := a.Mul(b)
			if want.Mul(x, y); fits != (want.BitLen() < 128) || fits && product != fromBig(want) {
				t.Fatalf("%v * %v = %v, %v", x, y, product.Big(), fits)
			}
			if y.Sign() == 0 {
				continue
			}
			quotient, remainder := a.QuoRem(b)
			if q, r := new(big.Int).QuoRem(x, y, new(big.Int)); quotient != fromBig(q) || remainder != fromBig(r) {
				t.Fatalf("%v / %v = %v, remainder %v", x, y, quotient.Big(), remainder.Big())
			}
		}
	}
}

func TestShiftAgreesWithBig(t *testing.T) {
	for _, x := range samples() {
		for places := -MaxDigits - 2; places <= MaxDigits+2; places++ {
			got, fits := fromBig(x).Shift(places)
			if want := rounded(scaledBy(new(big.Rat).SetInt(x), places)); fits != (want.BitLen() < 128) || fits && got != fromBig(want) {
				t.Fatalf("%v shifted by %d = %v, %v", x, places, got.Big(), fits)
			}
		}
	}
}

func TestConversionsAgreeWithBig(t *testing.T) {
	for _, x := range samples() {
		a := fromBig(x)
		if n, ok := a.Int64(); a.Big().Cmp(x) != 0 || a.Sign() != x.Sign() || ok != x.IsInt64() || ok && From(n) != a {
			t.Fatalf("%v: Big %v, Sign %d, Int64 %d, %v", x, a.Big(), a.Sign(), n, ok)
		}
		for scale := range MaxDigits + 1 {
			value := new(big.Rat).SetFrac(x, power(scale))
			nearest, _ := value.Float64()
			if text := string(a.Append(nil, scale)); text != value.FloatString(scale) || a.Float(scale) != nearest {
				t.Fatalf("%v at scale %d: text %s, float %v", x, scale, text, a.Float(scale))
			}
			if a.Fits(scale) != (x.CmpAbs(power(scale)) < 0) {
				t.Fatalf("%v: Fits(%d) = %v", x, scale, a.Fits(scale))
			}
		}
	}
}

func TestScaledAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	digits := func() string {
		var b strings.Builder
		alphabet := []string{"0123456789", "9", "0", "05", "49"}[random.IntN(5)]
		for range 1 + random.IntN(40)>>random.IntN(4) {
			b.WriteByte(alphabet[random.IntN(len(alphabet))])
		}
		return b.String()
	}
	for range 20_000 {
		text := []string{"", "-", "+"}[random.IntN(3)] + digits() + "." + digits()
		if random.IntN(3) == 0 {
			text += fmt.Sprintf("e%d", random.IntN(100)-50)
		}
		scale := random.IntN(MaxDigits+1) >> random.IntN(3)
		value, _ := new(big.Rat).SetString(text)
		value = scaledBy(value, scale)
		want := rounded(value)
		number, ok := Scan([]byte(text))
		got, exact, fits := number.Scaled(scale)
		if !ok || fits != (want.CmpAbs(power(MaxDigits)) < 0) || fits && (got != fromBig(want) || exact != value.IsInt()) {
			t.Fatalf("%s at scale %d = %v, exact %v, fits %v", text, scale, got.Big(), exact, fits)
		}
	}
}

func TestScanRefusesWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{"", "-", ".", "e1", "1e", "1e+", "1e1.5", "1.2.3", "--1", " 1", "1_0", "0x1", "NaN", "1e99999"} {
		if _, ok := Scan([]byte(text)); ok {
			t.Errorf("Scan accepts %q", text)
		}
	}
}

func TestFromFloat(t *testing.T) {
	for f, want := range map[float64]string{0: "0.00", 1.005: "1.01", -2.675: "-2.68", 1e-300: "0.00", 1e20: "100000000000000000000.00"} {
		if got, ok := FromFloat(f, 2); !ok || string(got.Append(nil, 2)) != want {
			t.Errorf("FromFloat(%v) = %s, %v", f, got.Append(nil, 2), ok)
		}
	}
	for _, f := range []float64{1e36, math.Inf(1), math.Inf(-1), math.NaN()} {
		if _, ok := FromFloat(f, 2); ok {
			t.Errorf("%v fits", f)
		}
	}
}
