package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			markdown, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			source := &diag.Source{Name: page, Text: sqlBlocks(string(markdown))}
			result, err := sqltest.Run(t.Context(), source, t.TempDir(), sqltest.Options{AllowUnchecked: true})
			report(t, result, err)
		})
	}
}

// sqlBlocks blanks all lines but those of sql blocks, so that failures have the page's line numbers.
// The end of a block also ends its last statement.
func sqlBlocks(markdown string) string {
	var script strings.Builder
	inBlock := false
	for line := range strings.Lines(markdown) {
		switch fence := strings.TrimSpace(line); {
		case !inBlock:
			inBlock, line = fence == "```sql", "\n"
		case fence == "```":
			inBlock, line = false, ";\n"
		}
		script.WriteString(line)
	}
	return script.String()
}
