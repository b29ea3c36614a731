package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stsql/internal/aggregate"
	"stsql/internal/diag"
	"stsql/internal/function"
	"stsql/internal/help"
	"stsql/internal/sqltest"
)

const exampleHeading = "\nExample:\n"

func TestHelpCoversEveryFunction(t *testing.T) {
	for _, name := range slices.Concat(function.Names(), aggregate.Names()) {
		if text, err := help.Text(name); err != nil || !strings.Contains(text, exampleHeading) {
			t.Errorf("HELP %s has no example: %v", name, err)
		}
	}
}

func TestHelpExamples(t *testing.T) {
	// Two are lists, and a test has no standard input.
	withoutExample := []string{"functions", "aggregates", "stdin"}
	seen := map[string]bool{}
	for _, topic := range help.Topics() {
		text, err := help.Text(topic)
		if err != nil {
			t.Fatal(err)
		}
		if seen[text] || slices.Contains(withoutExample, topic) {
			continue
		}
		seen[text] = true
		t.Run(topic, func(t *testing.T) {
			_, example, _ := strings.Cut(text, exampleHeading)
			if !strings.Contains(example, "-- expect") {
				t.Fatal("there is no example with a result")
			}
			dir := t.TempDir()
			// The file that the example of SOURCE speaks of.
			if err := os.WriteFile(filepath.Join(dir, "limits.sql"), []byte("CREATE VIEW limits AS SELECT 100 AS most;"), 0o644); err != nil {
				t.Fatal(err)
			}
			result, err := sqltest.Run(t.Context(), &diag.Source{Name: "HELP " + topic, Text: example}, dir, sqltest.Options{})
			report(t, result, err)
		})
	}
}
