package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestFormats(t *testing.T) {
	const query = "SELECT 1.50 AS n, '' AS s, NULL AS x"
	check(t, []call{
		{name: "csv by default", args: []string{"-c", query}, stdout: "n,s,x\n1.50,\"\",\n"},
		{name: "tsv", args: []string{"--format", "tsv", "-c", query}, stdout: "n\ts\tx\n1.50\t\"\"\t\n"},
		{
			name: "spreadsheet", args: []string{"--format=spreadsheet", "-c", `SELECT '=1+1' AS "@a", ' -x' AS b, -1 AS c, 'a;=b' AS d`},
			stdout: "\uFEFF\"'@a\",b,c,d\n\"'=1+1\",\"' -x\",-1,\"a;=b\"\n",
		},
		{name: "raw", args: []string{"--format=raw", "-c", `SELECT 'a,"b"', NULL, 1`}, stdout: "a,\"b\"\t\t1\n"},
		{name: "jsonl", args: []string{"--format=jsonl", "-c", query}, stdout: `{"n":1.50,"s":"","x":null}` + "\n"},
		{name: "table", args: []string{"--format=table", "-c", query}, stdout: "...┘\n(1 row)\n"},
	})
}

func TestScripts(t *testing.T) {
	check(t, []call{
		{name: "on standard input", stdin: "SELECT 1 AS a;\nSELECT 2 AS b", stdout: "a\n1\nb\n2\n"},
		{name: "empty"},
		{name: "no rows, no output", args: []string{"-c", "CREATE STREAM s (a INT); INSERT INTO s VALUES (1)"}},
		{
			name: "data on standard input", args: []string{"-c", "SELECT SUM(a) AS total FROM stdin"},
			stdin: "{\"a\":1}\n{\"a\":2}\n", stdout: "total\n3\n",
		},
		{name: "standard input is not both", stdin: "SELECT * FROM stdin", status: 1, stderr: []string{"error: "}},
		{
			name: "paths start at the script", args: []string{"sub/q.sql", "-c", "SELECT a FROM 'd.csv'"},
			files:  files{"sub/q.sql": "SELECT a FROM 'd.csv';", "sub/d.csv": "a\n1\n", "d.csv": "a\n2\n"},
			stdout: "a\n1\na\n2\n",
		},
		{
			name: "one session", args: []string{"a.sql", "b.sql"},
			files: files{"a.sql": "CREATE VIEW v AS SELECT 1 AS a;", "b.sql": "SELECT a FROM v;"}, stdout: "a\n1\n",
		},
		{
			name: "the first error stops it", args: []string{"q.sql"},
			files:  files{"q.sql": "SELECT 1 AS a;\nSELEC 2;\nSELECT 3;"},
			status: 1, stdout: "a\n1\n", stderr: []string{"q.sql, line 2"},
		},
		{
			name:   "settings",
			args:   []string{"--parallelism", "3", "--set", "time_zone=Asia/Tokyo", "-c", "SELECT CAST('2026-01-01T00:00:00Z' AS TIMESTAMP) AS t"},
			stdout: "t\n2026-01-01 09:00:00\n",
		},
		{
			name: "a warning", args: []string{"--set", "on_error=skip", "-c", declareStream + "SELECT amount FROM s"},
			files: files{"d.jsonl": "{\"amount\":1}\n{oops\n"}, stdout: "amount\n1\n", stderr: []string{"warning: "},
		},
	})
}

const declareStream = "CREATE STREAM s (amount INT) WITH (connector = 'file', path = 'd.jsonl');"

func TestBadInput(t *testing.T) {
	const depth = 100_000
	sum := []string{"-c", declareStream + "SELECT SUM(amount) FROM s"}
	check(t, []call{
		{
			name: "malformed line", args: sum, files: files{"d.jsonl": "{\"amount\":1}\n{oops\n"},
			status: 1, stderr: []string{"d.jsonl", "line 2"},
		},
		{
			name: "wrong type in the data", args: sum, files: files{"d.jsonl": "{\"amount\":1}\n{\"amount\":\"many\"}\n"},
			status: 1, stderr: []string{"d.jsonl", "line 2", "amount", "many"},
		},
		{name: "wrong type in the query", args: []string{"-c", "SELECT TRUE * DATE '2026-01-01'"}, status: 1, stderr: []string{"BOOLEAN"}},
		{name: "missing data file", args: []string{"-c", "SELECT * FROM 'gone.csv'"}, status: 1, stderr: []string{"gone.csv"}},
		{name: "missing script", args: []string{"gone.sql"}, status: 1, stderr: []string{"gone.sql"}},
		{name: "SQL without -c", args: []string{"SELECT 1"}, status: 1, stderr: []string{"-c"}},
		{
			name: "deep parentheses", stdin: "SELECT " + strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth),
			status: 1, stderr: []string{"nested"},
		},
		{name: "long chain", stdin: "SELECT 1" + strings.Repeat(" + 1", depth), status: 1, stderr: []string{"nested"}},
	})
}

func TestWrongUsage(t *testing.T) {
	var calls []call
	for line, message := range map[string]string{
		"--frobnicate":       "unknown flag",
		"-c":                 "needs an argument",
		"--format xml":       "unknown output format",
		"--parallelism 0":    "parallelism",
		"--set time_zone":    "name=value",
		"--set colour=red":   "colour",
		"orders.csv":         `-c "SELECT * FROM 'orders.csv'"`,
		"test":               "needs a file",
		"test --set a=b .":   "error: ",
		"flink submit a.sql": "--gateway is missing",
	} {
		calls = append(calls, call{name: line, args: strings.Fields(line), status: 2, stderr: []string{message}})
	}
	check(t, calls)
}

func TestTestCommand(t *testing.T) {
	suite := files{"t/good.sql": "SELECT 1;\n-- expect:\n-- 1\n", "t/deep/bad.sql": "SELECT 1;\n", "data/d.csv": ""}
	check(t, []call{
		{name: "passes", args: []string{"test", "--parallelism=2", "t/good.sql"}, files: suite, stdout: "ok   t/good.sql\n1 passed, 0 failed\n"},
		{name: "fails", args: []string{"test", "."}, files: suite, status: 1, stdout: "...1 passed, 1 failed\n"},
		{name: "updates", args: []string{"test", "--update", "t"}, files: suite, stdout: "...2 passed, 0 failed\n"},
		{name: "no files", args: []string{"test", "data"}, files: suite, status: 1, stderr: []string{"no .sql files"}},
	})
}

func TestVersionAndProfile(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "cpu.prof")
	cmd := command(t, nil, "--version")
	cmd.Env = append(os.Environ(), "STSQL_CPU_PROFILE="+profile)
	if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), "stsql ") {
		t.Errorf("printed %q, error %v", out, err)
	}
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("no profile was written: %v", err)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	r.Close()
	defer w.Close()
	var stderr strings.Builder
	cmd := command(t, nil, "-c", "SELECT 1; never reached")
	cmd.Stdout, cmd.Stderr = w, &stderr
	if got := status(t, cmd.Run()); got != 0 || stderr.Len() > 0 {
		t.Errorf("status %d, stderr %q", got, &stderr)
	}
}

func TestInterruptStopsAQueryThatWaits(t *testing.T) {
	cmd := command(t, nil, "-c", "SELECT 1; SELECT COUNT(*) FROM stdin")
	_, inErr := cmd.StdinPipe() // stays open, so the second query never ends
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	// The first result shows that the process listens for the signal.
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if got := status(t, cmd.Wait()); got != 130 {
		t.Errorf("status %d, want 130", got)
	}
}
