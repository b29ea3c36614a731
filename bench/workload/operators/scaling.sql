CREATE STREAM orders (order_id BIGINT, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'generator', dataset = 'orders', rows = $ROWS, partitions = 2);
CREATE STREAM more_orders (order_id BIGINT, amount DECIMAL(10,2))
  WITH (connector = 'generator', dataset = 'orders', rows = $MORE_ROWS, partitions = 2);

-- query: hop-input
-- Every key has rows in every slide, so there are about as many results whatever the size. Here they are few.
SELECT COUNT(*), SUM(total), SUM(high) FROM (
  SELECT SUM(amount) AS total, MAX(amount) AS high FROM orders GROUP BY order_id % 2, HOP(ts, 1 SECOND, $SLIDES SECONDS));

-- query: hop-output
-- Here there is a result for each input row.
SELECT COUNT(*), SUM(total), SUM(high) FROM (
  SELECT SUM(amount) AS total, MAX(amount) AS high FROM orders GROUP BY order_id % 100, HOP(ts, 1 SECOND, $SLIDES SECONDS));

-- query: keys
-- A prime scatters the keys. All stay live to the end, and there are ten times as many rows as in the other queries.
SELECT COUNT(*), MAX(sales), MAX(total) FROM (
  SELECT COUNT(*) AS sales, SUM(amount) AS total FROM more_orders GROUP BY order_id * 7919 % $KEYS);
