package crash

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const definitions = `
CREATE STREAM orders (id INT, shop INT, amount INT, note VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (partitions = 2, idle_timeout = 'off');
CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (idle_timeout = 'off');
CREATE TABLE shops (shop INT PRIMARY KEY, city VARCHAR);
INSERT INTO shops VALUES (0, 'Bern'), (1, 'Lima'), (2, 'Oslo'), (3, 'Bern');
CREATE MATERIALIZED VIEW paid AS SELECT shop, window_start, COUNT(*) AS n, SUM(amount) AS total, MAX(note) AS note
  FROM orders o JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) USING (id) GROUP BY shop, TUMBLE(o.ts, 10 SECONDS);
CREATE MATERIALIZED VIEW notes AS SELECT note, shop, SUM(amount) AS total FROM orders GROUP BY note, shop;
CREATE TABLE totals (shop INT PRIMARY KEY, total BIGINT, least BIGINT);
CREATE JOB summing AS INSERT INTO totals SELECT shop, SUM(total), MIN(total) FROM notes GROUP BY shop;
CREATE STREAM archive (id INT, city VARCHAR, note INT) WITH (connector = 'file', path = '/out/archive', partition_by = 'city', roll_size = '1 KB', roll_interval = '1 minute');
CREATE JOB archiving AS INSERT INTO archive SELECT id, city, CAST(CASE WHEN amount = 0 THEN 'none' ELSE note END AS INT) FROM orders JOIN shops USING (shop);
CREATE STREAM log (shop INT, total BIGINT) WITH (connector = 'file', path = '/out/log.csv');
CREATE JOB logging AS INSERT INTO log SELECT shop, total FROM paid;
CREATE STREAM copies (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (idle_timeout = 'off');
CREATE JOB copying AS INSERT INTO copies SELECT id, ts FROM payments;
CREATE MATERIALIZED VIEW tally AS SELECT COUNT(*) AS n FROM payments;
CREATE MATERIALIZED VIEW counts AS SELECT window_start, COUNT(*) AS n FROM copies GROUP BY TUMBLE(ts, 10 SECONDS)`

// workload returns statements that between them use every way in which stsql writes to a disk.
func workload() []string {
	random, id := rand.New(rand.NewPCG(1, 1)), 0
	at := func(second int) string { return epoch.Add(time.Duration(second) * time.Second).Format(time.DateTime) }
	// Some orders are late, and an amount of 0 is a bad row for one job.
	feed := func(rows, second int) []string {
		var orders, payments []string
		for range rows {
			id++
			ordered := second + random.IntN(3)
			if random.IntN(10) == 0 {
				ordered -= 90
			}
			orders = append(orders, fmt.Sprintf("(%d, %d, %d, '%060d', '%s', %d)", id, random.IntN(5), random.IntN(12), random.IntN(400), at(ordered), id%2))
			payments = append(payments, fmt.Sprintf("(%d, '%s')", id-random.IntN(2)*random.IntN(id), at(second+3)))
		}
		return []string{
			"INSERT INTO orders (id, shop, amount, note, ts, _partition) VALUES " + strings.Join(orders, ", "),
			"INSERT INTO payments VALUES " + strings.Join(payments, ", "),
		}
	}
	return slices.Concat(
		strings.Split(definitions[1:], ";\n"),
		feed(200, 0), feed(10, 8),
		[]string{"DELETE FROM shops WHERE shop = 1", "INSERT INTO shops VALUES (2, 'Rome'), (4, 'Lima')"},
		feed(10, 20),
		[]string{
			"ADVANCE CLOCK BY 2 MINUTES",
			"CREATE OR REPLACE MATERIALIZED VIEW notes AS SELECT note, shop, SUM(amount) AS total FROM orders WHERE amount < 9 GROUP BY note, shop",
			"PAUSE JOB summing",
		},
		feed(10, 75),
		[]string{
			"RESUME JOB summing",
			"CREATE OR REPLACE JOB logging WITH (reset = true) AS INSERT INTO log SELECT shop, -total FROM paid",
			"CREATE VIEW large AS SELECT * FROM orders WHERE amount > 9",
			"INSERT INTO archive VALUES (-1, 'Bern', 0), (-2, 'Pisa', 0)",
		},
		feed(20, 100),
		[]string{
			"DROP JOB copying",
			"ADVANCE WATERMARK FOR orders TO '" + at(600) + "'",
			"ADVANCE WATERMARK FOR payments TO '" + at(600) + "'",
			"DROP JOB archiving", "DROP JOB logging",
			"INSERT INTO log VALUES (-1, 0), (-2, 0)",
			"DROP VIEW large",
		},
	)
}

const dropAll = `DROP JOB summing; DROP MATERIALIZED VIEW tally; DROP MATERIALIZED VIEW counts; DROP MATERIALIZED VIEW notes; DROP MATERIALIZED VIEW paid; DROP TABLE totals; DROP TABLE shops;
DROP STREAM copies; DROP STREAM log; DROP STREAM archive; DROP STREAM payments; DROP STREAM orders`

// inputs returns all that statements have changed directly. It tells whether one has happened.
func (s *session) inputs() (all []string) {
	for _, object := range strings.Fields("orders payments shops paid notes totals summing archive archiving log logging copies copying tally counts large") {
		definition, _ := s.try("SHOW CREATE " + object) // it may not exist
		all = append(all, definition...)
	}
	for _, line := range s.written() { // those of INSERT
		if strings.Contains(line, `"id":-`) || strings.Contains(line, ": -") {
			all = append(all, line)
		}
	}
	all = slices.Concat(all, s.rowsOf("orders", "payments", "shops"), s.run("SELECT name, state FROM sys.jobs WHERE state = 'paused'"))
	slices.Sort(all)
	return all
}

// results returns what jobs have put in the data folder.
func (s *session) results() []string {
	return s.rowsOf("copies", "counts", "notes", "paid", "sys.rejected", "tally", "totals")
}

func (s *session) rowsOf(objects ...string) (all []string) {
	s.t.Helper()
	for _, object := range objects {
		rows, err := s.try(fmt.Sprintf("SELECT '%s', * FROM %[1]s", object))
		if err != nil && !strings.Contains(err.Error(), "unknown") {
			s.t.Fatal(err)
		}
		all = append(all, rows...)
	}
	return all
}

// written returns the lines of the published files, each after its folder.
func (s *session) written() (all []string) {
	for path, text := range filesUnder(s.t, s.disk, outputFolder) {
		if !isHidden(path) {
			for line := range strings.Lines(text) {
				all = append(all, filepath.ToSlash(filepath.Dir(path))+": "+strings.TrimSpace(line))
			}
		}
	}
	slices.Sort(all)
	return all
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
