package tests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

// TestKafkaTable compares queries of a topic of random upserts and tombstones with a map.
func TestKafkaTable(t *testing.T) {
	const keys, partitions = 30, 3
	c, random := kafkatest.Start(t), rand.New(rand.NewPCG(3, 4))
	c.Create("prices", partitions)
	c.Create("sales", 1)
	prices := map[int]int{}
	var records []*kgo.Record
	for range 400 {
		id, price := random.IntN(keys), random.IntN(10)
		r := &kgo.Record{Topic: "prices", Partition: int32(id % partitions), Key: fmt.Append(nil, id), Value: fmt.Appendf(nil, `{"price":%d}`, price)}
		if prices[id] = price; random.IntN(4) == 0 {
			delete(prices, id)
			r.Value = nil
		}
		records = append(records, r)
	}
	var all, cheap, sold []string
	sum := 0
	for id := range keys {
		records = append(records, &kgo.Record{Topic: "sales", Value: fmt.Appendf(nil, `{"id":%d}`, id)})
		if _, known := prices[id]; !known {
			sold = append(sold, fmt.Sprintf("%d | NULL", id))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(prices)) {
		row := fmt.Sprintf("%d | %d", id, prices[id])
		if all, sold, sum = append(all, row), append(sold, row), sum+prices[id]; id >= 10 && prices[id] < 5 {
			cheap = append(cheap, row)
		}
	}
	c.Produce(records...)

	expect := func(rows ...string) string { return "-- expect:\n-- " + strings.Join(rows, "\n-- ") }
	script := strings.NewReplacer("$with", "connector = 'kafka', brokers = '"+c.Brokers()+"'",
		"$all", expect(all...), "$cheap", expect(cheap...), "$sold", expect(sold...),
		"$count", expect(fmt.Sprint(len(prices))), "$total", expect(fmt.Sprint(2*sum)),
	).Replace(`
CREATE TABLE prices (id INT, price INT, twice AS 2 * price, PRIMARY KEY (id)) WITH ($with, topic = 'prices');
CREATE STREAM sales (id INT) WITH ($with, topic = 'sales');
SHOW TOPICS FROM sales;
-- expect:
-- prices | 3 | 400
-- sales | 1 | 30
SELECT id, price FROM prices;
$all
SELECT COUNT(*) FROM prices;
$count
SELECT id, price FROM prices WHERE id >= 10 AND price < 5;
$cheap
EXPLAIN SELECT id FROM prices WHERE id >= 10 AND price < 5;
-- expect contains: price INT) where id >= 10
SELECT s.id, price FROM sales s LEFT JOIN prices p ON p.id = s.id;
$sold

CREATE MATERIALIZED VIEW sold AS SELECT s.id, price FROM sales s LEFT JOIN prices p ON p.id = s.id;
CREATE MATERIALIZED VIEW cheap AS SELECT id, price FROM prices WHERE id >= 10 AND price < 5;
CREATE MATERIALIZED VIEW total AS SELECT SUM(twice) AS n FROM prices;
WAIT FOR JOB sold;
WAIT FOR JOB cheap;
WAIT FOR JOB total;
RESTART;
SELECT * FROM sold;
$sold
SELECT * FROM cheap;
$cheap
SELECT * FROM total;
$total
`)
	result, err := sqltest.Run(t.Context(), &diag.Source{Name: "table", Text: script}, t.TempDir(), sqltest.Options{Chaos: true})
	report(t, result, err)
}

// A tombstone has no time, and takes effect just after the greatest that its partition has had.
func TestKafkaTableAsOf(t *testing.T) {
	c := kafkatest.Start(t)
	c.Create("rates", 2)
	version := func(partition int32, key string, rate, second int) *kgo.Record {
		value := fmt.Appendf(nil, `{"rate":%d,"ts":"2025-01-01 00:00:%02d"}`, rate, second)
		return &kgo.Record{Topic: "rates", Partition: partition, Key: []byte(key), Value: value}
	}
	tombstone := func(key string) *kgo.Record { return &kgo.Record{Topic: "rates", Key: []byte(key)} }
	c.Produce(tombstone("GBP"), version(0, "EUR", 2, 12), version(0, "EUR", 1, 10), version(0, "GBP", 3, 20), tombstone("EUR"), version(0, "EUR", 4, 50),
		version(1, "USD", 5, 1), version(1, "USD", 6, 50))
	const query = "SELECT o.id, r.rate FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r USING (currency);"
	const want = "\n-- expect:\n-- 1 | 1\n-- 2 | 2\n-- 3 | NULL\n-- 4 | 5\n-- 5 | 3\n"
	script := `
CREATE TABLE rates (currency VARCHAR PRIMARY KEY, rate INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = '` + c.Brokers() + `', topic = 'rates');
CREATE STREAM orders (id INT, currency VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO orders VALUES (1, 'EUR', '2025-01-01 00:00:11'), (2, 'EUR', '2025-01-01 00:00:20'), (3, 'EUR', '2025-01-01 00:00:21'),
  (4, 'USD', '2025-01-01 00:00:30'), (5, 'GBP', '2025-01-01 00:00:30');
SELECT SUM(rate) FROM rates;
-- expect:
-- 13
CREATE MATERIALIZED VIEW priced AS ` + query + "\nWAIT FOR JOB priced;\nSELECT * FROM priced;" + want + query + want
	result, err := sqltest.Run(t.Context(), &diag.Source{Name: "as of", Text: script}, t.TempDir(), sqltest.Options{Chaos: true})
	report(t, result, err)
}
