//go:build integration

package integration

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/engine"
)

func TestTargets(t *testing.T) {
	forEachServer(t, func(t *testing.T, s *server) {
		t.Run("types", func(t *testing.T) { testTypesRoundTrip(t, s) })
		t.Run("nested", func(t *testing.T) { testNestedValues(t, s) })
		t.Run("odd", func(t *testing.T) { testOddNamesAndValues(t, s) })
		t.Run("changes", func(t *testing.T) { testUpsertsAndDeletes(t, s) })
		t.Run("refusals", func(t *testing.T) { testRefusedWrites(t, s) })
		t.Run("outage", func(t *testing.T) { testOutageOfTarget(t, s) })
		t.Run("loss", func(t *testing.T) { testLostRowsAndFencing(t, s) })
		if n := s.progressRecords(t); n > 0 {
			t.Errorf("%d records of progress are left by writers that have ended", n)
		}
	})
}

// openSession has no data folder if data is empty.
func openSession(t *testing.T, data string) *lookupSession {
	session, err := engine.Open(engine.Config{Data: data, Clock: clock.NewManual(time.Unix(0, 0))})
	require(t, err)
	t.Cleanup(func() { session.Close() })
	return &lookupSession{T: t, session: session}
}

// create makes a table in a database. Redis needs none.
func (s *server) create(t *testing.T, definition string) {
	t.Helper()
	if s.connector == "mysql" {
		definition = strings.NewReplacer("TIMESTAMPTZ", "TIMESTAMP(6) NULL", "TIMESTAMP", "DATETIME(6)", "BYTEA", "VARBINARY(100)").Replace(definition)
	}
	if s.db != nil {
		s.exec(t, "CREATE TABLE "+definition)
	}
}

// change runs SQL in a database, or a command in Redis.
func (s *server) change(t *testing.T, sql string, command ...any) {
	t.Helper()
	if s.db != nil {
		s.exec(t, sql)
	} else {
		require(t, s.redis.Do(t.Context(), command...).Err())
	}
}

func (s *server) progressRecords(t *testing.T) (n int) {
	if s.db == nil {
		return len(s.redis.Keys(t.Context(), "stsql:progress:*").Val())
	}
	require(t, s.db.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM stsql_progress").Scan(&n))
	return n
}

// expectSame compares the rows of two tables.
func (l *lookupSession) expectSame(remote, local string) {
	l.Helper()
	want, err := l.try("SELECT * FROM " + local)
	if require(l.T, err); want == "" {
		l.Fatalf("%s is empty", local)
	}
	l.expect("SELECT * FROM "+remote, want)
}

func testTypesRoundTrip(t *testing.T, s *server) {
	const (
		remote  = "b BOOLEAN, i INT, n BIGINT, f DOUBLE PRECISION, d DECIMAL(38,10), s VARCHAR(50), y BYTEA, day DATE, ts TIMESTAMP, tz TIMESTAMPTZ"
		columns = "b BOOLEAN, i INT, n BIGINT, f DOUBLE, d DECIMAL(38,10), s VARCHAR, y BYTES, day DATE, ts TIMESTAMP, tz TIMESTAMP"
		all     = "b, i, n, f, d, s, y, day, ts, tz"
	)
	s.create(t, "typed (id INT PRIMARY KEY, "+remote+")")
	s.create(t, "keyed ("+strings.ReplaceAll(remote, "TIMESTAMPTZ", "TIMESTAMP")+", PRIMARY KEY ("+all+"))")
	l := openSession(t, "")
	l.expect(`SET time_zone = 'America/Lima';
		CREATE TABLE here (id INT PRIMARY KEY, `+columns+`);
		CREATE TABLE typed (id INT PRIMARY KEY, `+columns+`) WITH (`+s.with("typed", "id")+`);
		CREATE TABLE keyed (`+columns+`, PRIMARY KEY (`+all+`)) WITH (`+s.with("keyed", strings.Split(all, ", ")...)+`);
		INSERT INTO here VALUES (0, false, -2147483648, -9223372036854775807, -1.7976931348623157e308, '-9999999999999999999999999999.9999999999', '', '', '1000-01-01', '1969-12-31 18:59:59.999999', '1999-01-01 00:00:00');
		INSERT INTO here VALUES (1, true, 2147483647, 9223372036854775807, 1e-300, '0.0000000001', 'Zoë 東京 🙂', '\x00ff5c27', '9999-12-31', '9999-12-30 23:59:59.123456', '2026-03-29 02:30:00.5');
		INSERT INTO here VALUES (2, true, 2147483647, 9223372036854775806, 0.1, '0.0000000001', 'NULL', '\x80', '2024-02-29', '2026-01-01 00:00:00', '2026-01-01 00:00:00');
		INSERT INTO keyed SELECT `+all+` FROM here;
		INSERT INTO here (id) VALUES (3);
		INSERT INTO typed SELECT * FROM here`, "")
	l.expectSame("typed", "here")
	l.expect("INSERT INTO here (id) VALUES (1); INSERT INTO typed (id) VALUES (1)", "")
	l.expectSame("typed", "here")
	l.expect("SELECT COUNT(*) FROM keyed; DELETE FROM keyed WHERE f <> 0.1", "3")
	l.expectSame("keyed", "(SELECT "+all+" FROM here WHERE id = 2) AS kept")
}

func testNestedValues(t *testing.T, s *server) {
	const columns = "k ARRAY<INT> PRIMARY KEY, texts ARRAY<VARCHAR>, grid ARRAY<ARRAY<INT>>, r ROW<a INT, b VARCHAR>"
	definitions := []string{"k VARCHAR(50) PRIMARY KEY, texts TEXT, grid JSON, r JSON"}
	if s.connector == "postgres" {
		definitions = []string{"k JSONB PRIMARY KEY, texts JSONB, grid JSON, r JSONB", "k INT[] PRIMARY KEY, texts TEXT[], grid BIGINT[][], r JSON"}
	}
	for i, definition := range definitions {
		name := "nested" + strconv.Itoa(i)
		s.create(t, name+" ("+definition+")")
		l := openSession(t, "")
		l.expect(`CREATE TABLE here (`+columns+`);
			CREATE TABLE there (`+columns+`) WITH (lookup = 'on_demand', `+s.with(name, "k")+`);
			INSERT INTO here VALUES ([1, 2], ['a "b"', 'NULL', NULL, '{c,\}', ''], [[1, 2], [3, NULL]], {'a': 1, 'b': 'x'}), ([], [], [], NULL);
			INSERT INTO there SELECT * FROM here`, "")
		l.expectSame("there", "here")
		l.expect("SELECT r.b FROM (SELECT [1, 2] AS k) AS v JOIN there ON there.k = v.k", "x")
		l.expect("DELETE FROM there WHERE k = [1, 2]; SELECT COUNT(*) FROM there", "1")
	}
}

func testOddNamesAndValues(t *testing.T, s *server) {
	const table, columns = "it's \"a\" `b`; ? $1 *[x]", `("select" VARCHAR(60) PRIMARY KEY, "a ""b""; ? $1 --" VARCHAR(60))`
	s.create(t, `"`+strings.ReplaceAll(table, `"`, `""`)+`" `+columns)
	l := openSession(t, "")
	l.expect("CREATE TABLE here "+columns+"; CREATE TABLE odd "+columns+" WITH ("+s.with(table, "select")+")", "")
	for _, value := range []string{"", "''); DROP TABLE x; --", `\`, `"{a,b}"`, "NULL", "line\r\nbreak", "%_*?", "$1", "a:b", "🙂"} {
		l.expect(fmt.Sprintf("INSERT INTO here VALUES ('%s', '%[1]s'); INSERT INTO odd VALUES ('%[1]s', 'old'), ('%[1]s', '%[1]s')", value), "")
	}
	l.expectSame("odd", "here")
	l.expect(`DELETE FROM odd WHERE "select" <> '$1'; SELECT * FROM odd`, "$1|$1")
}

func testUpsertsAndDeletes(t *testing.T, s *server) {
	s.create(t, "busy (shop BIGINT PRIMARY KEY, n BIGINT, note VARCHAR(20))")
	l, with := openSession(t, t.TempDir()), s.with("busy", "shop")
	const query = "SELECT shop, COUNT(*) AS n FROM sales GROUP BY shop HAVING COUNT(*) < 3"
	l.expect(`CREATE STREAM sales (shop BIGINT);
		CREATE STREAM many WITH (connector = 'generator', dataset = 'orders', rows = 20000);
		CREATE TABLE busy (shop BIGINT PRIMARY KEY, n BIGINT) WITH (`+with+`, refresh = '1 hour');
		CREATE TABLE noted (shop BIGINT PRIMARY KEY, n BIGINT, note VARCHAR) WITH (`+with+`);
		CREATE JOB j AS INSERT INTO busy `+query+`;
		INSERT INTO sales VALUES (-1), (-2); WAIT FOR JOB j; SELECT * FROM busy`, "-1|1 -2|1")
	s.change(t, "UPDATE busy SET note = 'kept' WHERE shop = -1", "HSET", "busy:-1", "note", "kept")
	l.expect("INSERT INTO sales VALUES (-1), (-2), (-2); RESTART; WAIT FOR JOB j; SELECT * FROM noted", "-1|2|kept")
	// These take several statements each, in one transaction.
	l.expect("INSERT INTO sales SELECT order_id FROM many; WAIT FOR JOB j", "")
	l.expectSame("busy", "("+query+") AS answer")
	l.expect("INSERT INTO sales SELECT order_id FROM many UNION ALL SELECT order_id FROM many; WAIT FOR JOB j; SELECT * FROM busy", "-1|2")
	l.expect("DROP JOB j; CREATE JOB once AS INSERT INTO busy VALUES (5, 5); WAIT FOR JOB once; RESTART; DROP JOB once; SELECT * FROM busy", "-1|2 5|5")
}

func testRefusedWrites(t *testing.T, s *server) {
	s.create(t, "narrow (k VARCHAR(5), j VARCHAR(5), v INT, PRIMARY KEY (k, j))")
	l, with := openSession(t, t.TempDir()), s.with("narrow", "k", "j")
	const columns = "(k VARCHAR, j VARCHAR, v INT, PRIMARY KEY (k, j))"
	refused := func(definition, with, want string) {
		t.Helper()
		l.expectError("CREATE OR REPLACE TABLE bad "+definition+" WITH ("+with+"); INSERT INTO bad VALUES ('a', 'b', 1)", want)
	}
	refused(columns, strings.Replace(with, serverPassword, serverPassword+"x", 1), "check the user and the password")
	l.expect("CREATE TABLE narrow "+columns+" WITH ("+with+"); CREATE STREAM input (k VARCHAR, v INT)", "")
	l.expectError("INSERT INTO narrow VALUES ('a', NULL, 1)", "NULL for j")

	// A refused row takes the others with it, and a job goes on once the cause is gone.
	want := "too long"
	if s.redis != nil {
		l.expectError("INSERT INTO narrow VALUES ('a:b', 'c', 1)", "would not give its key back")
		s.change(t, "", "SET", "narrow:toolong:x", "text")
		want = "is not a hash"
	}
	l.expectError("INSERT INTO narrow VALUES ('a', 'x', 1), ('toolong', 'x', 2)", want)
	l.expectError("CREATE JOB j AS INSERT INTO narrow SELECT k, 'x', v FROM input; INSERT INTO input VALUES ('a', 1), ('toolong', 2); WAIT FOR JOB j", want)
	l.expect("SELECT state FROM sys.jobs", "failed")
	widen := map[string]string{"postgres": "ALTER COLUMN k TYPE", "mysql": "MODIFY k"}[s.connector]
	if s.db != nil {
		l.expect("SELECT * FROM narrow", "")
	} else if s.redis.Exists(t.Context(), "narrow:a:x").Val() > 0 {
		t.Error("a row of a refused transaction is there")
	}
	s.change(t, "ALTER TABLE narrow "+widen+" VARCHAR(20)", "DEL", "narrow:toolong:x")
	l.expect("RESUME JOB j; WAIT FOR JOB j; SELECT * FROM narrow", "a|x|1 toolong|x|2")
	l.expect("INSERT INTO input VALUES (NULL, 3); WAIT FOR JOB j; SELECT COUNT(*) FROM sys.rejected", "1")
	l.expectError("CREATE OR REPLACE TABLE narrow "+columns+" WITH ("+s.with("elsewhere", "k", "j")+")", "job j")
	l.expectError("DROP JOB j; CREATE JOB j AS INSERT INTO narrow SELECT k, k || 'x' AS j, MAX(v) FROM input GROUP BY 1, 2; WAIT FOR JOB j", "NULL for k")
	l.expect("DROP JOB j", "")

	if s.db != nil {
		refused(columns, s.with("absent"), "create the table in the database")
		refused("(k VARCHAR, j VARCHAR, w INT, PRIMARY KEY (k, j))", with, "has no column w")
		refused("(k VARCHAR PRIMARY KEY, j VARCHAR, v INT)", with, "is not a unique key there")
		s.create(t, "twice (k VARCHAR(5), j VARCHAR(5), v INT UNIQUE, PRIMARY KEY (k, j)); INSERT INTO twice VALUES ('other', 'row', 1)")
		refused(columns, s.with("twice"), "unique")
	}
	if s.connector == "mysql" {
		s.create(t, "plain (k VARCHAR(5), j VARCHAR(5), v INT, PRIMARY KEY (k, j)) ENGINE = MyISAM")
		refused(columns, s.with("plain"), "has no transactions")
		l.expectError("INSERT INTO narrow VALUES ('A', 'x', 9)", "binary collation")
	}
}

func testOutageOfTarget(t *testing.T, s *server) {
	s.create(t, "totals (shop INT PRIMARY KEY, total BIGINT)")
	// Without a data folder, a job that failed in the outage could not go on.
	volatile, durable := openSession(t, ""), openSession(t, t.TempDir())
	for shop, l := range []*lookupSession{volatile, durable} {
		l.expect(fmt.Sprintf(`CREATE STREAM sales (amount INT);
			CREATE TABLE totals (shop INT PRIMARY KEY, total BIGINT) WITH (%s);
			CREATE JOB j AS INSERT INTO totals SELECT shop, SUM(amount) FROM (SELECT %d AS shop, amount FROM sales) AS s GROUP BY shop;
			INSERT INTO sales VALUES (1); WAIT FOR JOB j`, s.with("totals", "shop"), shop), "")
	}
	s.kill()
	for _, l := range []*lookupSession{volatile, durable} {
		l.expect("INSERT INTO sales VALUES (10); ADVANCE CLOCK BY 1 MINUTE", "")
		eventually(t, "the job to retry", func() bool {
			state, _ := l.try("SHOW JOBS")
			return strings.Contains(state, "retrying") && strings.Contains(state, s.port) && !strings.Contains(state, serverPassword)
		})
		l.expectError("INSERT INTO totals VALUES (9, 9)", "cannot reach "+s.connector)
	}
	durable.expect("RESTART", "")
	s.restart(t)
	volatile.expect("INSERT INTO sales VALUES (100); WAIT FOR JOB j; DROP JOB j", "")
	durable.expect("INSERT INTO sales VALUES (100); WAIT FOR JOB j; DROP JOB j; SELECT * FROM totals", "0|111 1|111")
}

func testLostRowsAndFencing(t *testing.T, s *server) {
	s.create(t, "copied (id INT PRIMARY KEY)")
	data, copied := t.TempDir(), t.TempDir()
	l := openSession(t, data)
	l.expect("CREATE STREAM input (id INT); CREATE TABLE copied (id INT PRIMARY KEY) WITH ("+s.with("copied", "id")+`);
		CREATE JOB j AS INSERT INTO copied SELECT id FROM input; INSERT INTO input VALUES (1); WAIT FOR JOB j`, "")
	s.change(t, "DELETE FROM copied; DROP TABLE stsql_progress", "FLUSHDB")
	l.expectError("INSERT INTO input VALUES (2); WAIT FOR JOB j", "has lost rows that this job has published")
	l.expect("CREATE OR REPLACE JOB j WITH (reset = true) AS INSERT INTO copied SELECT id FROM input; WAIT FOR JOB j; SELECT * FROM copied", "1 2")

	require(t, os.CopyFS(copied, os.DirFS(data)))
	usurper := openSession(t, copied)
	usurper.expect("INSERT INTO input VALUES (3); WAIT FOR JOB j; INSERT INTO input VALUES (4); WAIT FOR JOB j", "")
	l.expectError("INSERT INTO input VALUES (5); WAIT FOR JOB j", "another writer has taken over")
	l.expectError("RESUME JOB j; WAIT FOR JOB j", "output that this job has no record of")
	usurper.expect("DROP JOB j; SELECT * FROM copied", "1 2 3 4")
}
