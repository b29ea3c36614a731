//go:build integration

package integration

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/bench/workload"
)

// onFlink runs pipelines both in stsql and on a cluster, in a folder of its own.
type onFlink struct {
	program
	cluster *flinkCluster
	kafka   kafkaBroker
}

func TestPipelinesOnFlink(t *testing.T) {
	cluster := launchFlink(t)
	built, kafka := buildProgram(t), startKafka(t)
	cluster.await()
	for _, each := range []struct {
		name string
		test func(onFlink)
	}{
		{"operators", onFlink.testOperators}, {"orders", onFlink.testOrderWorkload}, {"examples", onFlink.testExamples}, {"tables", onFlink.testTables},
		{"errors", onFlink.testErrors}, {"handover", onFlink.testHandover}, {"kill", onFlink.testKilledTaskManager},
	} {
		t.Run(each.name, func(t *testing.T) { each.test(onFlink{program{t, built.binary, t.TempDir()}, cluster, kafka}) })
	}
}

func (f onFlink) write(name, text string) {
	require(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o644))
}

func (f onFlink) read(path string) string {
	text, err := os.ReadFile(path)
	require(f.t, err)
	return string(text)
}

func (f onFlink) flink(verb string, args ...string) (rows [][]string) {
	f.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.Join(f.run(append([]string{"flink", verb, "--gateway", f.cluster.gateway}, args...)...), "\n"))).ReadAll()
	require(f.t, err)
	return rows[1:]
}

// submit returns the IDs of the jobs.
func (f onFlink) submit(sql string, flags ...string) (ids []string) {
	f.t.Helper()
	f.write("pipeline.sql", sql)
	for _, row := range f.flink("submit", append(flags, "pipeline.sql")...) {
		ids = append(ids, row[0])
	}
	return ids
}

// finish runs a pipeline to the end of its input.
func (f onFlink) finish(sql string, flags ...string) {
	f.t.Helper()
	ids := f.submit(sql, append(flags, "--bounded", "--results", "results", "--property", "restart-strategy.type=none")...)
	for _, id := range ids {
		eventually(f.t, "the end of a job", func() bool {
			return regexp.MustCompile(`"(FINISHED|FAILED)"`).MatchString(get(f.cluster.jobManager + "/jobs/" + id + "/status"))
		})
	}
	for _, row := range f.flink("status", append(ids, "--job-manager", f.cluster.jobManager)...) {
		if row[2] != "FINISHED" {
			f.t.Errorf("job %s is %s: %s", row[1], row[2], row[4])
		}
	}
}

var materializedView = regexp.MustCompile(`(?s)CREATE MATERIALIZED VIEW (\w+)`)

// compare expects each materialized view to have the rows in Flink that its query gives in stsql.
func (f onFlink) compare(sql string, flags ...string) {
	f.t.Helper()
	f.finish(sql, flags...)
	for _, m := range materializedView.FindAllStringSubmatchIndex(sql, -1) {
		name, end := sql[m[2]:m[3]], m[1]+regexp.MustCompile(`;\n\n|;\n[A-Z]|;\s*$`).FindStringIndex(sql[m[1]:])[0]
		f.expectResult(name, asViews(sql[:end])+";")
	}
}

// asViews leaves a pipeline's jobs out, and makes its materialized views plain ones.
func asViews(sql string) string {
	return regexp.MustCompile(`(?s)CREATE JOB.*?;`).ReplaceAllString(strings.ReplaceAll(sql, "MATERIALIZED VIEW", "VIEW"), "")
}

// expectResult has stsql read what Flink has written, so that both are spelled alike.
func (f onFlink) expectResult(view, setup string) {
	f.t.Helper()
	described, err := csv.NewReader(strings.NewReader(strings.Join(f.run("-c", setup+"DESCRIBE "+view), "\n"))).ReadAll()
	require(f.t, err)
	var columns []string
	for _, row := range described[1:] {
		columns = append(columns, `"`+strings.ReplaceAll(row[0], `"`, `""`)+`" `+row[1])
	}
	f.write("flink.jsonl", f.addUp(filepath.Join(f.dir, "results", view)))
	got := f.run("--format", "jsonl", "-c", setup+"CREATE STREAM flink ("+strings.Join(columns, ", ")+") WITH (connector = 'file', path = 'flink.jsonl'); SELECT * FROM flink")
	f.expectSame(view, got, f.run("--format", "jsonl", "-c", setup+"SELECT * FROM "+view))
}

func (f onFlink) expectSame(what string, got, want []string) {
	f.t.Helper()
	slices.Sort(got)
	if slices.Sort(want); len(want) == 0 {
		f.t.Errorf("%s has no rows in stsql", what)
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			f.t.Errorf("%s has %d rows in Flink and %d in stsql, which differ from here on:\nFlink %s\nstsql %s", what, len(got), len(want), got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
			return
		}
	}
}

// addUp returns the JSON Lines in a folder or, if they are Debezium's, the rows that they leave.
func (f onFlink) addUp(folder string) string {
	paths, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	counts := map[string]int{}
	for _, path := range paths {
		for line := range strings.Lines(f.read(path)) {
			var change struct {
				Op            string
				Before, After json.RawMessage
			}
			switch require(f.t, json.Unmarshal([]byte(line), &change)); change.Op {
			case "c":
				counts[string(change.After)]++
			case "d":
				counts[string(change.Before)]--
			default:
				counts[strings.TrimSpace(line)]++
			}
		}
	}
	var all strings.Builder
	for line, count := range counts {
		if count < 0 {
			f.t.Fatalf("Flink has taken back %s more often than it has given it", line)
		}
		all.WriteString(strings.Repeat(line+"\n", count))
	}
	return all.String()
}

func (f onFlink) testOperators() {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(values ...any) any { return values[random.IntN(len(values))] }
	var a, b, days strings.Builder
	start := time.Date(2026, 3, 28, 0, 0, 0, 0, time.UTC) // Oslo's clocks go forward on the next day
	for id := range 600 {
		// No two rows of a stream have one time, and none is late.
		ts := start.Add(time.Duration(id/4*4+(id*3+1)%4) * 500 * time.Millisecond)
		seen := start.Add(time.Duration(id)*7*time.Minute + 123456*time.Microsecond)
		spelled := pick(seen.Format(time.RFC3339Nano), seen.In(time.FixedZone("", -12600)).Format(time.RFC3339Nano), seen.Format("2006-01-02 15:04:05.000Z0700"),
			seen.Add(72*time.Hour).Format("2006-01-02 15:04:05.999999"), seen.UnixMilli(), seen.Unix())
		row, err := json.Marshal(map[string]any{
			"id": id, "k": pick("north", "south", "上海", "", nil), "i": pick(-3, 0, 1, 2, 4, 4, 2147483647/4, nil), "d": json.Number(fmt.Sprintf("%.2f", float64(random.IntN(400)-200)/20)),
			"f": float64(random.IntN(200)-100) / 4, "t": pick("abc", " abcab ", "", "12", "1.5", "café", "it's 上海", nil), "seen": pick(spelled, spelled, nil),
			"sizes": pick([]int{}, []int{1}, []int{id, 2}, nil), "place": pick(map[string]int{"x": id}, nil), "ts": ts.Format(time.RFC3339Nano),
		})
		require(f.t, err)
		fmt.Fprintf(&a, "%s\n", row)
		fmt.Fprintf(&b, "%d,%s,%v,%s\n", id, pick("north", "south", "west", ""), pick(1, 4, ""), ts.Add(time.Second).Format("2006-01-02 15:04:05.000"))
		fmt.Fprintf(&days, `{"seen": %q}`+"\n", seen.Format(time.RFC3339))
	}
	f.write("a.jsonl", a.String())
	f.write("b.csv", b.String())
	f.write("days.jsonl", days.String())
	f.compare(f.read("testdata/flink/operators.sql"))
}

func (f onFlink) testOrderWorkload() {
	// In more files than Flink has tasks to read them.
	data, err := workload.Orders(40_000, 3, 1).Dataset(f.t.Context(), f.t.TempDir())
	require(f.t, err)
	var sql string
	for i, name := range data.Queries {
		setup, query, err := data.SQL("stsql", name)
		if require(f.t, err); i == 0 {
			sql = strings.Join(setup, ";\n") + ";\n"
		}
		sql += "CREATE MATERIALIZED VIEW of_" + name + " AS " + query + ";\n"
	}
	f.compare(sql, "--parallelism", "2")
}

// testExamples gives each example's rows to Kafka, in place of the local streams of its test.
func (f onFlink) testExamples() {
	f.compare(strings.NewReplacer("path = '", "path = '"+must(filepath.Abs("../../examples/orders"))+"/", "SELECT window_start", "CREATE MATERIALIZED VIEW revenue AS SELECT window_start").
		Replace(withoutComments(f.read("../../examples/orders/orders.sql"))))
	for _, name := range []string{"running_totals", "takings"} {
		sql := strings.ReplaceAll(withoutComments(f.read("../../examples/"+name+".sql")), "localhost:9092", f.kafka.Addr())
		sql = regexp.MustCompile(`topic = '\w+'`).ReplaceAllStringFunc(sql, func(option string) string {
			return "topic = '" + f.kafka.newTopic(f.t, name+"-"+strings.Split(option, "'")[1], 1, nil) + "'"
		})
		sql = strings.Replace(sql, ", within => 10 MINUTES", "", 1) // as the refusal advises
		declarations := strings.Join(regexp.MustCompile(`(?s)CREATE .*?;`).FindAllString(sql, -1), "\n") + "\n"
		f.run("-c", asViews(declarations)+strings.Join(regexp.MustCompile(`(?s)INSERT INTO \w+ VALUES.*?;`).FindAllString(sql, -1), "\n"))
		if f.compare(declarations); name == "takings" {
			f.expectSame("alerts", f.run("-c", asViews(declarations)+"SELECT * FROM alerts")[1:], []string{"3,south"})
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withoutComments(sql string) string { return regexp.MustCompile(`--.*`).ReplaceAllString(sql, "") }

func (f onFlink) topic(name string, partitions int) string {
	return fmt.Sprintf("connector = 'kafka', brokers = '%s', topic = '%s'", f.kafka.Addr(), f.kafka.newTopic(f.t, name, partitions, nil))
}

func (f onFlink) testTables() {
	postgres := startPostgres(f.t)
	postgres.exec(f.t, `CREATE TABLE shops (shop text PRIMARY KEY, city text, opened timestamptz); CREATE TABLE totals (shop text PRIMARY KEY, total numeric(38,2), last timestamptz);
		INSERT INTO shops VALUES ('north', 'Oslo', '2020-01-01 01:02:03.456789Z'), ('south', 'Lima', NULL)`)
	declarations := `CREATE STREAM sales (id INT, shop VARCHAR, currency VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND) WITH (` + f.topic("sales", 1) + `);
CREATE TABLE rates (currency VARCHAR PRIMARY KEY, rate DECIMAL(6,3), ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND) WITH (` + f.topic("rates", 1) + `);
CREATE TABLE shops (shop VARCHAR PRIMARY KEY, city VARCHAR, opened TIMESTAMP) WITH (` + postgres.with("shops") + `);
CREATE TABLE fetched (shop VARCHAR PRIMARY KEY, city VARCHAR) WITH (lookup = 'on_demand', ` + postgres.with("shops") + `);
CREATE TABLE totals (shop VARCHAR PRIMARY KEY, total DECIMAL(38,2), last TIMESTAMP) WITH (` + postgres.with("totals") + `);
CREATE TABLE counts (parity INT PRIMARY KEY, n BIGINT) WITH (` + f.topic("counts", 3) + `);
`
	f.run("-c", declarations+`INSERT INTO rates VALUES ('EUR', 1.1, '2026-01-01 00:00:00'), ('NOK', 0.1, '2026-01-01 00:00:00'), ('EUR', 1.2, '2026-01-01 00:00:10');
		INSERT INTO sales VALUES (1, 'north', 'EUR', 10, '2026-01-01 00:00:09'), (2, 'south', 'EUR', 20, '2026-01-01 00:00:10'), (3, 'west', 'USD', 5, '2026-01-01 00:00:11.000001');
		INSERT INTO counts VALUES (0, 99), (1, 99)`)
	const totals, counts = "SELECT shop, SUM(amount), MAX(ts) FROM sales GROUP BY shop", "SELECT id % 2, COUNT(*) FROM sales GROUP BY id % 2"
	f.compare(declarations + "CREATE JOB to_postgres AS INSERT INTO totals " + totals + ";\nCREATE JOB to_topic AS INSERT INTO counts " + counts + `;
CREATE MATERIALIZED VIEW enriched AS SELECT id, s._offset AS place, amount * rate AS dollars FROM sales s LEFT JOIN rates FOR SYSTEM_TIME AS OF s.ts r ON r.currency = s.currency;
CREATE MATERIALIZED VIEW located AS SELECT id, p.city, opened, f.city AS fetched FROM sales s LEFT JOIN shops p ON p.shop = s.shop AND p.city <> 'Lima'
  JOIN fetched f ON f.shop = s.shop;
CREATE MATERIALIZED VIEW latest AS SELECT currency, rate FROM rates;
`)
	for table, query := range map[string]string{"totals": totals, "counts": counts} {
		f.expectSame(table, f.run("-c", declarations+"SELECT * FROM "+table)[1:], f.run("-c", declarations+query)[1:])
	}
	// Flink's records replace stsql's only if they have the same keys, and so partitions.
	if keys := slices.Compact(slices.Sorted(slices.Values(f.kafka.committed(f.t, "tables-counts", "%k %p")))); len(keys) != 2 {
		f.t.Error(keys)
	}
}

func (f onFlink) refused(part string, args ...string) {
	f.t.Helper()
	running := f.start(append([]string{"flink"}, append(args, "--gateway", f.cluster.gateway)...)...)
	if err := running.Wait(); err == nil || !strings.Contains(running.stderr.String(), part) || running.stderr.Len() > 1000 || strings.Contains(running.stderr.String(), "hunter2") {
		f.t.Errorf("got %v and %s, want %q", err, &running.stderr, part)
	}
}

func (f onFlink) testErrors() {
	f.write("bad.jsonl", `{"ts": "soon"}`)
	const bad = "CREATE STREAM s (ts TIMESTAMP) WITH (connector = 'file', path = 'bad.jsonl'); CREATE MATERIALIZED VIEW failing AS SELECT * FROM s;"
	f.write("mysql.sql", bad+`CREATE TABLE m (ts TIMESTAMP PRIMARY KEY) WITH (connector = 'mysql', url = 'mysql://u:hunter2@127.0.0.1:1/db', table = 't');
		CREATE JOB unplanned AS INSERT INTO m SELECT * FROM s`)
	f.refused("Could not find any jdbc", "submit", "mysql.sql")
	f.refused("the cluster has no job unplanned", "status", "unplanned")

	ids := f.submit(bad)
	eventually(f.t, "the reason of a failure", func() bool {
		return strings.Contains(f.flink("status", ids[0], "--job-manager", f.cluster.jobManager)[0][4], "soon")
	})
	f.refused("running a job named failing already", "submit", "pipeline.sql")
	if cancelled := f.flink("cancel", "failing"); cancelled[0][0] != ids[0] {
		f.t.Error(cancelled)
	}
}

// sales is a pipeline from two topics to others: windows over a join, an outer join, and a filter.
type sales struct {
	onFlink
	streams string
	rows    int
}

var salesJobs = map[string]string{
	"windows": "SELECT o.shop, window_start, COUNT(*), SUM(p.paid) FROM orders o JOIN payments p WITHIN (0 SECONDS, 20 SECONDS) USING (id) GROUP BY o.shop, HOP(o.ts, 10 SECONDS, 30 SECONDS)",
	"unpaid":  "SELECT o.shop, o.ts, o.id, p.paid FROM orders o LEFT JOIN payments p WITHIN (0 SECONDS, 10 SECONDS) USING (id)",
	"plain":   "SELECT shop, ts, id, NULL FROM orders WHERE id % 3 = 0",
}

func (f onFlink) newSales() *sales {
	s := &sales{onFlink: f, streams: `SET checkpoint_interval = '500 milliseconds';
		CREATE STREAM orders (id BIGINT, shop VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS) WITH (key = 'id', idle_timeout = 'off', ` + f.topic("orders", 3) + `);
		CREATE STREAM payments (id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 20 SECONDS) WITH (key = 'id', idle_timeout = 'off', ` + f.topic("payments", 2) + `);`}
	for name := range salesJobs {
		s.streams += "CREATE STREAM " + name + " (shop VARCHAR, ts TIMESTAMP, n BIGINT, paid DECIMAL(38,2)) WITH (key = 'shop', " + f.topic(name, 2) + ");"
	}
	return s
}

// pipeline has job names that are the test's own.
func (s *sales) pipeline() (sql string, names []string) {
	sql = s.streams
	for target, query := range salesJobs {
		names = append(names, filepath.Base(s.t.Name())+"_"+target)
		sql += "CREATE JOB " + names[len(names)-1] + " AS INSERT INTO " + target + " " + query + ";"
	}
	return sql, names
}

// feed adds 100 seconds of orders, most of which are paid within 15 seconds.
func (s *sales) feed() {
	var orders, payments []string
	for range 1000 {
		ts := 1767225600000 + s.rows*100
		orders = append(orders, fmt.Sprintf("(%d, 'shop %d', epoch_ms(%d))", s.rows, s.rows%7, ts-s.rows%5*700))
		if s.rows%9 > 0 {
			payments = append(payments, fmt.Sprintf("(%d, %d.25, epoch_ms(%d))", s.rows, s.rows%50, ts+s.rows%16*1000))
		}
		s.rows++
	}
	s.write("feed.sql", s.streams+"INSERT INTO orders VALUES "+strings.Join(orders, ",")+"; INSERT INTO payments VALUES "+strings.Join(payments, ","))
	s.run("feed.sql")
}

func (s *sales) rowsOf(query string) []string { return s.run("-c", s.streams+query)[1:] }

func (f onFlink) testHandover() {
	s := f.newSales()
	sql, names := s.pipeline()
	s.feed()
	s.feed()
	f.run("--data", "data", "-c", sql+"WAIT FOR JOB "+strings.Join(names, "; WAIT FOR JOB "))
	s.feed()
	f.finish(sql, "--from-data", "data", "--parallelism", "2")
	for target, query := range salesJobs {
		got, want := s.rowsOf("SELECT * FROM "+target), s.rowsOf(query)
		once := slices.Compact(slices.Sorted(slices.Values(got)))
		f.expectSame(target, once, want)
		// Only what lies within the lags and the bounds of the cut may repeat.
		if repeats := len(got) - len(once); repeats > len(want)/10 || target == "plain" && repeats > 0 {
			f.t.Errorf("%s has %d repeats among %d rows", target, repeats, len(want))
		}
	}
}

func (f onFlink) testKilledTaskManager() {
	s := f.newSales()
	sql, names := s.pipeline()
	s.feed()
	ids := f.submit(sql, "--parallelism", "2")
	hasWindows := func(n int) func() bool {
		return func() bool { return len(f.kafka.committed(f.t, "kill-windows", "%s")) >= n }
	}
	eventually(f.t, "the first windows", hasWindows(1))
	s.feed()
	require(f.t, f.cluster.taskManagers[0].Process.Kill())
	f.cluster.addTaskManager()
	s.feed()
	s.feed()

	// All that lies a minute before the last rows is final.
	const isFinal = " WHERE ts < epoch_ms(1767225600000) + 300 SECONDS"
	for target, query := range salesJobs {
		want := s.rowsOf("SELECT * FROM (" + query + ") AS r (shop, ts, n, paid)" + isFinal)
		var got []string
		eventually(f.t, "the rows of "+target, func() bool {
			got = s.rowsOf("SELECT * FROM " + target + isFinal)
			return len(got) >= len(want)
		})
		f.expectSame(target, got, want)
	}
	if !slices.ContainsFunc(f.flink("status", append(ids, "--job-manager", f.cluster.jobManager)...), func(row []string) bool { return row[4] != "" }) {
		f.t.Error("no job had a task on the task manager that was killed")
	}
	saved := f.flink("cancel", append(names, "--savepoint-dir", "file://"+filepath.Join(f.dir, "saved"))...)
	if len(saved) != len(names) || !strings.Contains(saved[0][2], "saved/savepoint-") {
		f.t.Error(saved)
	}
}
