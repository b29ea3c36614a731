package sqltest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/diag"
)

func run(t *testing.T, script string, options Options) Result {
	t.Helper()
	result, err := Run(t.Context(), &diag.Source{Name: "t.sql", Text: script}, t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

const twoRows = "SELECT n FROM (VALUES (1), (2)) AS v (n)"

func TestScriptsThatPass(t *testing.T) {
	for _, script := range []string{
		"SELECT 1, 'a', NULL; -- why\n--expect:\n--   1|a  | NULL\n\n-- a remark\n",
		"SELECT 1;\r\n-- expect:\r\n-- 1\r\n",
		"SELECT 1 -- no semicolon\n-- expected to be one\n-- expect:\n-- 1",
		twoRows + ";\n-- expect:\n-- 2\n-- 1\n-- expect contains: 2\n",
		twoRows + " ORDER BY n;\n-- expect:\n-- 1\n-- 2\n",
		twoRows + " LIMIT 0;\n-- expect nothing\n-- a remark\n",
		"SELECT 'Abc'; -- expect contains: aB\n",
		"SELEC 1;\n-- expect error: select\nSELECT '';\n-- expect:\n--\n",
		"/*\nSELECT 1;\n-- expect nothing\n*/\nSELECT 'a\n-- expect b';\n-- expect:\n-- a\\n-- expect b\n",
	} {
		if failures := run(t, script, Options{}).Failures; len(failures) > 0 {
			t.Errorf("%q: %v", script, failures)
		}
	}
}

func TestScriptsThatFail(t *testing.T) {
	for script, want := range map[string]string{
		"\nSELECT 1;":                                        "t.sql:2: this query has no expectation",
		"SELECT 1;\n-- expect:\n-- 2":                        "\n    - 2\n    + 1",
		"SELECT 1;\n-- expect:\n-- 1\n-- 1":                  "expected 2 rows and got 1",
		"SELECT 1;\n-- expect nothing":                       "+ 1",
		twoRows + " ORDER BY n;\n-- expect:\n-- 2\n-- 1":     "the order differs",
		"(" + twoRows + " ORDER BY n);\n--expect:\n--2\n--1": "the order differs",
		"SELEC 1;\nSELECT 1;":                                "unexpected error",
		"SELEC zebra;\n-- expect error: zebra":               "t.sql:2: expected an error containing 'zebra'",
		"SELECT 1;\n-- expect error: x":                      "but got none",
		"SELECT 1;\n-- expect warning: x":                    "expected a warning",
		"SELECT 1;\n-- expect contains: x":                   "expected a row",
		"SELECT 1;\n-- expect:\n-- 1\n-- expect warnig: x":   "t.sql:4: unknown expectation",
		"SELECT 1;\n-- expected:\n-- 1":                      "unknown expectation",
		"SELEC 1;\n-- expect error:":                         "unknown expectation",
		"SELECT 1;\n\n-- expect:\n-- 1":                      "follows no statement",
		"-- expect nothing\nSELECT 1;":                       "follows no statement",
		"SELECT 1\n-- expect:\n-- 1\nSELECT 2;":              "inside a statement",
		"SELECT 1;\n-- expect nothing\n-- expect:\n-- 1":     "twice",
		"SELEC 1;\n-- expect nothing\n-- expect error: sel":  "both",
	} {
		failures := run(t, script, Options{}).Failures
		if len(failures) != 1 || !strings.Contains(fmt.Sprint(failures), want) {
			t.Errorf("%q gave %v, want one failure with %q", script, failures, want)
		}
	}
}

func TestUpdate(t *testing.T) {
	for _, test := range []struct{ script, want string }{
		{"SELECT 1", "SELECT 1\n-- expect:\n-- 1"},
		{"SELECT 1; -- why\r\n\r\n", "SELECT 1; -- why\r\n-- expect:\r\n-- 1\r\n\r\n"},
		{"SELECT 1; SELECT '';\n", "SELECT 1; \n-- expect:\n-- 1\nSELECT '';\n-- expect:\n--\n"},
		{"SELECT 1;\n-- a remark\n", "SELECT 1;\n-- expect:\n-- 1\n\n-- a remark\n"},
		{"SELECT 1;\n-- expect:\n-- 2\n-- 3\n-- expect contains: 1\n", "SELECT 1;\n-- expect:\n-- 1\n-- expect contains: 1\n"},
		{"SELECT 1;\n-- expect nothing\n-- why\n-- expect contains: 1\n", "SELECT 1;\n-- why\n-- expect contains: 1\n-- expect:\n-- 1\n"},
		{twoRows + " LIMIT 0;\n-- expect:\n-- 1\n", twoRows + " LIMIT 0;\n-- expect nothing\n"},
		{"SELECT 'expect nothing', 'a|\nb';", "SELECT 'expect nothing', 'a|\nb';\n-- expect:\n-- \\x65xpect nothing | a|\\nb"},
	} {
		result := run(t, test.script, Options{Update: true})
		if result.Updated != test.want || len(result.Failures) > 0 {
			t.Errorf("%q became %q, want %q; failures %v", test.script, result.Updated, test.want, result.Failures)
		}
		if again := run(t, result.Updated, Options{Update: true}); again.Updated != "" || len(again.Failures) > 0 {
			t.Errorf("%q does not pass: %v", result.Updated, again)
		}
	}
}

func TestUpdateNeverAcceptsAnError(t *testing.T) {
	result := run(t, "SELECT nothing_here;\n-- expect:\n-- 1\n", Options{Update: true})
	if result.Updated != "" || len(result.Failures) != 1 {
		t.Errorf("got %v", result)
	}
}

func TestTextKeepsIndentationAndOrder(t *testing.T) {
	var got outcome
	if err := got.Text("b\n  a\n"); err != nil {
		t.Fatal(err)
	}
	steps, _ := readSteps(&diag.Source{Text: "EXPLAIN SELECT 1;\n-- expect:\n-- a\n-- b"})
	if steps[0].checkRows(&got, false) == "" {
		t.Error("lines in the wrong order passed")
	}
	if text := steps[0].correction(&got).text; text != "-- expect:\n-- b\n--   a" {
		t.Errorf("got %q", text)
	}
}

func TestUpdateKeepsLinksAndPermissions(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link.sql")
	if err := os.WriteFile(target, []byte("SELECT 1;\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	result, err := RunFile(t.Context(), link, Options{Update: true})
	if err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(target)
	if err != nil || info.Mode().Perm() != 0o700 || info.Size() != int64(len(result.Updated)) {
		t.Errorf("the target is %v, error %v", info, err)
	}
}
