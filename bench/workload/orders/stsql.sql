CREATE STREAM orders (
  order_id BIGINT, user_id BIGINT, shop VARCHAR, city VARCHAR, amount DECIMAL(10,2), sku VARCHAR,
  ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS
) WITH ($SOURCE(orders));

CREATE STREAM payments (
  order_id BIGINT, channel VARCHAR, paid DECIMAL(10,2),
  ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS
) WITH ($SOURCE(payments));

CREATE STREAM deliveries (
  order_id BIGINT, express_no VARCHAR,
  ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS
) WITH ($SOURCE(deliveries));

-- query: filter
-- columns: order_id BIGINT, shop VARCHAR, amount DECIMAL(10,2)
SELECT order_id, shop, amount
FROM orders
WHERE amount > 900 AND city = '上海';

-- query: tumble
-- columns: shop VARCHAR, window_start TIMESTAMP, sales BIGINT, revenue DECIMAL(18,2)
SELECT shop, window_start, COUNT(*) AS sales, SUM(amount) AS revenue
FROM orders
GROUP BY shop, TUMBLE(ts, 1 MINUTE);

-- query: hop
-- columns: shop VARCHAR, window_start TIMESTAMP, sales BIGINT, revenue DECIMAL(18,2), largest DECIMAL(10,2)
SELECT shop, window_start, COUNT(*) AS sales, SUM(amount) AS revenue, MAX(amount) AS largest
FROM orders
GROUP BY shop, HOP(ts, 2 MINUTES, 10 MINUTES);

-- query: distinct
-- columns: city VARCHAR, window_start TIMESTAMP, buyers BIGINT
SELECT city, window_start, COUNT(DISTINCT user_id) AS buyers
FROM orders
GROUP BY city, TUMBLE(ts, 1 MINUTE);

-- query: join
-- columns: channel VARCHAR, window_start TIMESTAMP, sales BIGINT, revenue DECIMAL(18,2)
SELECT p.channel, window_start, COUNT(*) AS sales, SUM(p.paid) AS revenue
FROM orders o
JOIN payments p WITHIN 1 MINUTE ON p.order_id = o.order_id
GROUP BY p.channel, TUMBLE(o.ts, 1 MINUTE);

-- query: join3
-- columns: city VARCHAR, window_start TIMESTAMP, sales BIGINT, revenue DECIMAL(18,2)
SELECT o.city, window_start, COUNT(*) AS sales, SUM(o.amount) AS revenue
FROM orders o
JOIN payments p WITHIN 2 MINUTES ON p.order_id = o.order_id
JOIN deliveries d WITHIN 2 MINUTES ON d.order_id = o.order_id
GROUP BY o.city, TUMBLE(o.ts, 1 MINUTE);
