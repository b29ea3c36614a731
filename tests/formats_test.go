package tests

import (
	"os"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

// The script writes files, so each run has a folder of its own.
func TestFilesWithSchemas(t *testing.T) {
	const path = "formats/files.sql"
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"parquet", "avro"} {
		t.Run(format, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.Mkdir(dir+"/days", 0o755); err != nil {
				t.Fatal(err)
			}
			source := &diag.Source{Name: path, Text: strings.ReplaceAll(string(script), "parquet", format)}
			result, err := sqltest.Run(t.Context(), source, dir, sqltest.Options{})
			report(t, result, err)
		})
	}
}
