package chart

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/format/output"
)

type row struct {
	minute int64
	shop   string
	n      float64
}

func data(rows ...row) Data {
	fields := []column.Field{{Name: "window_start", Type: column.Timestamp}, {Name: "shop", Type: column.Varchar}, {Name: "n", Type: column.Double}}
	b := column.NewBatch(column.Types(fields))
	for _, r := range rows {
		b.Columns[0].Ints = append(b.Columns[0].Ints, r.minute*60e6)
		b.Columns[1].AppendText([]byte(r.shop))
		b.Columns[2].Floats = append(b.Columns[2].Floats, r.n)
		b.Rows++
	}
	return Data{fields, b, time.UTC}
}

func expect(t *testing.T, d Data, arguments, want string) {
	t.Helper()
	lines, err := Draw(d, strings.Fields(arguments), Canvas{Width: 36, Height: 12})
	if got := strings.Join(lines, "\n"); err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
		t.Errorf("%q gave\n%s\n%v", arguments, got, err)
	}
}

func TestOneWindowIsBars(t *testing.T) {
	expect(t, data(row{0, "上海", 20}, row{0, "a\x1b", -4}, row{0, "c", 2.5}, row{0, "d", math.NaN()}), "", `n by shop
上海   20     │████████████████████
a\x1b  -4 ████│
c     2.5     │██▌
d     NaN     │`)
}

func TestWindowsAreALineForEachLabel(t *testing.T) {
	expect(t, data(row{2, "b", 10}, row{0, "b", 10}, row{0, "a", 20}, row{1, "a", 40}, row{2, "a", 30}), "", `n by window_start, shop
40 ┤            ⢀⣀⡠⠤●⠤⠤⢄⣀⣀⣀⡀
30 ┤    ⢀⣀⡠⠤⠔⠒⠊⠉⠁          ⠈⠉⠉⠉⠑⠒⠒⠒●
20 ┤●⠒⠊⠉⠁
10 ┤▲⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤▲
 0 ┤
   └────────────────────────────────
    1970-01-01 00:00:00     00:02:00
● a   ▲ b`)
}

func TestWhatCannotBeDrawn(t *testing.T) {
	one := data(row{0, "a", math.Inf(1)})
	for arguments, want := range map[string]string{
		"shop":         "shop is VARCHAR",
		"bar shops n":  "did you mean shop?",
		"line shop n":  "a line needs a time or a number",
		"line":         "no row has both",
		"shop n n n n": "one x and one y",
	} {
		expect(t, one, arguments, want)
	}
	expect(t, data(), "", "no rows")
	one.Fields = one.Fields[:2]
	expect(t, one, "", "no numbers")
}

func TestAnyValuesFitTheCanvas(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	values := []float64{0, 1, -1, 0.1, 1e15, 1e15 + 1, -1e299, 1e299, 5e-324, 123456.789, math.MaxFloat64, math.NaN()}
	for range 1000 {
		rows := []row{{n: values[random.IntN(10)]}}
		for range random.IntN(4) * random.IntN(25) {
			rows = append(rows, row{random.Int64N(5000), strings.Repeat("店", random.IntN(30)), values[random.IntN(len(values))]})
		}
		canvas := Canvas{Width: leastWidth + random.IntN(100), Height: random.IntN(40)}
		lines, err := Draw(data(rows...), []string{[]string{"bar", "line"}[random.IntN(2)]}, canvas)
		for _, line := range lines {
			if output.Width(line) > canvas.Width {
				t.Fatalf("at width %d:\n%s", canvas.Width, strings.Join(lines, "\n"))
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
