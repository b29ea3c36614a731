CREATE STREAM made (order_id BIGINT, user_id BIGINT, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'generator', dataset = 'orders', rows = $ROWS, partitions = 2);
CREATE VIEW orders AS SELECT CASE WHEN order_id * 37 % 100 < $HOT THEN 0 ELSE user_id % 1000 END AS user_id, order_id, amount, ts FROM made;

-- query: total
SELECT user_id, COUNT(*), SUM(amount), MAX(amount) FROM orders GROUP BY user_id;

-- query: tumble
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, TUMBLE(ts, 10 MINUTES));

-- query: hop
SELECT COUNT(*), SUM(high) FROM (SELECT MAX(amount) AS high FROM orders GROUP BY user_id, HOP(ts, 10 MINUTES, 1 HOUR));

-- query: distinct
SELECT COUNT(*), SUM(n) FROM (SELECT COUNT(DISTINCT order_id) AS n FROM orders GROUP BY user_id, TUMBLE(ts, 10 MINUTES));

-- query: session
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, SESSION(ts, 1 MINUTE));

-- query: long-session
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, SESSION(ts, 10 MINUTES));

-- query: count
SELECT COUNT(*), SUM(total) FROM (SELECT SUM(amount) AS total FROM orders GROUP BY user_id, TUMBLE(100 ROWS));
