//go:build integration

package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
)

// lookupSession is a session in this process, with a clock of its own. It is its own engine.Output.
type lookupSession struct {
	*testing.T
	rowCount
	session *engine.Session
	lines   []string
}

func (l *lookupSession) Rows(engine.Result) format.Writer { return l }

func (l *lookupSession) Write(b *column.Batch) error {
	l.lines = append(l.lines, spelled(b)...)
	return nil
}

// try returns the sorted rows of a script.
func (l *lookupSession) try(script string) (string, error) {
	l.lines = nil
	for _, text := range parser.Split(&diag.Source{Text: script}) {
		statement, err := parser.Parse(text)
		if err == nil {
			err = l.session.Execute(l.Context(), statement, l)
		}
		if err != nil {
			return "", err
		}
	}
	slices.Sort(l.lines)
	return strings.Join(l.lines, " "), nil
}

func (l *lookupSession) expect(script, want string) {
	l.Helper()
	if got, err := l.try(script); got != want || err != nil {
		l.Fatalf("%s\ngave %q and the error %v, want %q", script, got, err, want)
	}
}

func (l *lookupSession) expectError(script, want string) {
	l.Helper()
	if _, err := l.try(script); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), serverPassword) {
		l.Fatalf("%s\ngave the error %v, want %q and no password", script, err, want)
	}
}

// setTiers replaces all rows of the table tiers: user id has the tier prefix + id.
func (s *server) setTiers(t *testing.T, prefix string, first, end int) {
	if s.db != nil {
		var values []string
		for id := first; id < end; id++ {
			values = append(values, fmt.Sprintf("(%d, '%s%[1]d')", id, prefix))
		}
		s.exec(t, "CREATE TABLE IF NOT EXISTS tiers (id INT PRIMARY KEY, tier VARCHAR(20)); DELETE FROM tiers; INSERT INTO tiers VALUES "+strings.Join(values, ","))
		return
	}
	pipe := s.redis.Pipeline()
	pipe.FlushDB(t.Context())
	for id := first; id < end; id++ {
		pipe.HSet(t.Context(), fmt.Sprint("tiers:", id), "tier", fmt.Sprint(prefix, id))
	}
	_, err := pipe.Exec(t.Context())
	require(t, err)
}

func TestLookups(t *testing.T) { forEachServer(t, testLookups) }

// testLookups has no data folder, so a job that failed in an outage could not go on.
func testLookups(t *testing.T, s *server) {
	session, err := engine.Open(engine.Config{Clock: clock.NewManual(time.Unix(0, 0))})
	require(t, err)
	defer session.Close()
	l, with := &lookupSession{T: t, session: session}, s.with("tiers", "id")
	const wait, both = "WAIT FOR JOB a; WAIT FOR JOB b;", "SELECT * FROM a WHERE n = %d UNION ALL SELECT * FROM b WHERE n = %[1]d"

	s.setTiers(t, "old", 0, 5000)
	l.expect(`
		CREATE TABLE whole (id INT PRIMARY KEY, tier VARCHAR) WITH (`+with+`);
		CREATE TABLE fetched (id INT PRIMARY KEY, tier VARCHAR) WITH (`+with+`, lookup = 'on_demand', cache_rows = 1000);
		CREATE TABLE wrong (id INT PRIMARY KEY, tier INT) WITH (`+with+`, lookup = 'on_demand');
		CREATE STREAM orders (n INT, id BIGINT);
		INSERT INTO orders SELECT 0, 2 * id FROM whole;
		CREATE MATERIALIZED VIEW a AS SELECT n, tier FROM orders LEFT JOIN whole USING (id);
		CREATE MATERIALIZED VIEW b AS SELECT n, tier FROM orders LEFT JOIN fetched USING (id);`+wait+`
		SELECT COUNT(*), COUNT(DISTINCT tier) FROM a UNION ALL SELECT COUNT(*), COUNT(DISTINCT tier) FROM b`, "5000|2500 5000|2500")
	l.expect("SELECT COUNT(*) FROM orders o JOIN fetched f ON f.id = o.id WHERE tier = 'old' || o.id", "2500")
	l.expect("SELECT COUNT(*) FROM orders JOIN wrong USING (id)", "2500")
	l.expectError("SELECT tier FROM orders JOIN wrong USING (id)", "column tier of the row with id")

	l.expect("INSERT INTO orders VALUES (1, 1), (1, 2)", "")
	s.setTiers(t, "new", 2, 10)
	l.expect("INSERT INTO orders VALUES (2, 1);"+fmt.Sprintf(both, 2), "2|old1 2|old1")
	l.expect("ADVANCE CLOCK BY 1 MINUTE; INSERT INTO orders VALUES (3, 1), (3, 2);"+fmt.Sprintf(both, 3), "3|NULL 3|NULL 3|new2 3|new2")

	s.kill()
	l.expect("ADVANCE CLOCK BY 1 MINUTE; INSERT INTO orders VALUES (4, 2), (4, 3);"+fmt.Sprintf(both, 4), "")
	l.expect("SELECT state FROM sys.jobs", "retrying retrying")
	l.expectError("SELECT * FROM whole", "127.0.0.1:"+s.port)
	l.expectError("SELECT tier FROM orders JOIN fetched USING (id)", "cannot reach "+s.connector)
	s.restart(t)
	l.expect(wait+fmt.Sprintf(both, 4), "4|new2 4|new2 4|new3 4|new3")
	l.expect("SELECT state FROM sys.jobs", "running running")
}
