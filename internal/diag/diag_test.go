package diag

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestErrorPointsAtItsPlace(t *testing.T) {
	source := &Source{Name: "q.sql", Text: "SELECT\r\n\t'日本', amont\r\nFROM t"}
	err := At(Pos{source, strings.Index(source.Text, "amont")}, "unknown column").Suggest("amont", []string{"shop", "amount"})
	want := "unknown column\n  at q.sql, line 2, column 8\n   '日本', amont\n           ^\nhint: did you mean amount?"
	if err.Error() != want {
		t.Errorf("got\n%s\nwant\n%s", err, want)
	}
}

func TestExcerptOfALongLineIsShort(t *testing.T) {
	source := &Source{Text: strings.Repeat("é", 1000) + "X" + strings.Repeat("é", 1000)}
	lines := strings.Split(At(Pos{source, 2000}, "here").Error(), "\n")
	if shown := []rune(lines[2]); len(shown) > 140 || shown[strings.Index(lines[3], "^")] != 'X' {
		t.Errorf("got %q", lines)
	}
}

func TestLocateKeepsTheFirstPlaceAndTheOriginal(t *testing.T) {
	source, shared := &Source{Text: "abc"}, Errorf("wrong")
	located := Locate(Locate(fmt.Errorf("wrapped: %w", shared), Pos{source, 1}), Pos{source, 2})
	if From(located).Pos.Offset != 1 || shared.Pos.Source != nil || Locate(nil, Pos{}) != nil || From(errors.New("x")).Message != "x" {
		t.Errorf("got %v; the original is %v", located, shared)
	}
}

func TestRecoverNamesThePanickingLine(t *testing.T) {
	element := func(i int) (_ int, err error) {
		defer Recover(&err)
		return []int{}[i], nil
	}
	if _, err := element(1); err == nil || !strings.Contains(err.Error(), "internal error in diag_test.go:") {
		t.Errorf("got %v", err)
	}
}

func TestText(t *testing.T) {
	names := []string{"order_id", "shop", "ts"}
	for _, c := range [][2]string{
		{Printable("é\x1b[2J\n\xff\u202e\ufffd"), `é\x1b[2J\n\xff\u202e` + "\ufffd"},
		{Shorten("日本語", 3), "日本語"},
		{Shorten("日本語", 2), "日本..."},
		{Quote(strings.Repeat("😀", 81)), "'" + strings.Repeat("😀", 80) + "...'"},
		{Count(1, "row") + ", " + Count(0, "row"), "1 row, 0 rows"},
		{List(strings.Split(strings.Repeat("a", 22), "")), strings.Repeat("a, ", 19) + "a and 2 more"},
		{Nearest("ORDERID", names), "order_id"},
		{Nearest("sohp", names), "shop"},
		{Nearest("price", names), ""},
		{Nearest("x", names), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
