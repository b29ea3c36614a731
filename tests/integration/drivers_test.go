//go:build integration

package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/connector/mysql"
	"stsql/internal/connector/postgres"
	"stsql/internal/connector/redis"
	"stsql/internal/diag"
)

var usersLayout = external.Layout{Key: []int{1, 0}, Fields: []column.Field{
	{Name: "name", Type: column.Varchar}, {Name: "id", Type: column.BigInt}, {Name: "score", Type: column.Decimal(5, 2)},
}}

func (s *server) users(t *testing.T, url string) external.Table {
	open, options := mysql.New, map[string]string{"url": url, "table": "users"}
	switch s.connector {
	case "postgres":
		open = postgres.New
	case "redis":
		open, options = redis.New, map[string]string{"url": url, "key": "user:{id}:{name}"}
	}
	table, err := open(options, usersLayout)
	require(t, err)
	t.Cleanup(table.Close)
	return table
}

func spelled(b *column.Batch) (rows []string) {
	for row := range b.Rows {
		values := slices.Repeat([]string{"NULL"}, len(b.Columns))
		for i, v := range b.Columns {
			if !v.IsNull(row) {
				values[i] = external.Text(v, row)
			}
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	slices.Sort(rows)
	return rows
}

func TestDriversRead(t *testing.T) { forEachServer(t, testDriverReads) }

func TestRedisClusterIsRefused(t *testing.T) {
	s := startRedis(t, "--cluster-enabled", "yes", "--cluster-port", fmt.Sprint(freePort(t)))
	err := s.users(t, s.url).Scan(t.Context(), func(*column.Batch) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "Cluster is not supported") {
		t.Error(err)
	}
}

func testDriverReads(t *testing.T, s *server) {
	const users = 3000 // several batches
	var values []string
	for id := range users {
		if values = append(values, fmt.Sprintf("(%d, 'u''%d', %d.5)", id, id, id%100)); s.redis != nil {
			require(t, s.redis.HSet(t.Context(), fmt.Sprintf("user:%d:u'%d", id, id), "Score", fmt.Sprint(id%100, ".5")).Err())
		}
	}
	if s.db != nil {
		s.exec(t, `CREATE TABLE users (id INT, name VARCHAR(20), "Score" DECIMAL(5,2), PRIMARY KEY (id, name)); INSERT INTO users VALUES `+strings.Join(values, ","))
	}
	table := s.users(t, s.url)
	all, err := usersLayout.Collect(func(emit func(*column.Batch) error) error { return table.Scan(t.Context(), emit) })
	require(t, err)
	if rows := slices.Compact(spelled(all)); len(rows) != users || rows[0] != "u'0|0|0.50" {
		t.Errorf("the scan has %d rows, from %s", len(rows), rows[0])
	}

	keys := column.NewBatch([]column.Type{column.BigInt, column.Varchar})
	for id, name := range map[int64]string{7: "u'7", 2999: "u'2999", 8: "u'7", 1 << 40: "u'0", 9: "\x00", 10: "' OR ''='"} {
		keys.Columns[0].Ints = append(keys.Columns[0].Ints, id)
		keys.Columns[1].AppendText([]byte(name))
		keys.Rows++
	}
	fetch := func() {
		t.Helper()
		found, err := table.Fetch(t.Context(), keys)
		require(t, err)
		if rows := spelled(found); !slices.Equal(rows, []string{"u'2999|2999|99.50", "u'7|7|7.50"}) {
			t.Errorf("fetched %q", rows)
		}
	}
	fetch()
	s.kill()
	if _, err := table.Fetch(t.Context(), keys); !diag.IsPassing(err) || strings.Contains(err.Error(), serverPassword) {
		t.Errorf("in an outage: %v", err)
	}
	s.restart(t)
	fetch()

	_, err = s.users(t, strings.Replace(s.url, serverPassword, "mistaken", 1)).Fetch(t.Context(), keys)
	if err == nil || diag.IsPassing(err) || diag.From(err).Hint != external.CheckLogin || strings.Contains(err.Error(), "mistaken") {
		t.Errorf("with a wrong password: %v", err)
	}
}
