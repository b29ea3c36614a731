//go:build integration

package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
)

var kills = flag.Int("kills", 12, "how often TestKilledJobsWriteExactlyOnce kills stsql")

const paidQuery = `SELECT shop, window_start, COUNT(*) AS n, SUM(amount) AS total
	FROM orders o JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) USING (id) GROUP BY shop, TUMBLE(o.ts, 5 SECONDS)`

func TestKilledJobsWriteExactlyOnce(t *testing.T) {
	k, p := startKafka(t), buildProgram(t)
	orders, payments, paid := k.newTopic(t, "orders", 3, nil), k.newTopic(t, "payments", 2, nil), k.newTopic(t, "paid", 3, nil)
	kafka := func(topic string) string {
		return fmt.Sprintf("connector = 'kafka', brokers = '%s', topic = '%s', format = 'csv'", k.Addr(), topic)
	}
	const columns = "(shop INT, window_start TIMESTAMP, n BIGINT, total BIGINT)"
	sources := `CREATE STREAM orders (id INT, shop INT, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (idle_timeout = 'off', ` + kafka(orders) + `);
		CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (idle_timeout = 'off', ` + kafka(payments) + `);`
	p.run("--data", "data", "-c", sources+`SET checkpoint_interval = '100 milliseconds';
		CREATE STREAM topic `+columns+` WITH (key = 'shop', `+kafka(paid)+`);
		CREATE STREAM files `+columns+` WITH (connector = 'file', path = 'files', format = 'csv', header = false);
		CREATE JOB to_topic AS INSERT INTO topic `+paidQuery+`;
		CREATE JOB to_files AS INSERT INTO files `+paidQuery+`;
		CREATE MATERIALIZED VIEW in_view AS `+paidQuery)

	endInput := feedOrders(t, k, orders, payments)
	for kill := 1; kill <= *kills; kill++ {
		published := len(p.published())
		running := p.start("--data", "data", "--parallelism", fmt.Sprint(1+rand.IntN(6)), "-c", "SELECT n FROM in_view WHERE n < 0 EMIT FINAL")
		if kill%3 > 0 { // the others are killed while they recover, or soon after
			began := time.Now()
			eventually(t, "a new file", func() bool { return len(p.published()) > published })
			t.Logf("process %d has published after %v", kill, time.Since(began).Round(time.Millisecond))
		}
		time.Sleep(rand.N(500 * time.Millisecond))
		if kill%25 == 4 { // under a running process, which is killed while it gets over that
			k.restart(t)
			time.Sleep(rand.N(4 * time.Second))
		}
		running.kill()
	}
	checkRetrying(t, k, filepath.Join(p.dir, "data"))
	endInput()

	got := map[string][]string{"the view": p.run("--data", "data", "-c", "WAIT FOR JOB to_topic; WAIT FOR JOB to_files; WAIT FOR JOB in_view; SELECT * FROM in_view")[1:]}
	got["the topic"], got["the files"] = k.committed(t, paid, "%s"), p.files()
	want := p.run("-c", sources+"CREATE MATERIALIZED VIEW once AS "+paidQuery+"; WAIT FOR JOB once; SELECT * FROM once")[1:]
	if t.Logf("the answer has %d rows", len(want)); len(want) < 10**kills {
		t.Error("that is too few")
	}
	for where, rows := range got {
		if rows, want := normalized(rows), normalized(want); !slices.Equal(rows, want) {
			t.Errorf("%s: %d rows, of which %d are distinct, differ from the %d of an uninterrupted run", where, len(rows), len(slices.Compact(rows)), len(want))
		}
	}
}

// checkRetrying stops the broker under running jobs. They run in this process, which can ask for their states.
func checkRetrying(t *testing.T, k kafkaBroker, data string) {
	session, err := engine.Open(engine.Config{Data: data})
	require(t, err)
	defer session.Close()
	allAre := func(state string) {
		query, err := parser.Parse(parser.Split(&diag.Source{Text: "SELECT name FROM sys.jobs WHERE state <> '" + state + "'"})[0])
		require(t, err)
		eventually(t, "all jobs are "+state, func() bool {
			var others rowCount
			require(t, session.Execute(t.Context(), query, &others))
			return others == 0
		})
	}
	allAre("running")
	k.Kill()
	allAre("retrying")
	k.restart(t)
	allAre("running")
}

// rowCount is an engine.Output.
type rowCount int

func (n *rowCount) Rows(engine.Result) format.Writer { return n }
func (*rowCount) Text(string) error                  { return nil }
func (*rowCount) Warn(string)                        {}
func (*rowCount) Flush() error                       { return nil }
func (*rowCount) Close() error                       { return nil }

func (n *rowCount) Write(b *column.Batch) error {
	*n += rowCount(b.Rows)
	return nil
}

// normalized sorts rows of CSV, and spells their times alike.
func normalized(rows []string) (spelled []string) {
	times := strings.NewReplacer("T", " ", "Z", "", ".000", "")
	for _, row := range rows {
		spelled = append(spelled, times.Replace(row))
	}
	slices.Sort(spelled)
	return spelled
}

// feedOrders keeps writing orders and payments, some of them late, until end is called.
func feedOrders(t *testing.T, k kafkaBroker, orders, payments string) (end func()) {
	client := k.client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	write := func(topic string, partition int, layout string, args ...any) {
		client.Produce(t.Context(), &kgo.Record{Topic: topic, Partition: int32(partition), Value: fmt.Appendf(nil, layout, args...)}, nil)
	}
	at := func(second int) string { return time.Unix(int64(1_700_000_000+second), 0).UTC().Format(time.DateTime) }
	var ending atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for id := 0; !ending.Load() && t.Context().Err() == nil; id++ {
			second := id / 40
			ordered := second - rand.IntN(3)
			if rand.IntN(100) == 0 {
				ordered -= 120
			}
			write(orders, id%3, "%d,%d,%d,%s", id, rand.IntN(50), rand.IntN(1000), at(ordered))
			write(payments, id%2, "%d,%s", id-rand.IntN(3)*rand.IntN(100), at(second))
			if id%40 == 0 {
				time.Sleep(20 * time.Millisecond)
			}
		}
	}()
	return func() {
		ending.Store(true)
		<-ended
		require(t, client.Flush(t.Context()))
	}
}

// program is the built stsql, and the folder in which it runs.
type program struct {
	t           *testing.T
	binary, dir string
}

func buildProgram(t *testing.T) program {
	p := program{t, filepath.Join(t.TempDir(), "stsql"), t.TempDir()}
	if output, err := exec.Command("go", "build", "-o", p.binary, "../../cmd/stsql").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return p
}

type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr strings.Builder
}

func (p program) start(args ...string) *process {
	running := &process{Cmd: exec.CommandContext(p.t.Context(), p.binary, args...), t: p.t}
	running.Dir, running.Stdout, running.Stderr = p.dir, &running.stdout, &running.stderr
	require(p.t, running.Start())
	return running
}

func (p *process) kill() {
	_ = p.Process.Kill()
	if _ = p.Wait(); p.ProcessState.Exited() || strings.Contains(p.stderr.String(), "has failed") {
		p.t.Fatalf("before it was killed, stsql ended or a job failed:\n%s", &p.stderr)
	}
}

// run returns the lines that stsql prints.
func (p program) run(args ...string) []string {
	p.t.Helper()
	running := p.start(args...)
	if err := running.Wait(); err != nil {
		p.t.Fatalf("stsql %q: %v\n%s", args, err, &running.stderr)
	}
	return linesOf(running.stdout.String())
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

func (p program) published() []string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, "files", "*.csv"))
	return paths
}

// files returns the lines of the published files.
func (p program) files() (lines []string) {
	for _, path := range p.published() {
		data, err := os.ReadFile(path)
		require(p.t, err)
		lines = append(lines, linesOf(string(data))...)
	}
	return lines
}
