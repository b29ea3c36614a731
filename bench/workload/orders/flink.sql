CREATE TABLE orders (
  order_id BIGINT, user_id BIGINT, shop STRING, city STRING, amount DECIMAL(10,2), sku STRING,
  ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ($SOURCE(orders));

CREATE TABLE payments (
  order_id BIGINT, channel STRING, paid DECIMAL(10,2),
  ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ($SOURCE(payments));

CREATE TABLE deliveries (
  order_id BIGINT, express_no STRING,
  ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ($SOURCE(deliveries));

CREATE VIEW paid_orders AS
SELECT o.ts, p.channel, p.paid
FROM orders o
JOIN payments p ON p.order_id = o.order_id
  AND p.ts BETWEEN o.ts - INTERVAL '1' MINUTE AND o.ts + INTERVAL '1' MINUTE;

CREATE VIEW delivered_orders AS
SELECT o.ts, o.city, o.amount
FROM orders o
JOIN payments p ON p.order_id = o.order_id
  AND p.ts BETWEEN o.ts - INTERVAL '2' MINUTE AND o.ts + INTERVAL '2' MINUTE
JOIN deliveries d ON d.order_id = o.order_id
  AND d.ts BETWEEN o.ts - INTERVAL '2' MINUTE AND o.ts + INTERVAL '2' MINUTE;

-- query: filter
SELECT order_id, shop, amount
FROM orders
WHERE amount > 900 AND city = '上海';

-- query: tumble
SELECT shop, window_start, COUNT(*) AS sales, SUM(amount) AS revenue
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY shop, window_start, window_end;

-- query: hop
SELECT shop, window_start, COUNT(*) AS sales, SUM(amount) AS revenue, MAX(amount) AS largest
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE, INTERVAL '10' MINUTE))
GROUP BY shop, window_start, window_end;

-- query: distinct
SELECT city, window_start, COUNT(DISTINCT user_id) AS buyers
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY city, window_start, window_end;

-- query: join
SELECT channel, window_start, COUNT(*) AS sales, SUM(paid) AS revenue
FROM TABLE(TUMBLE(TABLE paid_orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY channel, window_start, window_end;

-- query: join3
SELECT city, window_start, COUNT(*) AS sales, SUM(amount) AS revenue
FROM TABLE(TUMBLE(TABLE delivered_orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY city, window_start, window_end;
