package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestSessionsHaveTheirOwnSettings(t *testing.T) {
	r := start(t, "SET time_zone = 'Asia/Tokyo'")
	first, second := r.connect(), r.connect()
	first.exec("SET time_zone = 'Europe/Oslo'; CREATE STREAM s (n INT)")
	second.expect("UTC", "SHOW time_zone")
	second.expect("s|local", "SHOW STREAMS")
}

// Whatever the order, each statement succeeds or fails for a reason that its client can understand.
func TestClientsChangeObjectsAtOnce(t *testing.T) {
	r := start(t, "CREATE STREAM out (n INT) WITH (connector = 'file', path = 'shared/out', format = 'csv')")
	statements := []string{
		"CREATE STREAM IF NOT EXISTS s (n INT)", "CREATE STREAM IF NOT EXISTS s (n INT)", "DROP STREAM s", "CREATE OR REPLACE STREAM s (n INT, more INT)",
		"INSERT INTO s (n) VALUES (1)", "INSERT INTO s (n) SELECT n FROM s LIMIT 3", "SELECT COUNT(*) FROM s", "SELECT * FROM m", "INSERT INTO out VALUES (1)",
		"CREATE OR REPLACE MATERIALIZED VIEW m WITH (reset = true) AS SELECT COUNT(*) AS n FROM s", "DROP MATERIALIZED VIEW m", "DROP MATERIALIZED VIEW m",
		"PAUSE JOB m", "RESUME JOB m", "EXPLAIN JOB m", "SELECT * FROM sys.operators",
	}
	var all sync.WaitGroup
	written := make([]int, 6)
	for id := range written {
		c, random := r.connect(), rand.New(rand.NewPCG(uint64(id), 7))
		all.Go(func() {
			for range 150 {
				sql := statements[random.IntN(len(statements))]
				_, err := c.Exec(t.Context(), sql)
				e, _ := errors.AsType[*pgconn.PgError](err)
				if err == nil && strings.Contains(sql, " out ") {
					written[id]++
				} else if err != nil && (e == nil || !slices.Contains([]string{"42P01", "2BP01", "40001"}, e.Code)) {
					t.Errorf("%s: %v", sql, err)
				}
			}
		})
	}
	all.Wait()
	total := 0
	for _, n := range written {
		total += n
	}
	r.connect().expect(fmt.Sprint(total), "SELECT COUNT(*) FROM out")
}
