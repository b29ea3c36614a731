package convert

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// null stands for a missing value among texts.
const null = "<null>"

func spansOf(texts []string) (data []byte, spans []Span) {
	for _, text := range texts {
		span := Span{Start: int32(len(data)), End: int32(len(data) + len(text))}
		if text == null {
			span = Missing
		}
		data, spans = append(data, text...), append(spans, span)
	}
	return data, spans
}

// printed shows each row, or "error: " and its fault.
func printed(v *column.Vector, faults []column.Fault) []string {
	rows := make([]string, v.Len())
	for row := range rows {
		rows[row] = String(v, row, time.UTC)
	}
	for _, fault := range faults {
		if v.IsNull(fault.Row) {
			rows[fault.Row] = "error: " + diag.Printable(diag.From(fault.Err).Message)
		}
	}
	return rows
}

func read(t column.Type, texts ...string) []string {
	data, spans := spansOf(texts)
	v := column.NewVector(t)
	return printed(v, NewParser(time.UTC).Column(v, data, spans, nil))
}

func numberTexts() []string {
	random := rand.New(rand.NewPCG(1, 1))
	texts := []string{
		null, "", "-", ".", "-.", "5.", ".5", "-.5", "-0", "+1", " 1 ", "1.2.3", "1e3", "1-", "2147483647", "2147483648", "-2147483648",
		"-2147483649", "9223372036854775807", "9223372036854775808", "-9223372036854775808", "9007199254740993", "2026-01-01T10:00:00Z",
	}
	for range 4000 {
		alphabet := []string{"0123456789", "9", "09", "05"}[random.IntN(4)]
		text := make([]byte, 1+random.IntN(21))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		if random.IntN(2) == 0 {
			text = slices.Insert(text, random.IntN(len(text)), '.')
		}
		texts = append(texts, strings.Repeat("-", random.IntN(2))+string(text))
	}
	return texts
}

var exactTypes = []column.Type{
	column.Int, column.BigInt, column.Decimal(1, 0), column.Decimal(3, 3), column.Decimal(10, 2),
	column.Decimal(18, 0), column.Decimal(18, 9), column.Decimal(18, 18), column.Decimal(22, 4),
}

func TestFastLoopsAgreeWithTheGeneralPath(t *testing.T) {
	texts := numberTexts()
	data, spans := spansOf(texts)
	for _, typ := range append([]column.Type{column.Double, column.Timestamp}, exactTypes...) {
		v, p := column.NewVector(typ), NewParser(time.UTC)
		v.Resize(len(spans))
		var faults []column.Fault
		for row, span := range spans {
			faults = p.parseValue(v, row, data, span, faults)
		}
		want := printed(v, faults)
		for row, got := range read(typ, texts...) {
			if got != want[row] {
				t.Fatalf("%q as %s: fast %s, general %s", texts[row], typ, got, want[row])
			}
		}
	}
}

// reference reads an exact number with math/big and strconv.
func reference(text string, t column.Type) (string, bool) {
	value, ok := new(big.Rat).SetString(strings.TrimSpace(text))
	if !ok {
		return "", false
	}
	if t.IsInteger() {
		_, err := strconv.ParseInt(value.RatString(), 10, map[column.Type]int{column.Int: 32, column.BigInt: 64}[t])
		return value.RatString(), err == nil
	}
	value.SetString(value.FloatString(t.Scale)) // rounds, and drops the sign of a zero
	whole, _, _ := strings.Cut(strings.TrimLeft(value.FloatString(t.Scale), "-0"), ".")
	return value.FloatString(t.Scale), len(whole) <= t.Precision-t.Scale
}

func TestExactNumbersAgreeWithBig(t *testing.T) {
	texts := numberTexts()[1:]
	for _, typ := range exactTypes {
		for row, got := range read(typ, texts...) {
			if want, ok := reference(texts[row], typ); ok && got != want || !ok && !strings.HasPrefix(got, "error: ") {
				t.Fatalf("%q as %s = %s, want %s, %v", texts[row], typ, got, want, ok)
			}
		}
	}
}

func TestDoublesAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	texts := numberTexts()[1:]
	for range 2000 {
		texts = append(texts, fmt.Sprint(math.Float64frombits(random.Uint64())))
	}
	for row, text := range read(column.Double, texts...) {
		want, wantErr := strconv.ParseFloat(strings.TrimSpace(texts[row]), 64)
		got, err := strconv.ParseFloat(text, 64)
		if (err == nil) != (wantErr == nil) || got != want && !math.IsNaN(want) {
			t.Fatalf("%q = %s, want %v", texts[row], text, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		typ        column.Type
		text, want string
	}{
		{column.Boolean, " Yes", "true"},
		{column.Boolean, "0", "false"},
		{column.Boolean, "2", "error: cannot read '2' as BOOLEAN"},
		{column.Int, "1.5", "error: cannot read '1.5' as INT: it is not a whole number"},
		{column.Int, "3e9", "error: cannot read '3e9' as INT: it is out of range"},
		{column.Double, "-inf", "-Infinity"},
		{column.Double, "1e21", "1e+21"},
		{column.Double, "1e999", "error: cannot read '1e999' as DOUBLE: it is out of range"},
		{column.Double, "0x10", "error: cannot read '0x10' as DOUBLE"},
		{column.Bytes, `\x00FF`, `\x00ff`},
		{column.Bytes, "ab", `\x6162`},
		{column.Bytes, `\x00f`, `error: cannot read '\x00f' as BYTES`},
		{column.Date, "2026-01-01T23:00:00-02:00", "2026-01-02"},
		{column.Timestamp, "1767225600", "2026-01-01 00:00:00"},
		{column.Timestamp, "1767225600123", "2026-01-01 00:00:00.123"},
		{column.Timestamp, "1767225600123456", "2026-01-01 00:00:00.123456"},
		{column.Timestamp, "1767225600999999999", "2026-01-01 00:00:00.999999"},
		{column.Timestamp, "1767225600.9999999", "2026-01-01 00:00:00.999999"},
		{column.Timestamp, "-0.0000001", "1969-12-31 23:59:59.999999"},
		{column.Timestamp, "1e30", "error: cannot read '1e30' as TIMESTAMP: it is out of range"},
		{column.Varchar, "", ""},
		{column.Varchar, " é ", " é "},
	} {
		if got, want := read(c.typ, null, c.text, null), []string{"NULL", c.want, "NULL"}; !slices.Equal(got, want) {
			t.Errorf("%q as %s = %q, want %q", c.text, c.typ, got, want)
		}
	}
}

func TestHalvesOfACharacterAreInvalidThoughTheyAdjoin(t *testing.T) {
	got := read(column.Varchar, "a\xc3", "", "\xa9", "é")
	if want := []string{`error: 'a\xc3' is not valid UTF-8`, "", `error: '\xa9' is not valid UTF-8`, "é"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func checkShortNumber(t *testing.T, before, text string) {
	data := []byte(before + text)
	if digits, places, ok := shortNumber(data, Span{Start: int32(len(before)), End: int32(len(data))}); ok {
		if wantDigits, wantPlaces, isPlain := plainNumber([]byte(text)); !isPlain || digits != wantDigits || places != wantPlaces {
			t.Fatalf("%q after %q is %d with %d places; want %d with %d, %v", text, before, digits, places, wantDigits, wantPlaces, isPlain)
		}
	}
}

func TestShortNumbersAreReadLikeOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		text := []byte(strconv.FormatInt(r.Int64()>>r.IntN(63), 10))
		for range r.IntN(3) {
			text[r.IntN(len(text))] = "..-0/:\x1e\xba\xff"[r.IntN(9)]
		}
		checkShortNumber(t, "99.\xff-999", string(text))
	}
	if digits, places, ok := shortNumber([]byte("12345678-123456789.25"), Span{Start: 8, End: 21}); !ok || digits != -12345678925 || places != 2 {
		t.Errorf("got %d with %d places, %v", digits, places, ok)
	}
}

func FuzzShortNumber(f *testing.F) {
	f.Add("12345678", "-1234567.125")
	f.Fuzz(checkShortNumber)
}

func BenchmarkNumbers(b *testing.B) {
	var data []byte
	var spans []Span
	r := rand.New(rand.NewPCG(1, 2))
	for range 4096 {
		data = append(data, `,"amount":`...)
		start := len(data)
		data = strconv.AppendFloat(data, math.Pow(10, 8*r.Float64()), 'f', 2, 64)
		spans = append(spans, Span{Start: int32(start), End: int32(len(data))})
	}
	b.Run("words", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			shortNumber(data, spans[i%4096])
		}
	})
	b.Run("bytes", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			plainNumber(data[spans[i%4096].Start:spans[i%4096].End])
		}
	})
}
