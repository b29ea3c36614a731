package tests

import (
	"fmt"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/function"
	"stsql/internal/sqltest"
)

// The examples that the reference shows must give the results that it shows.
func TestFunctionExamples(t *testing.T) {
	var script strings.Builder
	for _, doc := range function.All() {
		fmt.Fprintf(&script, "SELECT '[' || COALESCE(CAST((%s) AS VARCHAR), 'NULL') || ']';\n-- expect:\n-- [%s]\n\n", doc.Example, doc.Result)
	}
	result, err := sqltest.Run(t.Context(), &diag.Source{Name: "examples", Text: script.String()}, t.TempDir(), sqltest.Options{})
	report(t, result, err)
}
