package server

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"stsql/internal/server"
)

var (
	clients  = flag.Int("clients", 16, "how many clients TestAcknowledgedRowsAreCountedOnce has")
	kills    = flag.Int("kills", 2, "how often it kills the server")
	duration = flag.Duration("duration", 0, "how long it runs at least")
)

const (
	folderVariable = "STSQL_TEST_SERVE"
	jobGroups      = 4
)

// TestMain makes the test binary a server when asked, so that one can be killed which has the race detector.
func TestMain(m *testing.M) {
	dir := os.Getenv(folderVariable)
	if dir == "" {
		m.Run()
		return
	}
	config := defaultConfig(dir)
	config.Files, config.Log, config.MaxConnections = []string{filepath.Join(dir, "pipeline.sql")}, server.NewLog(os.Stderr), 1000
	child, err := server.Start(context.Background(), config)
	if err == nil {
		go func() {
			_, _ = os.Stdin.Read(make([]byte, 1)) // until the test ends, by whatever means
			child.Stop()
		}()
		err = child.Wait(nil)
	}
	if err != nil {
		server.LogError(config.Log, "serving", err)
	}
}

// pipeline has five jobs in each group: a total, a copy, a total of that copy, a table, and files.
func pipeline() string {
	sql := "CREATE STREAM events (client INT, seq BIGINT) WITH (partitions = 4);"
	for group := range jobGroups {
		sql += strings.ReplaceAll(`
			CREATE MATERIALIZED VIEW direct# AS SELECT client, COUNT(*) AS n, SUM(seq) AS total FROM events GROUP BY client;
			CREATE STREAM copy# (client INT, seq BIGINT);
			CREATE JOB copying# AS INSERT INTO copy# SELECT client, seq FROM events;
			CREATE MATERIALIZED VIEW chained# AS SELECT client, COUNT(*) AS n, SUM(seq) AS total FROM copy# GROUP BY client;
			CREATE TABLE upserted# (client INT PRIMARY KEY, n BIGINT, total BIGINT);
			CREATE JOB upserting# AS INSERT INTO upserted# SELECT client, COUNT(*), SUM(seq) FROM events GROUP BY client;
			CREATE STREAM files# (client INT, seq BIGINT) WITH (connector = 'file', path = 'shared/files#', format = 'csv');
			CREATE JOB writing# AS INSERT INTO files# SELECT client, seq FROM events;`, "#", fmt.Sprint(group))
	}
	return sql
}

// life is one process of the server.
type life struct {
	cmd     *exec.Cmd
	address string
	log     *logLines
	// killed is set just before the kill, and replaced closed once the next life serves.
	killed   atomic.Bool
	replaced chan struct{}
}

func startProcess(t *testing.T, dir string) *life {
	t.Helper()
	l := &life{cmd: exec.Command(os.Args[0]), log: newLogLines(), replaced: make(chan struct{})}
	l.cmd.Env, l.cmd.Stderr = append(os.Environ(), folderVariable+"="+dir), l.log
	_, err := l.cmd.StdinPipe()
	must(t, errors.Join(err, l.cmd.Start()))
	t.Cleanup(func() {
		l.kill()
		if text := l.log.String(); regexp.MustCompile(`DATA RACE|panic|"level":"ERROR"`).MatchString(text) {
			t.Errorf("the server has logged:\n%s", text)
		}
	})
	must(t, l.log.await(`"listen":`, 1))
	for line := range strings.Lines(l.log.String()) {
		var entry struct{ Listen string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Listen != "" {
			l.address = entry.Listen
		}
	}
	return l
}

func (l *life) kill() {
	if !l.killed.Swap(true) {
		_ = l.cmd.Process.Kill() // it may have ended
		_ = l.cmd.Wait()
	}
}

// load is the clients, and what they have been told.
type load struct {
	t                        *testing.T
	present                  atomic.Pointer[life]
	isOver                   atomic.Bool
	writes, rows, reads, cut atomic.Int64
}

// ledger is one client's rows, which are numbered from 0. A write is in doubt if the server was killed before it answered.
type ledger struct {
	next, acknowledged int64
	inDoubt            [][2]int64
}

func (l *load) runClient(id int, own *ledger) {
	random := rand.New(rand.NewPCG(uint64(id), 1))
	for !l.isOver.Load() {
		server := l.present.Load()
		conn, err := pgx.ConnectConfig(l.t.Context(), connectionConfig(server.address))
		for err == nil && !l.isOver.Load() {
			if err = l.write(conn, id, own, random); err == nil {
				err = l.read(conn, id, own, random)
			}
		}
		if conn != nil {
			conn.PgConn().Conn().Close()
		}
		switch {
		case err == nil, errors.Is(err, errLeaves):
		case !server.killed.Load() || errors.As(err, new(*pgconn.PgError)):
			l.t.Errorf("client %d: %v", id, err)
			l.isOver.Store(true)
		default:
			<-server.replaced
		}
	}
}

func (l *load) write(conn *pgx.Conn, id int, own *ledger, random *rand.Rand) (err error) {
	ctx, first := l.t.Context(), own.next
	switch random.IntN(3) {
	case 0:
		own.next++
		_, err = conn.Exec(ctx, "INSERT INTO events (client, seq, _partition) VALUES ($1, $2, $3)", id, first, random.IntN(4))
	case 1:
		own.next += 2
		_, err = conn.Exec(ctx, fmt.Sprintf("INSERT INTO events (client, seq, _partition) VALUES (%d, %d, 0), (%[1]d, %[2]d + 1, 3)", id, first))
	default:
		own.next += 1 + random.Int64N(50)
		_, err = conn.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"client", "seq"},
			pgx.CopyFromSlice(int(own.next-first), func(i int) ([]any, error) { return []any{id, first + int64(i)}, nil }))
	}
	if err != nil {
		own.inDoubt = append(own.inDoubt, [2]int64{first, own.next})
		l.cut.Add(1)
		return err
	}
	own.acknowledged += own.next - first
	l.writes.Add(1)
	l.rows.Add(own.next - first)
	return nil
}

var errLeaves = errors.New("the client vanishes in the middle of a live query")

// read checks that a total already counts all that the client has been told is stored.
func (l *load) read(conn *pgx.Conn, id int, own *ledger, random *rand.Rand) error {
	from := fmt.Sprint([]string{"direct", "chained", "upserted"}[random.IntN(3)], random.IntN(jobGroups))
	var n int64
	if err := conn.QueryRow(l.t.Context(), "SELECT COALESCE(MAX(n), 0) FROM "+from+" WHERE client = $1", id).Scan(&n); err != nil {
		return err
	}
	if l.reads.Add(1); n < own.acknowledged || n > own.next {
		l.t.Errorf("%s has %d rows of client %d, who has written from %d to %d", from, n, id, own.acknowledged, own.next)
	}
	if random.IntN(10) > 0 {
		return nil
	}
	rows, _ := conn.Query(l.t.Context(), "SELECT * FROM "+from+" EMIT CHANGES")
	if !rows.Next() {
		return rows.Err()
	}
	return errLeaves
}

func TestAcknowledgedRowsAreCountedOnce(t *testing.T) {
	r := &running{t: t, dir: t.TempDir()}
	r.write("shared/.keep", "")
	r.write("pipeline.sql", pipeline())
	l, ledgers := &load{t: t}, make([]ledger, *clients)
	l.present.Store(startProcess(t, r.dir))
	var all sync.WaitGroup
	for id := range ledgers {
		all.Go(func() { l.runClient(id, &ledgers[id]) })
	}
	for lives := 1; ; lives++ {
		enough, until := l.writes.Load()+int64(3**clients), time.Now().Add(*duration/time.Duration(*kills+1))
		for ticks := time.Tick(time.Millisecond); !l.isOver.Load() && (l.writes.Load() < enough || time.Now().Before(until)); {
			<-ticks
		}
		if lives > *kills || l.isOver.Load() {
			break
		}
		old := l.present.Load()
		old.kill()
		l.present.Store(startProcess(t, r.dir))
		close(old.replaced)
	}
	l.isOver.Store(true)
	all.Wait()
	t.Logf("%d writes of %d rows were acknowledged, %d cut short, and %d reads checked", l.writes.Load(), l.rows.Load(), l.cut.Load(), l.reads.Load())

	conn, err := pgx.ConnectConfig(t.Context(), connectionConfig(l.present.Load().address))
	must(t, err)
	defer conn.Close(t.Context())
	checkLedgers(&client{Conn: conn, t: t}, ledgers)
}

func checkLedgers(c *client, ledgers []ledger) {
	counts := map[[2]int64]int{}
	var row [2]int64
	rows, _ := c.Query(c.t.Context(), "SELECT client, seq FROM events")
	_, err := pgx.ForEachRow(rows, []any{&row[0], &row[1]}, func() error { counts[row]++; return nil })
	must(c.t, err)
	var totals []string
	for id, own := range ledgers {
		var n, sum int64
		for seq := range own.next {
			want := 1
			for _, write := range own.inDoubt { // all of its rows, or none
				if seq >= write[0] && seq < write[1] {
					want = min(counts[[2]int64{int64(id), write[0]}], 1)
				}
			}
			if got := counts[[2]int64{int64(id), seq}]; got != want {
				c.t.Fatalf("row %d of client %d is stored %d times", seq, id, got)
			}
			n, sum = n+int64(want), sum+int64(want)*seq
		}
		if n > 0 {
			totals = append(totals, fmt.Sprintf("%d|%d|%d", id, n, sum))
		}
	}
	for group := range jobGroups {
		c.exec(fmt.Sprint("WAIT FOR JOB writing", group))
		for _, sql := range []string{
			"SELECT * FROM direct%d", "SELECT * FROM chained%d", "SELECT * FROM upserted%d", "SELECT client, COUNT(*), SUM(seq) FROM files%d GROUP BY client",
		} {
			c.expect(strings.Join(totals, "\n"), fmt.Sprintf(sql+" ORDER BY client", group))
		}
	}
	c.expect(fmt.Sprint(5*jobGroups), "SELECT COUNT(*) FROM sys.jobs WHERE state = 'running'")
}
