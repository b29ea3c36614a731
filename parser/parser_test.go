package parser

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

func TestSplit(t *testing.T) {
	for script, want := range map[string][]string{
		"":                               nil,
		" ;; -- a;\n /* b; */ ;":         nil,
		"a;b ; c -- d":                   {"a;", "b ;", "c"},
		"a ';' \";\" `;` 'it''s;' '\\';": {"a ';' \";\" `;` 'it''s;' '\\';"},
		"\ufeff#!/bin/stsql;\n-- x\na;":  {"a;"},
		"#!/bin/stsql":                   nil,
		"a; b 'open;":                    {"a;", "b 'open;"},
		"a; /* open;":                    {"a;", "/* open;"},
		"a /*+ ; */ /*/ ; */ b;":         {"a /*+ ; */ /*/ ; */ b;"},
	} {
		var got []string
		for _, text := range Split(&diag.Source{Text: script}) {
			statement := script[text.Start:text.End]
			got = append(got, statement)
			if want := strings.HasSuffix(statement, ";") && !strings.Contains(statement, "open"); text.Terminated != want {
				t.Errorf("%q: Terminated is %v", statement, text.Terminated)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestQuoteName(t *testing.T) {
	for name, want := range map[string]string{
		"order": "order", "城市": "城市", "_a1": "_a1",
		"From": `"From"`, "a b": `"a b"`, " a": `" a"`, "1a": `"1a"`, `a"b`: `"a""b"`, "a--": `"a--"`, "": `""`,
	} {
		if got := QuoteName(name); got != want {
			t.Errorf("QuoteName(%q) = %s, want %s", name, got, want)
		}
	}
}

// Every word that the parser knows must work as a name, with quotes only if QuoteName adds them.
func TestKeywordsAsNames(t *testing.T) {
	words := wordSet("key rank value partition user date time timestamp year day count status start end last interval " +
		"values table cast filter escape div mod if top recursive behind lag stream view constraint primary rows both " +
		"job materialized rejected sys final changes every lateness analyze help source clock")
	for _, set := range []map[string]bool{reserved, clauseWords, joinWords} {
		for word := range set {
			words[word] = true
		}
	}
	for _, f := range slices.Concat(unsupportedAnywhere, unsupportedOperands, unsupportedGroupings, unsupportedColumnOptions) {
		words[f.keys[0]] = true
	}
	for word := range words {
		for _, template := range []string{
			"CREATE STREAM § (§ INT, b DECIMAL(5, 2), § DECIMAL(5, 2), c AS § + 1, WATERMARK FOR § LAG 1 DAY)",
			"SELECT §, §.§, f(§), § - 1 AS § FROM § AS § WHERE § = 1 GROUP BY § ORDER BY § DESC",
			"INSERT INTO § (§) VALUES (1)",
			"DESCRIBE §", "SHOW CREATE §", "DROP STREAM §",
			"CREATE TABLE § (§ INT PRIMARY KEY)", "CREATE TABLE § (§ INT, PRIMARY KEY (§))", "DELETE FROM § WHERE § = 1",
			"CREATE JOB § AS INSERT INTO § SELECT § FROM § EMIT CHANGES", "EXPLAIN JOB §", "ADVANCE WATERMARK FOR § TO §",
		} {
			sql := strings.ReplaceAll(template, "§", QuoteName(word))
			if _, err := parseFirst(sql); err != nil {
				t.Errorf("%s\n%v", sql, err)
			}
		}
	}
}

func TestDepthLimit(t *testing.T) {
	skipIfShort(t)
	for _, shape := range []struct{ start, before, middle, after string }{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "f(", "1", ")"},
		{"SELECT ", "NOT ", "a", ""},
		{"SELECT ", "- ", "1", ""},
		{"SELECT ", "CASE WHEN a THEN ", "1", " END"},
		{"SELECT ", "", "1", "+1"},
		{"SELECT ", "", "1", "::INT"},
		{"SELECT ", "", "a", " IS NULL"},
		{"VALUES (", "", "1", "||1"},
		{"", "SELECT * FROM (", "SELECT 1", ")"},
		{"", "WITH a AS (", "SELECT 1", ") SELECT 1"},
		{"", "(", "SELECT 1", ")"},
		{"SELECT * FROM ", "(", "a", ")"},
		{"SELECT * FROM ", "", "a", ", a"},
		{"SELECT * FROM ", "", "a", " JOIN a ON b"},
	} {
		nest := func(n int) string {
			sql := shape.start + strings.Repeat(shape.before, n) + shape.middle + strings.Repeat(shape.after, n)
			return sql + strings.Repeat(")", strings.Count(shape.start, "("))
		}
		if _, err := parseFirst(nest(maxDepth - 5)); err != nil {
			t.Errorf("%s: %v", nest(2), err)
		}
		for _, n := range []int{maxDepth + 1, 100_000} {
			wantError(t, nest(n), "nested more than 1000 levels")
		}
	}
	wantError(t, "SELECT 1"+strings.Repeat(" UNION SELECT 1 UNION ALL SELECT 1", maxDepth), "nested more than")
	wantError(t, "SELECT a"+strings.Repeat(" IS NOT NULL", maxDepth/2), "nested more than")
}

func TestSizeLimits(t *testing.T) {
	skipIfShort(t)
	wantError(t, "SELECT '"+strings.Repeat("x", maxStatementBytes)+"'", "longer than 64 MiB")
	wantError(t, "SELECT a"+strings.Repeat(" OR a", maxNotes), "in one query")
}

func wantError(t *testing.T, sql, message string) {
	t.Helper()
	if _, err := parseFirst(sql); err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("%s: got %v, want %q", diag.Shorten(sql, 60), err, message)
	}
}

func longInsert(rows int) string {
	const row = "(1, 'north', -10.50, TIMESTAMP '2026-01-01 00:00:00', NULL)"
	return "INSERT INTO s VALUES " + row + strings.Repeat(", "+row, rows-1)
}

func TestLongFlatStatements(t *testing.T) {
	skipIfShort(t)
	parse := func(sql string) ast.Statement {
		t.Helper()
		statement, err := parseFirst(sql)
		if err != nil {
			t.Fatal(err)
		}
		return statement
	}
	parse("SELECT 1 WHERE a" + strings.Repeat(" AND a = 1", 10_000) + strings.Repeat(" OR a AND b", 10_000))
	parse("SELECT a IN (0" + strings.Repeat(", 1", 100_000) + ")")
	parse("SELECT " + strings.Repeat("9", 1000))
	union := parse("SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 4999)).(*ast.Query).Body.(*ast.Union)
	if len(union.Branches) != 5000 {
		t.Errorf("got %d branches", len(union.Branches))
	}
	values := parse(longInsert(100_000)).(*ast.Insert).Query.Body.(*ast.Values)
	if len(values.Rows) != 100_000 {
		t.Errorf("got %d rows", len(values.Rows))
	}
}

func BenchmarkInsert(b *testing.B) {
	text := Split(&diag.Source{Text: longInsert(100_000)})[0]
	b.SetBytes(int64(text.End))
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range goldenFiles(f, "*/*.txt") {
		for _, text := range goldenCases(f, path) {
			sql, _, _ := strings.Cut(text, resultMark)
			f.Add(sql)
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, text := range Split(&diag.Source{Text: script}) {
			checkOutcome(t, text)
		}
	})
}

// Changing whole tokens reaches corners of the grammar that changing bytes rarely does.
func TestTokenMutations(t *testing.T) {
	for _, path := range goldenFiles(t, "trees/*.txt") {
		for _, text := range goldenCases(t, path) {
			sql, _, _ := strings.Cut(text, resultMark)
			lex := lexer{text: sql}
			for token := lex.next(); token.kind != endToken; token = lex.next() {
				before, after := sql[:token.start], sql[token.end:]
				for _, mutant := range []string{before, before + after, before + "(" + after, before + sql[token.start:token.end] + " " + sql[token.start:]} {
					for _, text := range Split(&diag.Source{Text: mutant}) {
						checkOutcome(t, text)
					}
				}
			}
		}
	}
}

// checkOutcome fails if parsing panics, or if TiDB or the lowerer rejects a draft.
func checkOutcome(t *testing.T, text Text) {
	t.Helper()
	statement, err := Parse(text)
	if err == nil {
		printer{positions: true}.print(statement)
		return
	}
	e, ok := errors.AsType[*diag.Error](err)
	if !ok || e.Pos.Source == nil || e.Pos.Offset < text.Start || e.Pos.Offset > text.End || strings.Contains(e.Hint, "please report") {
		t.Errorf("%q: %v", text.Source.Text, err)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("its statements are huge")
	}
}
