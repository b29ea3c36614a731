//go:build integration

package integration

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs; it needs 10m to settle")

const (
	soakOrdersPerSecond = 4000
	// Event time runs this much faster than the clock, so that state expires many times over.
	soakSpeed = 10
	// The long join's state is several times its memory_limit.
	soakJobs = `SET memory_limit = '16 MB';
CREATE JOB paid AS INSERT INTO results SELECT shop, window_start, SUM(amount)
  FROM orders o JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) USING (id) GROUP BY shop, TUMBLE(o.ts, 10 SECONDS);
CREATE JOB unpaid AS INSERT INTO results SELECT shop, window_start, COUNT(note)
  FROM orders o LEFT JOIN payments p WITHIN (0 SECONDS, 15 MINUTES) USING (id) WHERE p.id IS NULL GROUP BY shop, TUMBLE(o.ts, 1 MINUTE);
CREATE JOB buyers AS INSERT INTO results SELECT shop, window_start, COUNT(DISTINCT buyer) FROM orders GROUP BY shop, HOP(ts, 30 SECONDS, 5 MINUTES);
CREATE JOB visits AS INSERT INTO results SELECT buyer, window_start, COUNT(*) FROM DEDUP(orders, key => id, within => 1 MINUTE) GROUP BY buyer, SESSION(ts, 30 SECONDS);
CREATE MATERIALIZED VIEW totals AS SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop;`
	soakMemoryCapMiB = 256
)

func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("it runs only with -soak 30m")
	}
	k, p := startKafka(t), buildProgram(t)
	orders, payments, results := k.newTopic(t, "orders", 3, nil), k.newTopic(t, "payments", 2, nil), k.newTopic(t, "results", 2, nil)
	with := func(topic string) string {
		return fmt.Sprintf(" WITH (connector = 'kafka', brokers = '%s', topic = '%s', format = 'csv');\n", k.Addr(), topic)
	}
	require(t, os.WriteFile(filepath.Join(p.dir, "soak.sql"), []byte(
		"CREATE STREAM orders (id BIGINT, shop INT, buyer INT, amount INT, note VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)"+with(orders)+
			"CREATE STREAM payments (id BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)"+with(payments)+
			"CREATE STREAM results (k INT, ts TIMESTAMP, n BIGINT)"+with(results)+soakJobs), 0o644))
	t.Setenv("STSQL_PASSWORD", "soak")
	port := strconv.Itoa(freePort(t))
	server, metrics := p.start("serve", "--data", "data", "--http", port, "soak.sql"), "http://stsql:soak@127.0.0.1:"+port+"/metrics"
	eventually(t, "the jobs", func() bool { return strings.Contains(get(metrics), `name="totals"`) })

	client, sent := k.client(t, kgo.RecordPartitioner(kgo.ManualPartitioner())), 0
	usage := map[string][]float64{}
	for began, tick := time.Now(), time.Tick(time.Second); time.Since(began) < *soak; <-tick {
		for range soakOrdersPerSecond {
			sendSoakOrder(t, client, orders, payments, sent)
			sent++
		}
		for what, amount := range usageOf(server.Process.Pid, filepath.Join(p.dir, "data"), get(metrics)) {
			usage[what] = append(usage[what], amount)
		}
	}
	require(t, client.Flush(t.Context()))
	if counted := p.run("--data", "data", "-c", "WAIT FOR JOB totals; SELECT SUM(n) FROM totals")[1]; counted != strconv.Itoa(sent) {
		t.Errorf("%s of %d orders have been counted", counted, sent)
	}
	if idle := p.run("--data", "data", "-c", "SELECT name, state, error FROM sys.jobs WHERE state <> 'running' OR rows_out = 0")[1:]; len(idle) > 0 {
		t.Errorf("these jobs are not at work: %q", idle)
	}
	t.Logf("%d orders\n%s", sent, strings.Join(p.run("--data", "data", "-c", "SELECT * FROM sys.jobs"), "\n"))
	for what, amounts := range usage {
		third := len(amounts) / 3
		first, middle, last := slices.Max(amounts[:third]), slices.Max(amounts[third:2*third]), slices.Max(amounts[2*third:])
		if t.Logf("%s, at most in each third: %.0f, %.0f, %.0f", what, first, middle, last); last > 1.15*max(first, middle) {
			t.Errorf("%s has grown", what)
		}
	}
	if peak := slices.Max(usage["memory, MiB"]); peak > soakMemoryCapMiB {
		t.Errorf("the server has used %.0f MiB", peak)
	}
	server.kill()
}

// sendSoakOrder sends an order, which now and then is late, and mostly its payment too. Buyers come and go.
func sendSoakOrder(t *testing.T, client *kgo.Client, orders, payments string, id int) {
	now := 1_700_000_000_000 + id*1000*soakSpeed/soakOrdersPerSecond
	ordered := now - rand.IntN(4000)
	if rand.IntN(1000) == 0 {
		ordered -= 3_600_000
	}
	order := fmt.Appendf(nil, "%d,%d,%d,%d,%060d,%d", id, rand.IntN(200), id/20+rand.IntN(500), rand.IntN(1000), id, ordered)
	client.Produce(t.Context(), &kgo.Record{Topic: orders, Partition: int32(id % 3), Value: order}, nil)
	if rand.IntN(10) > 0 {
		client.Produce(t.Context(), &kgo.Record{Topic: payments, Partition: int32(id % 2), Value: fmt.Appendf(nil, "%d,%d", id, now)}, nil)
	}
}

// usageOf returns what a server holds now. A file that goes while it is looked at counts as empty.
func usageOf(pid int, data, metrics string) map[string]float64 {
	number := func(text, name string) (n float64) {
		if m := regexp.MustCompile(`(?m)^` + name + `\s+(\d+)`).FindStringSubmatch(text); m != nil {
			n, _ = strconv.ParseFloat(m[1], 64)
		}
		return n
	}
	var bytes int64
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	_ = filepath.WalkDir(data, func(path string, _ fs.DirEntry, _ error) error { add(path); return nil })
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, path := range open {
		if target, _ := os.Readlink(path); strings.HasSuffix(target, "(deleted)") { // a scratch file has no name
			add(path)
		}
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return map[string]float64{
		"memory, MiB": number(string(status), "VmRSS:") / 1024, "goroutines": number(metrics, "go_goroutines"),
		"open files": float64(len(open)), "disk, MiB": float64(bytes) / (1 << 20),
	}
}
