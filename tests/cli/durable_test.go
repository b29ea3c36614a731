//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// dataFolder is a path for --data.
type dataFolder string

func newDataFolder(t *testing.T) dataFolder {
	t.Parallel()
	return dataFolder(filepath.Join(t.TempDir(), "data"))
}

func (d dataFolder) args(sql string) []string { return []string{"--data", string(d), "-c", sql} }

func (d dataFolder) expect(t *testing.T, sql, stdout string) {
	t.Helper()
	call{args: d.args(sql), stdout: stdout}.check(t)
}

// start runs some statements, and then a continuous query until it prints a line. It leaves that running.
func (d dataFolder) start(t *testing.T, sql, line string, flags ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, nil, append(d.args(sql), flags...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if lines.Text() == line {
			return cmd
		}
	}
	t.Fatalf("%s never printed %q: %v\n%s", sql, line, cmd.Wait(), &stderr)
	return nil
}

func signal(t *testing.T, cmd *exec.Cmd, with syscall.Signal) (exitStatus int) {
	t.Helper()
	if err := cmd.Process.Signal(with); err != nil {
		t.Fatal(err)
	}
	return status(t, cmd.Wait())
}

const numbers = "CREATE STREAM s (n INT); CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s;"

func TestAnAcknowledgedInsertSurvivesAKill(t *testing.T) {
	d := newDataFolder(t)
	d.expect(t, numbers, "")
	for _, n := range []string{"1", "20", "300"} {
		signal(t, d.start(t, "INSERT INTO s VALUES ("+n+"); SELECT n FROM s EMIT FINAL", n), syscall.SIGKILL)
	}
	d.expect(t, "SELECT COUNT(*) AS c, MAX(t.n) AS n FROM s JOIN total t ON TRUE", "c,n\n3,321\n")
}

func TestASecondProcessIsRefusedTheFolder(t *testing.T) {
	d := newDataFolder(t)
	first := d.start(t, numbers+"INSERT INTO s VALUES (1); SELECT n FROM s EMIT FINAL", "1")
	call{args: d.args("INSERT INTO s VALUES (2)"), status: 1, stderr: []string{string(d), fmt.Sprint("in use by process ", first.Process.Pid)}}.check(t)
	signal(t, first, syscall.SIGKILL)
	d.expect(t, "SELECT n FROM total", "n\n1\n")
}

// The job's first checkpoints are over, and no other is due, so that only one at the end can publish the second row.
func TestTerminationTakesACheckpoint(t *testing.T) {
	d, folder := newDataFolder(t), t.TempDir()
	in, out := filepath.Join(folder, "in.csv"), filepath.Join(folder, "out")
	appendTo(t, in, "n\n1\n")
	cmd := d.start(t, fmt.Sprintf(`CREATE STREAM s (n VARCHAR) WITH (connector = 'file', path = '%s', follow = true);
		CREATE STREAM copied (n VARCHAR) WITH (connector = 'file', path = '%s', format = 'csv');
		CREATE JOB copying WITH (checkpoint_interval = '1 hour') AS INSERT INTO copied SELECT n FROM s;
		WAIT FOR JOB copying; SELECT n FROM s WHERE n = '1' EMIT FINAL`, in, out), "1")
	// A row this long goes to a draft at once, which shows that the job has read it.
	appendTo(t, in, strings.Repeat("x", 1<<20)+"\n")
	for deadline := time.Now().Add(time.Minute); ; runtime.Gosched() {
		if drafts, _ := filepath.Glob(filepath.Join(out, ".*.draft")); len(drafts) > 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("the job has not read the row")
		}
	}
	count := call{args: []string{"-c", "SELECT COUNT(*) AS n FROM '" + out + "'"}, stdout: "n\n1\n"}
	count.check(t)
	if got := signal(t, cmd, syscall.SIGTERM); got != 128+int(syscall.SIGTERM) {
		t.Errorf("the exit status is %d", got)
	}
	count.stdout = "n\n2\n"
	count.check(t)
	d.expect(t, "WAIT FOR JOB copying; SELECT COUNT(*) AS n FROM copied", "n\n2\n")
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(text)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedFileIsRefusedByName(t *testing.T) {
	damages := map[string]func(data []byte) []byte{
		"cut short": func(data []byte) []byte { return data[:len(data)-3] },
		"emptied":   func([]byte) []byte { return nil },
		"changed": func(data []byte) []byte {
			data[len(data)-3] ^= 1
			return data
		},
	}
	d := newDataFolder(t)
	setup := d.args(`CREATE STREAM g WITH (connector = 'generator', dataset = 'orders', rows = 5000);
		CREATE STREAM s (n BIGINT); INSERT INTO s SELECT order_id FROM g;
		CREATE MATERIALIZED VIEW counts AS SELECT n, COUNT(*) AS c FROM s GROUP BY n`)
	call{args: setup, stderr: []string{"can grow without bound"}}.check(t)
	paths, _ := filepath.Glob(filepath.Join(string(d), "*.data"))
	if len(paths) < 3 {
		t.Fatalf("a stream, a view and its state are in only %q", paths)
	}
	for _, path := range append(paths, filepath.Join(string(d), "MANIFEST")) {
		for name, damage := range damages {
			copied := filepath.Join(t.TempDir(), "copy")
			data, err := os.ReadFile(path)
			if err := errors.Join(err, os.CopyFS(copied, os.DirFS(string(d)))); err != nil {
				t.Fatal(err)
			}
			damaged := filepath.Join(copied, filepath.Base(path))
			if err := os.WriteFile(damaged, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			output, err := command(t, nil, dataFolder(copied).args("WAIT FOR JOB counts; SELECT SUM(n) FROM s; SELECT SUM(c) FROM counts")...).CombinedOutput()
			if status(t, err) != 1 || !strings.Contains(string(output), damaged+" is damaged") {
				t.Errorf("with %s %s: %v\n%s", filepath.Base(path), name, err, output)
			}
		}
	}
}

func TestAFollowedFileIsResumedExactly(t *testing.T) {
	d, path := newDataFolder(t), filepath.Join(t.TempDir(), "in.csv")
	appendTo(t, path, "n\n")
	d.expect(t, fmt.Sprintf(`CREATE STREAM s (n INT) WITH (connector = 'file', path = '%s', follow = true);
		CREATE MATERIALIZED VIEW copied WITH (checkpoint_interval = '10 milliseconds') AS SELECT n FROM s`, path), "")
	for round := 1; round <= 4; round++ {
		// Each process is killed with half a line still to come, and more is written while none runs.
		appendTo(t, path, fmt.Sprintf("%d1\n%[1]d2\n%[1]d", round))
		cmd := d.start(t, "SELECT n FROM copied EMIT FINAL", fmt.Sprint(round, "2"), "--parallelism", fmt.Sprint(round))
		signal(t, cmd, syscall.SIGKILL)
		appendTo(t, path, "3\n")
	}
	d.expect(t, "WAIT FOR JOB copied; SELECT n FROM copied ORDER BY n", "n\n11\n12\n13\n21\n22\n23\n31\n32\n33\n41\n42\n43\n")
}

func TestAGeneratorIsResumedExactly(t *testing.T) {
	d := newDataFolder(t)
	create := `CREATE STREAM IF NOT EXISTS g WITH (connector = 'generator', dataset = 'orders', rows = 6000, rate = 3000, partitions = 3);
		CREATE MATERIALIZED VIEW IF NOT EXISTS copied WITH (checkpoint_interval = '10 milliseconds') AS SELECT order_id, ts FROM g;`
	for round := 1; round <= 4; round++ {
		sql := create + fmt.Sprintf("SELECT COUNT(*) > %d AS far FROM copied EMIT CHANGES", 1000*round)
		signal(t, d.start(t, sql, "+,true", "--parallelism", fmt.Sprint(round)), syscall.SIGKILL)
	}
	signal(t, d.start(t, "SELECT COUNT(*) AS n FROM copied EMIT CHANGES", "+,6000"), syscall.SIGKILL)
	d.expect(t, `WAIT FOR JOB copied; SELECT COUNT(*) AS differing FROM (
		SELECT SUM(w) AS w FROM (SELECT order_id, ts, 1 AS w FROM g UNION ALL SELECT order_id, ts, -1 FROM copied) GROUP BY order_id, ts) WHERE w <> 0`, "differing\n0\n")
}
