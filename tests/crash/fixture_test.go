package crash

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/exec"
	"stsql/internal/clock"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

var rewrite = flag.Bool("rewrite", false, "write the stored data folder anew; once a format is released, only for a new version of it")

// The fixture is a disk, and the script that wrote it.
const fixtureDisk, fixtureScript = "../testdata/v1/disk", "../testdata/v1/script.txt"

func fixtureStatements() string {
	script := eventStreams + `
CREATE STREAM raw (text VARCHAR, size AS length(text)) WITH (retention = '1 day');
CREATE VIEW odd AS SELECT * FROM events WHERE n % 2 = 1;
CREATE TABLE totals (k VARCHAR PRIMARY KEY, total BIGINT);
CREATE JOB paused AS INSERT INTO totals SELECT k, SUM(n) FROM odd GROUP BY k;
CREATE MATERIALIZED VIEW failed WITH (on_error = 'fail') AS SELECT CAST(text AS INT) AS n FROM raw;
CREATE MATERIALIZED VIEW skipping AS SELECT CAST(text AS INT) AS n, size FROM raw;
CREATE STREAM orders WITH (connector = 'generator', dataset = 'orders', rate = 0.2, partitions = 2);
CREATE MATERIALIZED VIEW generated AS SELECT order_id, ts FROM orders;
CREATE MATERIALIZED VIEW finished AS SELECT text FROM raw LIMIT 1;
CREATE STREAM archive (id INT, k VARCHAR) WITH (connector = 'file', path = '/out/archive', roll_size = '1 MB');
CREATE JOB archiving AS INSERT INTO archive SELECT id, k FROM events WHERE id % 10 = 0;
CREATE STREAM log (id INT, k VARCHAR) WITH (connector = 'file', path = '/out/log.csv');
CREATE JOB logging AS INSERT INTO log SELECT id, k FROM replies WHERE id % 10 = 0;
`
	for _, q := range statefulQueries {
		script += createView(q.name, q.sql) + "\n"
	}
	return script + strings.Join([]string{
		"CREATE MATERIALIZED VIEW after_join AS SELECT id % 7 AS g, STRING_AGG(id || k, ',') AS keys FROM within GROUP BY id % 7;",
		"CREATE MATERIALIZED VIEW sequence AS SELECT id, n, ts FROM RESEQUENCE(prompt, key => id % 7, seq => n, timeout => 20 SECONDS);",
		"CREATE MATERIALIZED VIEW after_sequence AS SELECT STRING_AGG(n, ',') AS numbers FROM sequence GROUP BY TUMBLE(3 ROWS);",
		"INSERT INTO raw VALUES ('1'); INSERT INTO raw VALUES ('two');", addEvents(0, 120), "ADVANCE CLOCK BY 1 MINUTE; PAUSE JOB paused;",
		addEvents(120, 124), addEvents(124, 128), "DELETE FROM latest WHERE id % 20 = 0;\n",
	}, "\n")
}

func TestAStoredDataFolderGoesOn(t *testing.T) {
	if *rewrite {
		writeDisk(t, fixtureDisk, fixtureStatements())
		if err := os.WriteFile(fixtureScript, []byte(fixtureStatements()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	script, err := os.ReadFile(fixtureScript)
	if err != nil {
		t.Fatal(err)
	}
	disk := storedDisk(t, fixtureDisk)
	operators := savedOperators(t, disk)
	if !slices.ContainsFunc(operators, hasInputToReplay) || !slices.ContainsFunc(operators, func(o exec.SavedOperator) bool { return len(o.Frames) > 0 }) {
		t.Error("the folder should have state both in files and in checkpoints")
	}
	stored, uninterrupted := mustOpen(t, disk, clock.NewManual(epoch.Add(time.Minute)), 3), mustOpen(t, vfs.NewMem(), clock.NewManual(epoch), 1)
	uninterrupted.run(string(script))
	stored.settle()
	if got, want := stored.run("SELECT name, state FROM sys.jobs WHERE state <> 'running'"), []string{"failed | failed", "finished | finished", "paused | paused"}; !slices.Equal(got, want) {
		t.Errorf("the jobs that are not running are %q", got)
	}
	// Which changes EMIT CHANGES EVERY holds back depends on where steps are cut, so the clock moves before each comparison.
	for _, more := range []string{"ADVANCE CLOCK BY 1 MINUTE", `RESUME JOB paused; INSERT INTO raw VALUES ('3'); DELETE FROM latest WHERE n > 80;
		CREATE OR REPLACE MATERIALIZED VIEW failed AS SELECT TRY_CAST(text AS INT) AS n FROM raw;` + addEvents(100, 200) + endEvents + "DROP JOB archiving"} {
		stored.run(more)
		uninterrupted.run(more)
		if diff := difference(stored.everything(), uninterrupted.everything()); diff != "" {
			t.Fatalf("after %.20q, %s", more, diff)
		}
	}
	for _, q := range statefulQueries {
		// One that is newer than the fixture belongs in the next.
		if stored.Definition(q.name) != nil && len(stored.rowsOf(q.name)) == 0 {
			t.Errorf("%s has no rows to compare", q.name)
		}
	}
}

// everything returns all definitions, the rows of all that is in the data folder, and all output.
func (s *session) everything() []string {
	all := slices.Concat(s.written(), s.rowsOf("sys.rejected"), s.run("SELECT name, state, late_rows, bad_rows FROM sys.jobs"))
	for _, object := range s.Objects() {
		if object.Kind == "system table" {
			continue
		}
		definition := s.run("SHOW CREATE " + object.Name)
		if all = append(all, definition...); object.Kind != "job" && !strings.Contains(definition[0], "connector") {
			all = append(all, s.rowsOf(object.Name)...)
		}
	}
	return all
}

// storedDisk returns a copy of a fixture.
func storedDisk(t *testing.T, folder string) *vfs.Mem {
	files := map[string]string{}
	for path, text := range filesUnder(t, vfs.OS, folder) {
		files[strings.TrimPrefix(filepath.ToSlash(path), folder)] = text
	}
	return load(t, files)
}

// writeDisk makes a fixture of the disk that a script leaves.
func writeDisk(t *testing.T, folder, script string) {
	disk := vfs.NewMem()
	s := mustOpen(t, disk, clock.NewManual(epoch), 2)
	s.run(script)
	s.Close()
	compactManifest(t, disk)
	err := os.RemoveAll(folder)
	for path, text := range filesUnder(t, disk, "/") {
		if filepath.Base(path) != "LOCK" { // it names the machine
			path = filepath.Join(folder, path)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

// compactManifest keeps the fixture small: a store writes its manifest anew if that ends in a torn record.
func compactManifest(t *testing.T, disk *vfs.Mem) {
	const path = dataFolder + "/MANIFEST"
	err := vfs.WriteFile(disk, path, []byte(filesUnder(t, disk, dataFolder)[path]+"?"), 0o600)
	reopened, openErr := store.Open(disk, dataFolder)
	if err = errors.Join(err, openErr); err == nil {
		err = reopened.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
}
