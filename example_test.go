package stsql_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"stsql"
)

func Example() {
	ctx := context.Background()
	db, err := stsql.Open("") // or the name of a folder, to keep everything
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	_, err = db.Exec(ctx, `
		CREATE STREAM orders (shop VARCHAR, amount DECIMAL(10,2));
		CREATE MATERIALIZED VIEW sales AS SELECT shop, SUM(amount) AS total FROM orders GROUP BY shop`)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Append(ctx, "orders", []any{"north", "10.50"}, []any{"south", 3}, []any{"north", 2}); err != nil {
		log.Fatal(err)
	}

	rows, err := db.Query(ctx, "SELECT shop, total FROM sales WHERE total > $1", 5)
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var shop string
		var total float64
		if err := rows.Scan(&shop, &total); err != nil {
			log.Fatal(err)
		}
		fmt.Println(shop, total)
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: north 12.5
}

// A query with EMIT goes on until its rows are closed or its context ends.
func ExampleDB_Query_continuous() {
	ctx := context.Background()
	db, err := stsql.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(ctx, "CREATE STREAM clicks (ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS)"); err != nil {
		log.Fatal(err)
	}

	rows, err := db.Query(ctx, "SELECT window_start, COUNT(*) FROM clicks GROUP BY TUMBLE(ts, 1 MINUTE) EMIT FINAL")
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()

	start := time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)
	for _, seconds := range []time.Duration{5, 40, 61} { // the third click closes the first window
		if _, err := db.Append(ctx, "clicks", []any{start.Add(seconds * time.Second)}); err != nil {
			log.Fatal(err)
		}
	}
	if rows.Next() {
		fmt.Println(rows.Values()...)
	}
	// Output: 2026-01-01 10:00:00 +0000 UTC 2
}

func ExampleDB_Exec() {
	db, err := stsql.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	result, err := db.Exec(context.Background(), `
		CREATE TABLE shops (id INT PRIMARY KEY, city VARCHAR);
		INSERT INTO shops VALUES (1, $1), (2, $2)`, "Oslo", "Lima")
	fmt.Println(result.Rows, err)
	// Output: 2 <nil>
}
