//go:build unix

package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const pipeline = "CREATE STREAM s (k VARCHAR, n INT); CREATE MATERIALIZED VIEW total AS SELECT k, SUM(n) AS n FROM s GROUP BY k;"

// served is stsql serve, whose folder has pipeline.sql and password.
type served struct {
	*exec.Cmd
	t       *testing.T
	log     *bufio.Scanner
	address string
}

func (d dataFolder) serve(t *testing.T, flags ...string) *served {
	t.Helper()
	args := append([]string{"serve", "--data", string(d), "pipeline.sql"}, flags...)
	s := &served{Cmd: command(t, files{"pipeline.sql": pipeline, "password": "sesame\r\n"}, args...), t: t}
	stderr, err := s.StderrPipe()
	if err := errors.Join(err, s.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() }) // the test's context has ended it
	s.log = bufio.NewScanner(stderr)
	s.address, _ = s.logs("serving")["listen"].(string)
	return s
}

// logs waits for an entry of the log.
func (s *served) logs(message string) (entry map[string]any) {
	s.t.Helper()
	for entry["msg"] != message {
		if entry = nil; !s.log.Scan() || json.Unmarshal(s.log.Bytes(), &entry) != nil {
			s.t.Fatalf("the log has %q in place of %q", s.log.Text(), message)
		}
	}
	return entry
}

func TestServeAndAttach(t *testing.T) {
	// The path is too long for the address of a socket.
	d := newDataFolder(t)
	if runtime.GOOS == "linux" {
		d += dataFolder("/" + strings.Repeat("long", 30))
	}
	server := d.serve(t)
	for _, c := range []call{
		{args: d.args("INSERT INTO s SELECT * FROM stdin"), stdin: "k,n\n" + strings.Repeat("a,1\n", 200_000)},
		{args: d.args("SOURCE 'in/load.sql'; COPY total TO 'out.csv'; SELECT * FROM 'out.csv'"), stdout: "k,n\na,200000\nb,2\n",
			files: files{"in/load.sql": "INSERT INTO s SELECT * FROM 'rows.csv'", "in/rows.csv": "k,n\nb,2\n"}},
		{args: append(d.args("SELECT TIMESTAMP '2026-01-01 00:00:00Z' AS t, NULL AS n, [1] AS a"), "--set", "time_zone=+02:00", "--format", "jsonl"),
			stdout: `{"t":"2026-01-01 02:00:00","n":null,"a":[1]}` + "\n"},
		{args: []string{"--data", string(d), "a.sql"}, files: files{"a.sql": "SET on_error = 'skip';\nSELECT kk FROM s"}, status: 1,
			stderr: []string{"a.sql, line 2, column 8", "did you mean k?"}},
		{args: d.args("CREATE JOB j AS INSERT INTO s SELECT * FROM stdin"), stdin: "k,n\na,1\n", status: 1, stderr: []string{"would outlast it"}},
		{args: []string{"serve", "--data", string(d)}, status: 1, stderr: []string{fmt.Sprint("in use by process ", server.Process.Pid)}},
	} {
		c.check(t)
	}

	if err := errors.Join(os.WriteFile(filepath.Join(server.Dir, "pipeline.sql"), []byte(pipeline+"CREATE VIEW v AS SELECT 1 AS one"), 0o644),
		server.Process.Signal(syscall.SIGHUP)); err != nil {
		t.Fatal(err)
	}
	server.logs("files applied")
	d.expect(t, "SELECT * FROM v", "one\n1\n")

	reader := d.start(t, "SELECT * FROM total EMIT CHANGES", "+,b,2")
	if got := signal(t, server.Cmd, syscall.SIGTERM); got != 0 || status(t, reader.Wait()) != 1 {
		t.Errorf("the server's status is %d, and its client's %v", got, reader.ProcessState)
	}
	d.expect(t, "SELECT SUM(n) AS n FROM total", "n\n200002\n")
}

func TestAKilledServerLeavesNothingInTheWay(t *testing.T) {
	d := newDataFolder(t)
	signal(t, d.serve(t).Cmd, syscall.SIGKILL)
	d.expect(t, "INSERT INTO s VALUES ('a', 1)", "")
	call{args: []string{"stop", "--data", string(d)}, status: 1, stderr: []string{"no server is running"}}.check(t)
	d.serve(t)
	d.expect(t, "SELECT * FROM total", "k,n\na,1\n")
}

func TestConnect(t *testing.T) {
	d := newDataFolder(t)
	server := d.serve(t, "--listen", "0", "--password-file", "password")
	connect := func(url, sql string) []string { return []string{"--connect", url, "--password-file", "p", "-c", sql} }
	right := files{"p": "sesame", "own.sql": "SELECT n FROM total", "own.csv": "n\n1\n"}
	for _, c := range []call{
		{args: connect(server.address, "INSERT INTO s SELECT * FROM stdin; SOURCE 'own.sql'"), files: right, stdin: "k,n\na,5\n", stdout: "n\n5\n"},
		{args: []string{"--connect", "postgres://stsql:sesame@" + server.address, "-c", "SELECT 1 AS n"}, stdout: "n\n1\n"},
		{args: connect(server.address, "SELECT * FROM 'own.csv'"), files: right, status: 1, stderr: []string{"--allow-path"}},
		{args: connect(server.address, "SELECT 1"), files: files{"p": "wrong"}, status: 1, stderr: []string{"wrong user or password"}},
		{args: connect("http://"+server.address, "SELECT 1"), files: right, status: 1, stderr: []string{"not the URL"}},
		{args: append(connect(server.address, "SELECT 1"), "--data", "d"), status: 2, stderr: []string{"contradict"}},
		{args: []string{"serve"}, status: 2, stderr: []string{"needs --data"}},
		{args: []string{"serve", "--data", "d", "--client-memory", "off"}, status: 2, stderr: []string{"cannot be off"}},
	} {
		c.check(t)
	}
}

func TestAnAttachedShellIsLive(t *testing.T) {
	d := newDataFolder(t)
	d.serve(t)
	term := onTerminal(t, command(t, nil, "--data", string(d)), 80, 24)
	term.see("Attached to a server…stsql>$")
	term.enter(`\d`, "total…(2 rows)")
	term.enter("INSERT INTO s VALUES ('north', 1);", "ok")
	term.press("SELECT * FROM tot\t")
	term.see("FROM total$")
	term.press(" EMIT CHANGES;\r")
	term.see("FROM total…north…1")
	d.expect(t, "INSERT INTO s VALUES ('north', 41)", "")
	term.see("north…42…read")
	term.press(ctrlC)
	term.see("42…stopped\nstsql>$")
	term.press("\\watch\r")
	term.see("total…running…Ctrl-C stops")
	term.press(ctrlC)
	term.atPrompt()
	term.enter(`\detach`, `\q leaves them running`)
	term.press(ctrlD)
	term.exits(0)
	d.expect(t, "SELECT state FROM sys.jobs", "state\nrunning\n")
}

func (d dataFolder) stopAtTheEnd(t *testing.T) {
	t.Cleanup(func() { _ = exec.Command(binary, "stop", "--data", string(d)).Run() }) // unless the test has
}

func TestDetachAndStop(t *testing.T) {
	d := newDataFolder(t)
	d.stopAtTheEnd(t)
	term := onTerminal(t, command(t, nil, "--data", string(d)), 200, 24)
	term.atPrompt()
	term.enter(pipeline+" INSERT INTO s VALUES ('a', 1);", "ok")
	term.press("\\detach\r")
	term.see("stsql stop --data")
	term.exits(0)

	d.expect(t, "INSERT INTO s VALUES ('a', 2); SELECT * FROM total", "k,n\na,3\n")
	call{args: []string{"stop", "--data", string(d)}}.check(t)
	if log, err := os.ReadFile(filepath.Join(string(d), "serve.log")); !strings.Contains(string(log), `"msg":"stopping"`) {
		t.Errorf("%s %v", log, err)
	}
	again := onTerminal(t, command(t, nil, "--data", string(d)), 200, 24)
	again.see("This folder has 1 job: total…stsql>$")
	again.press(ctrlD)
	again.exits(0)

	detach := []string{"serve", "--detach", "--data", string(d), "p.sql"}
	call{args: detach, files: files{"p.sql": "CREATE VIEW v AS SELECT * FROM none"}, status: 1, stderr: []string{"unknown stream", "p.sql, line 1"}}.check(t)
	call{args: detach, files: files{"p.sql": "CREATE VIEW v AS SELECT n FROM total"}, stderr: []string{"To attach"}}.check(t)
	d.expect(t, "SELECT * FROM v", "n\n3\n")
}

func TestDetachNeedsAFolder(t *testing.T) {
	shell(t, nil).enter(`\detach`, "create them there")
}
