//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Most rows are written once or twice and some are deleted, so a Part that is lost or applied out of turn shows at the end.
const (
	cartsColumns = "(cart INT PRIMARY KEY, n BIGINT, total BIGINT)"
	cartsQuery   = "SELECT cart, COUNT(*) AS n, SUM(amount) AS total FROM items GROUP BY cart HAVING SUM(amount) % 3 <> 0"
)

func TestKilledJobsWriteToTablesExactlyOnce(t *testing.T) {
	servers, p := []*server{startRedis(t), startPostgres(t), startMariaDB(t)}, buildProgram(t)
	endInput := feedItems(t, filepath.Join(p.dir, "items.csv"))
	const source = "CREATE STREAM items (cart INT, amount INT) WITH (connector = 'file', path = 'items.csv', header = false, follow = true);"
	script := source + "SET checkpoint_interval = '20 milliseconds';"
	for _, s := range servers {
		s.create(t, "carts "+cartsColumns)
		script += fmt.Sprintf("CREATE TABLE in_%s %s WITH (%s); CREATE JOB to_%[1]s AS INSERT INTO in_%[1]s %[4]s;", s.connector, cartsColumns, s.with("carts", "cart"), cartsQuery)
	}
	p.run("--data", "data", "-c", script)

	for kill := 1; kill <= *kills; kill++ {
		s := servers[rand.IntN(len(servers))]
		published := s.lastPart(t)
		running := p.start("--data", "data", "--parallelism", fmt.Sprint(1+rand.IntN(6)), "-c", "SELECT cart FROM items WHERE cart < 0 EMIT FINAL")
		if kill%3 > 0 { // the others are killed while they recover, or soon after
			eventually(t, "new rows in "+s.connector, func() bool { return s.lastPart(t) > published })
		}
		time.Sleep(rand.N(200 * time.Millisecond))
		if kill%4 == 0 { // under a running process
			servers[kill/4%len(servers)].restart(t)
			time.Sleep(rand.N(200 * time.Millisecond))
		}
		running.kill()
	}
	endInput()

	want := normalized(p.run("-c", source+cartsQuery))
	if t.Logf("the answer has %d rows", len(want)); len(want) < 10**kills {
		t.Error("that is too few")
	}
	for _, s := range servers {
		got := normalized(p.run("--data", "data", "-c", fmt.Sprintf("WAIT FOR JOB to_%s; SELECT * FROM in_%[1]s", s.connector)))
		if !slices.Equal(got, want) {
			t.Errorf("%s: %d rows differ from the %d of an uninterrupted run", s.connector, len(got), len(want))
		}
	}
}

// lastPart returns the progress of the only job that writes to the server.
func (s *server) lastPart(t *testing.T) (part int) {
	if s.db != nil {
		require(t, s.db.QueryRowContext(t.Context(), "SELECT part FROM stsql_progress").Scan(&part))
		return part
	}
	require(t, s.redis.HGet(t.Context(), s.redis.Keys(t.Context(), "stsql:progress:*").Val()[0], "part").Scan(&part))
	return part
}

// feedItems keeps appending to a file until end is called.
func feedItems(t *testing.T, path string) (end func()) {
	file, err := os.Create(path)
	require(t, err)
	ending, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		defer file.Close()
		for cart, tick := 0, time.Tick(10*time.Millisecond); ; cart += 5 {
			var lines strings.Builder
			for range 10 {
				fmt.Fprintf(&lines, "%d,%d\n", cart+rand.IntN(200), rand.IntN(1000))
			}
			if _, err := file.WriteString(lines.String()); err != nil {
				ended <- err
				return
			}
			select {
			case <-tick:
			case <-t.Context().Done():
				return
			case <-ending:
				ended <- nil
				return
			}
		}
	}()
	return func() {
		close(ending)
		require(t, <-ended)
	}
}
