package syntax

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/parser"
)

func TestSplit(t *testing.T) {
	for _, test := range []struct {
		input, parts string
		ready        bool
	}{
		{"-- why", "", true},
		{"SELECT 1; SELECT", "[ SELECT 1;][ SELECT]", false},
		{"SELECT ';\n\\q", "[ SELECT ';\n\\q]", false},
		{"SELECT 1; -- \\q", "[ SELECT 1;]", true},
		{"SELECT\nquit", "[ SELECT\nquit]", false},
		{" Exit;", `[\q ]`, true},
		{"help emit final", "[ help emit final]", true},
		{"SELECT 1 \\watch  2;", `[\watch2 SELECT 1]`, true},
		{"SELECT 1;\n\\chart\n\\d a\nSELECT 2;", `[ SELECT 1;][\chart ][\da ][ SELECT 2;]`, true},
	} {
		got := ""
		for _, part := range Split(test.input) {
			got += fmt.Sprintf("[%s%s %s]", part.Command, part.Argument, part.SQL())
		}
		if ready := (Language{}).Ready(test.input); got != test.parts || ready != test.ready {
			t.Errorf("%q gave %q, ready %v", test.input, got, ready)
		}
	}
}

func randomInput(random *rand.Rand, pieces ...string) (input string) {
	for range random.IntN(12) {
		input += pieces[random.IntN(len(pieces))]
	}
	return input
}

func TestTokensAgreeWithTheParserOnWhereStatementsEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		input := randomInput(random, "a", " ", ";", "'", `"`, "`", "--", "\n", "/*", "*/", "1") + "x;"
		texts, tokens := parser.Split(&diag.Source{Text: input}), scan(input)
		ends := len(texts) > 0 && texts[len(texts)-1].End == len(input) && texts[len(texts)-1].Terminated
		if tokens[len(tokens)-1].is(";") != ends {
			t.Fatalf("%q ends a statement for the parser: %v", input, ends)
		}
	}
}

type someNames struct{}

func (someNames) Objects() []engine.Object {
	return []engine.Object{
		{Name: "orders", Kind: "stream", Columns: []column.Field{{Name: "amount"}, {Name: "shop name"}}},
		{Name: "payments", Kind: "stream", Columns: []column.Field{{Name: "paid"}, {Name: "amends"}}},
		{Name: "sys.jobs", Kind: "system table", Columns: []column.Field{{Name: "backlog"}}},
	}
}
func (someNames) Settings() []string               { return []string{"time_zone"} }
func (someNames) FileColumns(path string) []string { return []string{"of_" + path} }
func (someNames) Commands() []string               { return []string{`\d`, `\watch`} }
func (someNames) Choices(string) []string          { return []string{"csv", "tsv"} }

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("data", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join("data", "it's.csv"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	// The bar is the cursor, and each outcome is the text before it.
	for input, want := range map[string][]string{
		"sel|":                                {"select "},
		"SELECT 1; SEL|":                      {"SELECT 1; SELECT "},
		"SELECT am|":                          {"SELECT amount", "SELECT amends"},
		"SELECT am| FROM payments":            {"SELECT amends"},
		"SELECT sho| FROM orders":             {`SELECT "shop name"`},
		"SELECT p.a| FROM orders, payments p": {"SELECT p.amends"},
		"SELECT orders.a| FROM orders":        {"SELECT orders.amount"},
		"SELECT of_| FROM 'f'":                {"SELECT of_f"},
		"SELECT back| FROM sys.jobs":          {"SELECT backlog"},
		"SELECT UPPE|":                        {"SELECT UPPER("},
		"SELECT * FROM O|":                    {"SELECT * FROM orders"},
		"SELECT * FROM sys.|":                 {"SELECT * FROM sys.jobs"},
		"SELECT * FROM 'd|":                   {"SELECT * FROM 'data/"},
		"SELECT * FROM 'data/|":               {"SELECT * FROM 'data/it''s.csv'"},
		"SELECT 1 EMIT |":                     {"SELECT 1 EMIT CHANGES ", "SELECT 1 EMIT FINAL "},
		"SELECT 1 -- sel|":                    nil,
		"set t|":                              {"set time_zone"},
		"help create materialized v|":         {"help create materialized view"},
		`\w|`:                                 {`\watch `},
		`\d p|`:                               {`\d payments`},
		`\i data/i|`:                          {`\i data/it's.csv`},
		`\format c|`:                          {`\format csv`},
		`\watch 2 SELECT * FROM orders WHER|`: {`\watch 2 SELECT * FROM orders WHERE `},
	} {
		before, after, _ := strings.Cut(input, "|")
		start, got := Language{someNames{}}.Complete(before+after, len(before))
		for i := range got {
			got[i] = before[:start] + got[i]
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gave %q", input, got)
		}
	}
}

func TestAnyInputCanBeCompletedAndColoured(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	language := Language{someNames{}}
	for range 2000 {
		pieces := []string{"help", " ", ".", "'", `"`, `\watch`, `\i`, "FROM", "AS", "o", ";", "上", "\n", "SET"}
		before := randomInput(random, pieces...)
		input := before + randomInput(random, pieces...)
		if start, _ := language.Complete(input, len(before)); start < 0 || start > len(before) {
			t.Fatalf("%q completes from %d", before, start)
		}
		end := 0
		for _, span := range language.Styles(input) {
			if span.Start < end || span.End > len(input) {
				t.Fatalf("%q has the span %v", input, span)
			}
			end = span.End
		}
	}
}
