package parser

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A golden file holds cases with a blank line between them: a statement, "----" and the result.
const resultMark = "\n----\n"

func goldenCases(t testing.TB, path string) []string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(content)), "\n\n")
}

func goldenFiles(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	return paths
}

func runGolden(t *testing.T, pattern string, result func(t *testing.T, sql string) string) {
	for _, path := range goldenFiles(t, pattern) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			cases := goldenCases(t, path)
			for i, text := range cases {
				sql, want, _ := strings.Cut(text, resultMark)
				got := result(t, sql)
				if got != want && !*update {
					t.Errorf("%s\ngot:\n%s\nwant:\n%s", sql, got, want)
				}
				cases[i] = sql + resultMark + got
			}
			if *update {
				if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func parseFirst(sql string) (ast.Statement, error) {
	return Parse(Split(&diag.Source{Text: sql})[0])
}

func TestTrees(t *testing.T) {
	runGolden(t, "trees/*.txt", func(t *testing.T, sql string) string {
		statement, err := parseFirst(sql)
		if err != nil {
			t.Errorf("%s\n%v", sql, err)
			return "error"
		}
		return printer{}.print(statement)
	})
}

func TestPositions(t *testing.T) {
	runGolden(t, "positions.txt", func(t *testing.T, sql string) string {
		statement, err := parseFirst(sql)
		if err != nil {
			t.Fatalf("%s\n%v", sql, err)
		}
		return printer{positions: true}.print(statement)
	})
}

func TestErrors(t *testing.T) {
	runGolden(t, "errors/*.txt", func(t *testing.T, sql string) string {
		_, err := parseFirst(sql)
		e, ok := errors.AsType[*diag.Error](err)
		if !ok || e.Pos.Source == nil {
			t.Errorf("%s\nwant an error with a place, got %v", sql, err)
			return "no error"
		}
		line, column := e.Pos.LineColumn()
		return fmt.Sprintf("%d:%d: %s", line, column, e.Summary())
	})
}
