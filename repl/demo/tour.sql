-- Sales in each 10 seconds, live. Stop with Ctrl-C, then try \chart
SELECT window_start, SUM(amount) AS sales FROM orders
GROUP BY TUMBLE(ts, 10 SECONDS) EMIT CHANGES;

-- A join: what each shop has been paid
SELECT shop, SUM(paid) AS paid FROM orders JOIN payments WITHIN 2 MINUTES
USING (order_id) GROUP BY shop ORDER BY paid DESC LIMIT 8; \chart

-- Orders that are still unpaid after 2 minutes
SELECT order_id, shop, amount FROM orders LEFT JOIN payments
WITHIN 2 MINUTES USING (order_id) WHERE paid IS NULL EMIT FINAL;

-- A job that runs behind the prompt
CREATE MATERIALIZED VIEW by_city AS SELECT city, window_start,
COUNT(*) AS n FROM orders GROUP BY city, TUMBLE(ts, 1 MINUTE); \watch

-- Which shop is hot, and how late do rows come?
EXPLAIN ANALYZE SELECT shop, COUNT(*) FROM orders
GROUP BY shop, TUMBLE(ts, 1 MINUTE);
