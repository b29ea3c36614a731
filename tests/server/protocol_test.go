package server

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const totals = `CREATE STREAM s (k VARCHAR, n INT);
	CREATE MATERIALIZED VIEW total AS SELECT k, SUM(n) AS n FROM s GROUP BY k;
	CREATE TABLE t (id INT PRIMARY KEY);`

func TestTags(t *testing.T) {
	c := start(t, totals).connect()
	for _, step := range [][2]string{
		{"INSERT INTO t VALUES (1), (2), (3)", "INSERT 0 3"}, {"DELETE FROM t WHERE id > 1", "DELETE 2"}, {"SELECT * FROM t", "SELECT 1"},
		{"COPY t TO 't.csv'", "COPY 1"}, {"CREATE VIEW v AS SELECT 1", "CREATE VIEW"}, {"DROP VIEW v", "DROP VIEW"},
		{"SET parallelism = 1", "SET"}, {"PAUSE JOB total", "PAUSE"}, {"-- nothing", ""},
		{"START TRANSACTION", "START TRANSACTION"}, {"END", "COMMIT"}, {"RESET ALL", "RESET"}, {"discard all", "DISCARD ALL"}, {"deallocate all", "DEALLOCATE ALL"},
	} {
		if got := c.exec(step[0]); got != step[1] {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestErrorCodes(t *testing.T) {
	c := start(t, totals).connect()
	for sql, code := range map[string]string{
		"SELEC 1": "42601", "SELECT * FROM none": "42P01", "SELECT none FROM s": "42703", "SELECT none(1)": "42883",
		"CREATE STREAM s (n INT)": "42P07", "DROP STREAM s": "2BP01", "UPDATE t SET id = 1": "0A000", "SELECT k = n FROM s": "42804",
		"INSERT INTO t VALUES (NULL)": "23502", "INSERT INTO t VALUES ('x')": "22P02", "SELECT 9223372036854775807 + 1": "22003",
		"SET parallelism = 0": "22023", "SET none = 1": "42704", "RESTART": "0A000", "SELECT * FROM pg_catalog.pg_proc": "0A000",
		"SET client_encoding = 'LATIN1'": "0A000", "BEGIN ISOLATION LEVEL SERIALIZABLE": "0A000",
	} {
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeSimpleProtocol, pgx.QueryExecModeDescribeExec} {
			_, err := c.Exec(t.Context(), sql, mode)
			checkError(t, err, code, "")
		}
	}
	_, err := c.Exec(t.Context(), "SELECT 'é'; SELECT kk FROM s; INSERT INTO t VALUES (1)")
	if e, _ := errors.AsType[*pgconn.PgError](err); e == nil || e.Position != 20 || e.Hint != "did you mean k?" {
		t.Errorf("%#v", err)
	}
	c.expect("", "SELECT * FROM t")
}

func TestWarningsAreNotices(t *testing.T) {
	c := start(t, totals).connect()
	c.exec("PAUSE JOB total; INSERT INTO s VALUES ('a', 1)")
	if len(c.notices) != 1 || !strings.Contains(c.notices[0], "job total is paused") {
		t.Error(c.notices)
	}
}

func TestTextsAreRows(t *testing.T) {
	c := start(t, totals).connect()
	for sql, part := range map[string]string{"SHOW CREATE t": "CREATE TABLE t", "EXPLAIN JOB total": "running", "EXPLAIN SELECT 1": "stage", "HELP": "SELECT", "DESCRIBE s": "k|VARCHAR"} {
		if got, err := c.text(sql); err != nil || !strings.Contains(strings.ToLower(got), strings.ToLower(part)) {
			t.Errorf("%s: %q, %v", sql, got, err)
		}
	}
}

func TestTransactionsDoNotPretend(t *testing.T) {
	c := start(t, totals).connect()
	c.exec("BEGIN; SELECT * FROM t")
	if c.PgConn().TxStatus() != 'T' {
		t.Error("no block is open")
	}
	c.exec("ROLLBACK; BEGIN; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
	if len(c.notices) != 1 {
		t.Error(c.notices)
	}
	c.refuses("0A000", "cannot roll back", "ROLLBACK")
	c.exec("BEGIN READ ONLY")
	c.refuses("25006", "READ ONLY", "DELETE FROM t")
	c.exec("COMMIT")
	c.expect("2", "SELECT COUNT(*) FROM t")
}

func TestMisplacedTransactionCommandsWarn(t *testing.T) {
	c := start(t, totals).connect()
	c.exec("INSERT INTO t VALUES (1); ROLLBACK; COMMIT; BEGIN READ ONLY; BEGIN")
	if len(c.notices) != 3 {
		t.Error(c.notices)
	}
	c.refuses("25006", "READ ONLY", "DELETE FROM t")
}

func TestEndlessRowsUntilCancelled(t *testing.T) {
	r := start(t, totals)
	reader, writer := r.connect(), r.connect()
	writer.exec("INSERT INTO s VALUES ('a', 1)")
	rows, _ := reader.Query(t.Context(), "SELECT * FROM total WHERE k = $1 EMIT CHANGES", "a")
	next := func(want string) {
		t.Helper()
		if !rows.Next() {
			t.Fatal(rows.Err())
		}
		if values, _ := rows.Values(); fmt.Sprint(values) != want {
			t.Errorf("got %v, want %s", values, want)
		}
	}
	next("[+ a 1]")
	writer.exec("INSERT INTO s VALUES ('a', 2)")
	next("[- a 1]")
	next("[+ a 3]")
	must(t, reader.PgConn().CancelRequest(t.Context()))
	rows.Close()
	checkError(t, rows.Err(), "57014", "cancelled")
	reader.expect("1", "SELECT 1")

	reader.exec("SET statement_timeout = 1")
	_, err := reader.Exec(t.Context(), "SELECT * FROM s EMIT FINAL")
	checkError(t, err, "57014", "statement_timeout")
}

func TestQueryEndsWithItsStreamOrItsServer(t *testing.T) {
	r := start(t, "CREATE STREAM a (n INT); CREATE STREAM b (n INT); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)")
	var open []pgx.Rows
	for _, name := range []string{"a", "b"} {
		rows, _ := r.connect().Query(t.Context(), "SELECT * FROM "+name+" EMIT FINAL")
		if open = append(open, rows); !rows.Next() {
			t.Fatal(rows.Err())
		}
	}
	r.connect().exec("DROP STREAM a")
	open[0].Close()
	checkError(t, open[0].Err(), "40001", "stream a was dropped")
	r.stop()
	open[1].Close()
	checkError(t, open[1].Err(), "57P01", "stopping")
}

func TestChangedResultIsRefused(t *testing.T) {
	c := start(t, "CREATE VIEW v AS SELECT 1 AS n").connect()
	_, err := c.Prepare(t.Context(), "p", "SELECT * FROM v")
	must(t, err)
	c.exec("CREATE OR REPLACE VIEW v AS SELECT 'one' AS n")
	exchange(t, c, []string{"BindComplete", "ErrorResponse", "ReadyForQuery"}, &pgproto3.Bind{PreparedStatement: "p"}, &pgproto3.Execute{}, &pgproto3.Sync{})
}

func TestSimpleQueriesAreParsedWholeAndReplaceTheUnnamedStatement(t *testing.T) {
	c := start(t, totals).connect()
	_, err := c.Exec(t.Context(), "INSERT INTO t VALUES (1); SELEC 1")
	checkError(t, err, "42601", "")
	c.expect("", "SELECT * FROM t")
	exchange(t, c, strings.Fields("ParseComplete EmptyQueryResponse ReadyForQuery ErrorResponse ReadyForQuery"),
		&pgproto3.Parse{Query: "SELECT 1"}, &pgproto3.Query{}, &pgproto3.Bind{}, &pgproto3.Sync{})
}

func TestAFailedPortalCannotBeRunAgain(t *testing.T) {
	c := start(t, totals).connect()
	c.exec("BEGIN")
	run, sync := &pgproto3.Execute{Portal: "p"}, &pgproto3.Sync{}
	exchange(t, c, strings.Fields("ParseComplete BindComplete ErrorResponse ReadyForQuery ErrorResponse ReadyForQuery"),
		&pgproto3.Parse{Query: "INSERT INTO t VALUES (NULL)"}, &pgproto3.Bind{DestinationPortal: "p"}, run, sync, run, sync)
}

func TestOptionsMayHaveEscapedSpaces(t *testing.T) {
	c := start(t, totals).connect(func(config *pgx.ConnConfig) { config.RuntimeParams["options"] = `-c application_name=two\ words` })
	c.expect("two words", "SHOW application_name")
}

// exchange sends messages, and expects those of some types in answer.
func exchange(t *testing.T, c *client, want []string, messages ...pgproto3.FrontendMessage) {
	t.Helper()
	frontend := c.PgConn().Frontend()
	for _, message := range messages {
		frontend.Send(message)
	}
	must(t, frontend.Flush())
	var got []string
	for range want {
		message, err := frontend.Receive()
		if err != nil {
			t.Fatal(got, err)
		}
		got = append(got, reflect.TypeOf(message).Elem().Name())
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPortalsAreSuspended(t *testing.T) {
	c := start(t, totals).connect()
	c.exec("INSERT INTO s VALUES ('a', 1), ('b', 2), ('c', 3); BEGIN")
	fetch, sync := &pgproto3.Execute{Portal: "p", MaxRows: 2}, &pgproto3.Sync{}
	twoRows := strings.Fields("DataRow DataRow PortalSuspended ReadyForQuery")
	exchange(t, c, append(strings.Fields("ParseComplete BindComplete"), twoRows...),
		&pgproto3.Parse{Query: "SELECT * FROM s EMIT FINAL"}, &pgproto3.Bind{DestinationPortal: "p"}, fetch, sync)
	c.exec("INSERT INTO s VALUES ('d', 4)")
	exchange(t, c, twoRows, fetch, sync)
	c.exec("COMMIT")
	exchange(t, c, strings.Fields("ErrorResponse ReadyForQuery"), fetch, sync)
}

func TestMessagesAfterAnErrorAreSkipped(t *testing.T) {
	c := start(t, totals).connect()
	batch := new(pgx.Batch)
	for _, id := range []any{1, nil, 3} {
		batch.Queue("INSERT INTO t VALUES ($1)", id)
	}
	checkError(t, c.SendBatch(t.Context(), batch).Close(), "23502", "")
	c.expect("1", "SELECT * FROM t")
}

func TestChatter(t *testing.T) {
	c := start(t, "").connect(func(c *pgx.ConnConfig) { c.RuntimeParams["options"] = "-c on_error=skip" })
	must(t, c.Ping(context.Background()))
	c.exec("SET extra_float_digits = 3; SET application_name = 'it''s me'; SET DateStyle TO 'ISO'; DEALLOCATE ALL")
	c.expect("it's me", "SHOW application_name")
	c.expect("skip", "SHOW on_error")
	c.expect("read committed", "show transaction isolation level")
	c.expect("PostgreSQL 15.0 (stsql)|public|stsql|UTF8", "select pg_catalog.version(), current_schema(), current_user, current_setting('server_encoding')")
	c.expect("FROM pg_catalog.pg_class", "SELECT 'FROM pg_catalog.pg_class' FROM (VALUES (1))")
}
