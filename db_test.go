package stsql_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"stsql"
)

func open(t *testing.T, dir, setup string) *stsql.DB {
	t.Helper()
	db, err := stsql.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	return db
}

func firstRow(t *testing.T, db *stsql.DB, query string, args ...any) *stsql.Rows {
	t.Helper()
	rows, err := db.Query(t.Context(), query, args...)
	if err != nil {
		t.Fatal(err)
	}
	if !rows.Next() {
		t.Fatal("there is no row:", rows.Err())
	}
	return rows
}

func TestValues(t *testing.T) {
	db := open(t, "", `CREATE STREAM s (b BOOLEAN, i INT, f DOUBLE, d DECIMAL(5,2), s VARCHAR, y BYTES, day DATE, ts TIMESTAMP,
		j JSON, a ARRAY<INT>, r ROW<x VARCHAR>, nothing INT)`)
	day, instant := time.Date(1960, 2, 29, 0, 0, 0, 0, time.UTC), time.Date(2026, 1, 1, 1, 2, 3, 4000, time.UTC)
	given := []any{true, uint8(7), float32(0.1), 10.5, new("é'"), []byte{0, 255}, day, instant, json.RawMessage(`{"a": 1}`), []any{1, nil}, struct{ X string }{"x"}, sql.NullInt64{}}
	want := []any{true, int64(7), 0.1, "10.50", "é'", []byte{0, 255}, day, instant, json.RawMessage(`{"a":1}`), []any{int64(1), nil}, map[string]any{"x": "x"}, nil}
	if _, err := db.Append(t.Context(), "s", given); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(t.Context(), "INSERT INTO s VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)", given...); err != nil {
		t.Fatal(err)
	}
	rows := firstRow(t, db, "SELECT * FROM s WHERE ts + $1 > $2 AND list_contains($3, i)", time.Second, instant, []int{7, 8})
	for range 2 {
		if got := rows.Values(); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %#v\nwant %#v", got, want)
		}
		rows.Next()
	}
	if column := rows.Columns()[3]; column != (stsql.Column{Name: "d", Type: "DECIMAL(5,2)"}) {
		t.Error(column)
	}
}

func TestScan(t *testing.T) {
	rows := firstRow(t, open(t, "", ""), "SELECT 300, 1.50, NULL")
	var small int8
	var n int
	var text string
	var number float64
	var missing *int
	if err := rows.Scan(&n, &number, &missing); err != nil || n != 300 || number != 1.5 || missing != nil {
		t.Error(n, number, missing, err)
	}
	if err := rows.Scan(&missing, &text, new(sql.NullString)); err != nil || *missing != 300 || text != "1.50" {
		t.Error(missing, text, err)
	}
	for _, wrong := range [][]any{{&small, &text, &missing}, {&n, &n, &missing}, {&n, &text, &text}, {n, &text, &missing}, {&n}} {
		if rows.Scan(wrong...) == nil {
			t.Errorf("%#v was taken", wrong)
		}
	}
}

func TestAppendIsAllOrNothing(t *testing.T) {
	db := open(t, "", "CREATE STREAM s (n INT)")
	for part, row := range map[string][]any{"row 2: column n: cannot read 'x'": {"x"}, "row 2: it has 2 values": {1, 2}, "chan int": {make(chan int)}} {
		if _, err := db.Append(t.Context(), "s", []any{1}, row); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
	if got := firstRow(t, db, "SELECT COUNT(*) FROM s").Values()[0]; got != int64(0) {
		t.Error(got)
	}
}

func TestConcurrentCallsAndReopening(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir, "SET time_zone = 'Asia/Tokyo'; CREATE STREAM s (n INT); CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s")
	var all sync.WaitGroup
	for n := range 10 {
		all.Go(func() {
			if result, err := db.Append(t.Context(), "s", []any{n}, []any{1}); err != nil || result.Rows != 2 {
				t.Error(result, err)
			}
		})
	}
	all.Wait()
	if zone := firstRow(t, db, "SELECT now()").Values()[0].(time.Time).Location(); zone.String() != "Asia/Tokyo" {
		t.Error(zone)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if got := firstRow(t, open(t, dir, ""), "SELECT n FROM total").Values()[0]; got != int64(55) {
		t.Error(got)
	}
}

func TestHowQueriesEnd(t *testing.T) {
	db := open(t, "", "CREATE STREAM s (n VARCHAR); INSERT INTO s VALUES ('1'), ('x'); SET on_error = 'skip'")
	const endless = "SELECT n::INT FROM s EMIT FINAL"
	if rows := firstRow(t, db, endless); rows.Close() != nil || len(rows.Warnings()) != 1 || rows.Next() {
		t.Error(rows.Err(), rows.Warnings())
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, err := db.Query(ctx, endless)
	if cancel(); err != nil {
		t.Fatal(err)
	}
	closed := firstRow(t, db, endless)
	for cancelled.Next() {
	}
	if err := db.Close(); err != nil || closed.Next() || !errors.Is(closed.Err(), stsql.ErrClosed) || !errors.Is(cancelled.Err(), context.Canceled) {
		t.Error(err, closed.Err(), cancelled.Err())
	}
	if _, err := db.Query(t.Context(), "SELECT 1"); !errors.Is(err, stsql.ErrClosed) {
		t.Error(err)
	}
}
