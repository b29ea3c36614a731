package tests

import (
	"os"
	"path/filepath"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

// runWriting runs a test that writes files, which go into dir.
func runWriting(t *testing.T, name, dir string, options sqltest.Options) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	options.Chaos = true
	result, err := sqltest.Run(t.Context(), &diag.Source{Name: name, Text: string(text)}, dir, options)
	report(t, result, err)
}

func TestFileTables(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "prices"), 0o755); err != nil {
		t.Fatal(err)
	}
	runWriting(t, "file_tables.sql", dir, sqltest.Options{})
}
