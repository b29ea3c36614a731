package output

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
)

func TestRowsContinueAGridUntilOneIsWider(t *testing.T) {
	fields := []column.Field{{Name: "name", Type: column.Varchar}}
	var out strings.Builder
	writer := NewTable(&out, fields, time.UTC, func() int { return 16 })
	for _, text := range []string{"a", "bb", "a wider value than fits", "c"} {
		b := column.NewBatch(column.Types(fields))
		b.Columns[0].AppendText([]byte(text))
		b.Rows = 1
		if err := errors.Join(writer.Write(b), writer.Flush()); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), "│ "+text[:1]) {
			t.Errorf("%q was held back", text)
		}
	}
	const want = `┌──────┐
│ name │
├──────┤
│ a    │
│ bb   │
└──────┘
┌──────────────┐
│ name         │
├──────────────┤
│ a wider      │
│ value than   │
│ fits         │
│ c            │
└──────────────┘
(4 rows)
`
	if err := writer.Close(); err != nil || out.String() != want {
		t.Errorf("got\n%s%v", &out, err)
	}
}

func TestGridsFitAndLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"x", "x", "xxxxxxx", " ", "上", "，", "e\u0301"}
	for range 300 {
		fields := make([]column.Field, 1+random.IntN(6))
		for i := range fields {
			fields[i] = column.Field{Name: strings.Repeat("n", random.IntN(20)), Type: column.Varchar}
		}
		rows, all := make([][]string, random.IntN(4)), ""
		for i := range rows {
			rows[i] = make([]string, len(fields))
			for j := range fields {
				for range random.IntN(20) {
					rows[i][j] += pieces[random.IntN(len(pieces))]
				}
				all += rows[i][j]
			}
		}
		width := 12 + random.IntN(100)
		drawing, err := NewGrid(fields).Draw(rows, width)
		if err != nil || len(drawing.Foot) != 1 && len(rows) > 0 {
			t.Fatalf("foot %q, error %v", drawing.Foot, err)
		}
		lines := drawing.Lines()
		drawn := strings.Join(lines, "\n")
		for _, line := range lines {
			if Width(line) > width || drawing.Head != nil && Width(line) != Width(lines[0]) {
				t.Fatalf("at width %d:\n%s", width, drawn)
			}
		}
		for _, letter := range []string{"x", "上", "，", "e\u0301"} {
			if strings.Count(drawn, letter) != strings.Count(all, letter) {
				t.Fatalf("%q became\n%s", rows, drawn)
			}
		}
	}
}

func TestNumbersStayWholeOnANarrowScreen(t *testing.T) {
	fields := []column.Field{{Name: "at", Type: column.Timestamp}, {Name: "n", Type: column.BigInt}}
	for width, want := range map[int]string{
		40: "│ 2026-01-01 10:00:00 │ 1234567890 │",
		33: "\n2026-01-01 10:00:00 │ 1234567890\n",
		27: "│ 2026-01-01 │ 1234567890 │\n│ 10:00:00   │            │",
		26: "at │ 2026-01-01 10:00:00\nn  │ 1234567890",
	} {
		drawing, err := NewGrid(fields).Draw([][]string{{"2026-01-01 10:00:00", "1234567890"}}, width)
		if got := strings.Join(drawing.Lines(), "\n"); err != nil || !strings.Contains(got, want) {
			t.Errorf("at width %d:\n%s\n%v", width, got, err)
		}
	}
}
