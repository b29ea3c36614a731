//go:build unix

package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPipeNamedByPathKeepsItsSample(t *testing.T) {
	cmd := command(t, nil, "-c", "CREATE STREAM f WITH (connector = 'file', path = '/dev/stdin', format = 'json'); SELECT SUM(a) AS n FROM f")
	cmd.Stdin = strings.NewReader("{\"a\":1}\n{\"a\":2}\n")
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "n\n3\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAQueryCannotReadAPipeTwice(t *testing.T) {
	for _, from := range []string{
		"SELECT * FROM stdin x JOIN stdin y USING (a)",
		"CREATE STREAM f (a INT) WITH (connector = 'file', path = '/dev/stdin', format = 'json'); SELECT * FROM f x JOIN f y USING (a)",
	} {
		cmd := command(t, nil, "-c", from)
		cmd.Stdin = strings.NewReader("{\"a\":1}\n")
		if out, err := cmd.CombinedOutput(); status(t, err) != 1 || !strings.Contains(string(out), "only once") {
			t.Errorf("%s: got %q, %v", from, out, err)
		}
	}
}

func TestALimitInASubqueryDoesNotWaitForTheEndOfAPipe(t *testing.T) {
	cmd := command(t, nil, "-c", "CREATE STREAM i (a INT) WITH (connector = 'stdin', format = 'json'); SELECT * FROM (SELECT a FROM i LIMIT 1) UNION ALL SELECT 5")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(stdin, "{\"a\":1}\n"); err != nil {
		t.Fatal(err)
	}
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "a\n1\n5\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestCopyToStandardOutputKeepsTheFileBehindIt(t *testing.T) {
	cmd := command(t, files{"log": "old\n"}, "-c", "COPY (SELECT 1 AS a) TO '/dev/stdout' WITH (format = 'csv'); SELECT 2 AS b")
	path := filepath.Join(cmd.Dir, "log")
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout = log
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != "old\na\n1\nb\n2\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatIsPipedByMistakeOrAsALog(t *testing.T) {
	const hit = "10.0.0.1 - - [31/Jan/2026:10:00:00 +0100] \"GET / HTTP/1.1\" 200 12\n"
	check(t, []call{
		{name: "a log keeps its first line", args: []string{"-c", "SELECT COUNT(line) AS n FROM stdin"}, stdin: hit + hit, stdout: "n\n2\n"},
		{name: "data with no query", stdin: "{\"a\": 1}\n", status: 1, stderr: []string{"FROM stdin"}},
	})
}
