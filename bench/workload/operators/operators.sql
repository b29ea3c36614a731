-- Most results are totalled, so that the time is the operator's and not that of printing.
CREATE STREAM orders (order_id BIGINT, user_id BIGINT, shop VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'generator', dataset = 'orders', rows = $ROWS, partitions = 2);
CREATE STREAM payments (order_id BIGINT, method VARCHAR, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'generator', dataset = 'payments', rows = $ROWS, partitions = 2);
CREATE TABLE rates (bucket BIGINT PRIMARY KEY, rate BIGINT);
INSERT INTO rates VALUES (0, 1), (1, 2), (2, 3), (3, 4);

-- query: scan
SELECT COUNT(user_id), MAX(shop), SUM(amount), MAX(ts) FROM orders;

-- query: order
SELECT order_id FROM orders ORDER BY ts;

-- query: dedup
SELECT COUNT(*), SUM(amount) FROM DEDUP(orders, key => order_id, within => 1 MINUTE);

-- query: resequence
SELECT COUNT(*), SUM(gap) FROM RESEQUENCE(orders, key => order_id % 100, seq => order_id DIV 100, first => 0, timeout => 1 MINUTE);

-- query: count-tumble
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, TUMBLE(10 ROWS, timeout => 1 HOUR));

-- query: count-hop
SELECT COUNT(*), SUM(high) FROM (SELECT MAX(amount) AS high FROM orders GROUP BY shop, HOP(10 ROWS, 1000 ROWS));

-- query: session
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, SESSION(ts, 5 MINUTES));

-- query: cumulate
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY shop, CUMULATE(ts, 10 SECONDS, 1 HOUR));

-- query: window-rows
SELECT COUNT(*), MAX(window_end) FROM HOP(orders, ts, 1 MINUTE, 5 MINUTES);

-- query: statistics
SELECT COUNT(*), MAX(spread), MAX(middle), MAX(best), MAX(earliest)
FROM (SELECT STDDEV(amount) AS spread, MEDIAN(amount) AS middle, ARG_MAX(user_id, amount) AS best, FIRST_VALUE(amount) AS earliest
      FROM orders GROUP BY shop, TUMBLE(ts, 1 MINUTE));

-- query: approximate
SELECT shop, APPROX_COUNT_DISTINCT(order_id), APPROX_PERCENTILE(amount, 0.99) FROM orders GROUP BY shop;

-- query: window-top
SELECT COUNT(*), SUM(amount)
FROM (SELECT amount FROM TUMBLE(orders, ts, 1 MINUTE) QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, shop ORDER BY amount DESC) <= 10);

-- query: keep-last
SELECT COUNT(*), SUM(amount) FROM (SELECT amount FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY user_id % 10000 ORDER BY ts DESC) = 1);

-- query: over-10
SELECT SUM(high) FROM (SELECT MAX(amount) OVER (PARTITION BY shop ORDER BY ts ROWS 10 PRECEDING) AS high FROM orders);

-- query: over-10000
SELECT SUM(high) FROM (SELECT MAX(amount) OVER (PARTITION BY shop ORDER BY ts ROWS 10000 PRECEDING) AS high FROM orders);

-- query: over-range
SELECT SUM(spend), SUM(previous)
FROM (SELECT SUM(amount) OVER (PARTITION BY shop ORDER BY ts RANGE 1 HOUR PRECEDING) AS spend, LAG(amount) OVER (PARTITION BY shop ORDER BY ts) AS previous
      FROM orders);

-- query: join-last
SELECT COUNT(*), SUM(paid) FROM orders o JOIN payments p LAST 3 ON p.order_id % 10 = o.order_id % 10;

-- query: join-window
SELECT COUNT(*), SUM(paid) FROM TUMBLE(orders, ts, 1 MINUTE) JOIN TUMBLE(payments, ts, 1 MINUTE) USING (order_id, window_start, window_end);

-- query: join-hot
SELECT COUNT(*), SUM(paid) FROM orders o JOIN payments p WITHIN 10 MILLISECONDS ON p.order_id % 2 = o.order_id % 2;

-- query: join-regular
SELECT COUNT(*), SUM(paid) FROM orders JOIN payments USING (order_id);

-- query: lookup
SELECT COUNT(*), SUM(rate) FROM orders JOIN rates ON bucket = user_id % 4;
