// Package tests checks the product as a whole: the SQL test files, the examples in the manual and
// the layering of packages. It is not part of the public API.
package tests

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/sqltest"
)

var update = flag.Bool("update", false, "write missing and wrong row expectations into the .sql files")

func TestSQL(t *testing.T) { runFolder(t, "sql", !testing.Short()) }

func TestExamples(t *testing.T) { runFolder(t, "../examples", true) }

func runFolder(t *testing.T, folder string, chaos bool) {
	files, err := sqltest.Find(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name := strings.TrimPrefix(filepath.ToSlash(file), folder+"/")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runFile(t, file, sqltest.Options{Update: *update, Chaos: chaos})
		})
	}
}

func runFile(t *testing.T, file string, options sqltest.Options) {
	t.Helper()
	result, err := sqltest.RunFile(t.Context(), file, options)
	report(t, result, err)
}

func report(t *testing.T, result sqltest.Result, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		t.Error(failure)
	}
}
