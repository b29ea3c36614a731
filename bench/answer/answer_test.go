package answer

import (
	"strings"
	"testing"
)

func read(t *testing.T, text string, header bool) *Answer {
	t.Helper()
	a := new(Answer)
	if err := a.ReadCSV(strings.NewReader(text), Rows, header); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestWhichAnswersAgree(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		agree      bool
	}{
		{"no rows", "", "", true},
		{"row order", "a,1\nb,2\n", "b,2\na,1\n", true},
		{"quoting", "\"São Paulo\",1\n", "São Paulo,1\n", true},
		{"scale", "10.50,7.00", "10.5,7", true},
		{"exponent", "9.1E+2", "910.00", true},
		{"empty fraction of a second", "2026-01-01 00:01:00.000", "2026-01-01 00:01:00", true},
		{"a millisecond", "2026-01-01 00:01:00.001", "2026-01-01 00:01:00", false},
		{"a cent beyond float precision", "12345678901234567890.01", "12345678901234567890.02", false},
		{"trailing zeros of an integer", "100", "1", false},
		{"text that ends like a number", "shop-1.0", "shop-1", false},
		{"NULL and zero", "a,", "a,0", false},
		{"a missing row", "a\nb\n", "a\n", false},
		{"repeats", "a\na\nb\n", "a\nb\nb\n", false},
		{"field boundaries", "a b,c", "a,b c", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			diff := Diff("a", read(t, c.a, false), "b", read(t, c.b, false))
			if (diff == "") != c.agree {
				t.Errorf("%q and %q: want agreement %t, got diff %q", c.a, c.b, c.agree, diff)
			}
		})
	}
}

func TestDiffShowsBothSides(t *testing.T) {
	got := Diff("left", read(t, "n\n1\n2\n3\n4\n5\n6\n", true), "right", read(t, "6\n7\n", false))
	want := `rows: 6 from left, 2 from right
  extra in left: ["1"]
  extra in left: ["2"]
  extra in left: ["3"]
  and 2 more
  extra in right: ["7"]`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestChangesAndTalliesAreFolded(t *testing.T) {
	for form, text := range map[Form]string{Changes: "+,a\n+,c\n+,b\n-,c\n+,a\n", Tally: "a,1,x\nb,1,x\na,1,y\n"} {
		got := new(Answer)
		if err := got.ReadCSV(strings.NewReader(text), form, false); err != nil {
			t.Fatal(err)
		}
		if diff := Diff("rows", read(t, "a\na\nb\n", false), string(form), got); diff != "" || got.Len() != 3 {
			t.Errorf("%s has %d rows; %s", form, got.Len(), diff)
		}
	}
}

func TestLargeAnswersAreStillCompared(t *testing.T) {
	rows := strings.Repeat("a\n", maxEntries+1)
	a := read(t, rows+"b\n", false)
	if Diff("a", a, "b", read(t, "b\n"+rows, false)) != "" || Diff("a", a, "b", read(t, rows+"c\n", false)) == "" || a.entries != nil {
		t.Error("want agreement by the digest alone")
	}
}

func TestRaggedCSVIsAnError(t *testing.T) {
	if err := new(Answer).ReadCSV(strings.NewReader("a,1\nb\n"), Rows, false); err == nil {
		t.Error("got no error")
	}
}
