package server

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"stsql/internal/server"
)

func TestFilesAreAppliedAgain(t *testing.T) {
	const stream = "CREATE STREAM s (k VARCHAR, n INT);\n"
	r := start(t, stream+"CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s WHERE k = 'a'")
	c := r.connect()
	c.exec("INSERT INTO s VALUES ('a', 1), ('b', 10)")
	reload := func(sql, outcome string, times int) {
		t.Helper()
		r.write("pipeline.sql", sql)
		r.reloads <- os.Interrupt
		must(t, r.log.await(outcome, times))
	}

	r.write("more/views.sql", "CREATE VIEW v AS SELECT * FROM 'rows.csv'")
	r.write("more/rows.csv", "n\n5\n")
	reload(stream+"CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s WHERE k = 'b'; SOURCE 'more/views.sql'", "files applied", 2)
	c.exec("INSERT INTO s VALUES ('a', 100), ('b', 1000)")
	c.expect("1001", "SELECT * FROM total") // the state and the positions were kept
	c.expect("5", "SELECT * FROM v")

	reload("CREATE STREAM new (n INT);\nCREATE STREM x", `pipeline.sql, line 2, column 8`, 1)
	c.refuses("42P01", "new", "SELECT * FROM new")
	reload(stream+"CREATE MATERIALIZED VIEW total AS SELECT MAX(k) AS n FROM s", "reset = true", 1)
	c.exec("INSERT INTO s VALUES ('b', 1)")
	c.expect("1002", "SELECT * FROM total")

	c.exec("PAUSE JOB total")
	must(t, r.log.await(`"msg":"job paused","job":"total"`, 1))
	for line := range strings.Lines(r.log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestAFileThatFailsStopsTheStart(t *testing.T) {
	r := &running{t: t, dir: t.TempDir()}
	r.write("shared/.keep", "")
	config := defaultConfig(r.dir)
	config.Log = server.NewLog(io.Discard)
	// Each attempt also shows that the one before has let go of the folder.
	for sql, part := range map[string]string{"CREATE VIEW v AS SELECT * FROM none": "unknown stream", "SELECT 1 EMIT FINAL": "never end", "DROP VIEW v": "unknown stream"} {
		config.Files = []string{r.write("pipeline.sql", sql)}
		if _, err := server.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: %v", sql, err)
		}
	}
}
