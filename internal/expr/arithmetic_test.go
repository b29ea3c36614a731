package expr

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stsql/internal/calendar"
	"stsql/internal/column"
)

var exactTypes = []column.Type{
	column.Int, column.BigInt, column.Decimal(3, 1), column.Decimal(9, 9), column.Decimal(17, 2),
	column.Decimal(18, 0), column.Decimal(19, 4), column.Decimal(38, 0), column.Decimal(38, 10),
}

func power(base, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
}

// bounds returns the least and the greatest value of an exact type, without the point.
func bounds(t column.Type) (least, most *big.Int) {
	if t.IsInteger() {
		limit := power(2, map[column.Type]int{column.Int: 31, column.BigInt: 63}[t])
		return new(big.Int).Neg(limit), limit.Sub(limit, big.NewInt(1))
	}
	most = new(big.Int).Sub(power(10, t.Precision), big.NewInt(1))
	return new(big.Int).Neg(most), most
}

func rational(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

// asType prints a number rounded to a type, or "error" if it does not fit.
func asType(r *big.Rat, t column.Type) string {
	text := rational(r.FloatString(t.Scale)).FloatString(t.Scale)
	digits, _ := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
	if least, most := bounds(t); digits.Cmp(least) < 0 || digits.Cmp(most) > 0 {
		return "error"
	}
	return text
}

func samples(random *rand.Rand, t column.Type) []string {
	least, most := bounds(t)
	numbers := []*big.Int{least, most, big.NewInt(0), big.NewInt(1), big.NewInt(-1), big.NewInt(-15), new(big.Int).Sqrt(most)}
	for range 5 {
		n := new(big.Int).Mul(big.NewInt(int64(random.Uint64())), big.NewInt(random.Int64()))
		numbers = append(numbers, n.Quo(n.Rem(n, most), power(2, random.IntN(most.BitLen()))))
	}
	var texts []string
	for _, n := range numbers {
		texts = append(texts, new(big.Rat).SetFrac(n, power(10, t.Scale)).FloatString(t.Scale))
	}
	return texts
}

// compute returns nil for a division by zero.
func compute(op string, x, y *big.Rat) *big.Rat {
	result := new(big.Rat)
	switch {
	case op == "+":
		return result.Add(x, y)
	case op == "-":
		return result.Sub(x, y)
	case op == "*":
		return result.Mul(x, y)
	case y.Sign() == 0:
		return nil
	}
	result.Quo(x, y)
	if result.SetInt(new(big.Int).Quo(result.Num(), result.Denom())); op == "DIV" {
		return result
	}
	return result.Sub(x, result.Mul(result, y))
}

func TestExactArithmeticAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, l := range exactTypes {
		for _, r := range exactTypes {
			var xs, ys []string
			for _, x := range samples(random, l) {
				for _, y := range samples(random, r) {
					xs, ys = append(xs, x), append(ys, y)
				}
			}
			var tb table
			a, b := tb.add(l, xs...), tb.add(r, ys...)
			common, _ := commonType(l, r)
			for _, op := range []string{"+", "-", "*", "DIV", "%"} {
				e := must(Arithmetic(utc, op, a, b))
				for row, got := range tb.eval(t, e) {
					x, y, want := rational(xs[row]), rational(ys[row]), "NULL"
					if op != "*" && (asType(x, common) == "error" || asType(y, common) == "error") {
						want = "error" // the operands have no common type of 38 digits
					} else if result := compute(op, x, y); result != nil {
						want = asType(result, e.Type())
					}
					if got != want {
						t.Fatalf("%s (%s) %s %s (%s) = %s, want %s", xs[row], l, op, ys[row], r, got, want)
					}
				}
			}
		}
	}
}

func TestExactCastsAndSignsAgreeWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, from := range exactTypes {
		var tb table
		values := samples(random, from)
		a := tb.add(from, values...)
		for row, got := range tb.eval(t, must(Sign(utc, "-", a))) {
			if want := asType(new(big.Rat).Neg(rational(values[row])), from); got != want {
				t.Errorf("-(%s) = %s, want %s", values[row], got, want)
			}
		}
		for _, to := range exactTypes {
			tried := tb.eval(t, must(TryCast(utc, a, to)))
			for row, got := range tb.eval(t, must(Cast(utc, a, to))) {
				if want := asType(rational(values[row]), to); got != want || tried[row] != strings.Replace(want, "error", "NULL", 1) {
					t.Errorf("%s as %s = %s, or tried %s; want %s", values[row], to, got, tried[row], want)
				}
			}
		}
	}
}

func TestValuesUnderNullsRaiseNoError(t *testing.T) {
	for _, typ := range exactTypes {
		var tb table
		a := tb.add(typ, samples(rand.New(rand.NewPCG(3, 3)), typ)[:2]...)
		tb.batch.Columns[0].Nulls = []bool{true, true}
		for _, e := range []Expr{
			must(Arithmetic(utc, "*", a, a)), must(Arithmetic(utc, "+", a, a)), must(Sign(utc, "-", a)),
			must(Cast(utc, a, column.Decimal(1, 0))), must(Cast(utc, a, column.Timestamp)),
		} {
			if got := tb.eval(t, e); !slices.Equal(got, []string{"NULL", "NULL"}) {
				t.Errorf("%s of %s = %q", e, typ, got)
			}
		}
	}
}

func TestDoublesAndTimes(t *testing.T) {
	var tb table
	x := tb.add(column.Double, "2.5", "1e308", "Infinity", "9223372036854775808")
	y := tb.add(column.Double, "0", "1e-10", "2", "NULL")
	day := tb.add(column.Date, "2024-01-31", "9999-12-31", "0001-01-01", "NULL")
	for _, c := range []struct {
		e    Expr
		want string
	}{
		{must(Arithmetic(utc, "/", x, y)), "NULL|error|Infinity|NULL"},
		{must(Cast(utc, x, column.BigInt)), "2|error|error|error"},
		{must(Arithmetic(utc, "+", NewInterval(calendar.Duration{Months: 1}), day)), "2024-02-29 00:00:00|error|0001-02-01 00:00:00|NULL"},
		{must(Arithmetic(utc, "-", day, Integer(column.Int, 1))), "2024-01-30|9999-12-30|error|NULL"},
		{must(Compare(utc, "<", day, Text("2024-01-31 00:00:01"))), "true|false|true|NULL"},
		{must(In(utc, y, []Expr{Integer(column.Int, 2), Null(column.Null)})), "NULL|NULL|true|NULL"},
		{must(Compare(utc, "IS DISTINCT FROM", y, Null(column.Null))), "true|true|true|false"},
	} {
		if got := strings.Join(tb.eval(t, c.e), "|"); got != c.want {
			t.Errorf("%s = %s, want %s", c.e, got, c.want)
		}
	}
}
