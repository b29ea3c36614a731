-- Columns are declared, as for the other engines, so no time goes into sampling the files.
CREATE VIEW orders AS
SELECT * FROM $READER('$DATA/orders/*.$SUFFIX', columns = {
  order_id: 'BIGINT', user_id: 'BIGINT', shop: 'VARCHAR', city: 'VARCHAR',
  amount: 'DECIMAL(10,2)', sku: 'VARCHAR', ts: 'TIMESTAMP'});

CREATE VIEW payments AS
SELECT * FROM $READER('$DATA/payments/*.$SUFFIX', columns = {
  order_id: 'BIGINT', channel: 'VARCHAR', paid: 'DECIMAL(10,2)', ts: 'TIMESTAMP'});

CREATE VIEW deliveries AS
SELECT * FROM $READER('$DATA/deliveries/*.$SUFFIX', columns = {
  order_id: 'BIGINT', express_no: 'VARCHAR', ts: 'TIMESTAMP'});

-- query: filter
SELECT order_id, shop, amount
FROM orders
WHERE amount > 900 AND city = '上海';

-- query: tumble
SELECT shop, date_trunc('minute', ts) AS window_start, COUNT(*) AS sales, SUM(amount) AS revenue
FROM orders
GROUP BY ALL;

-- query: hop
-- Each row is aggregated once, into its slide; only those totals are copied to five windows.
WITH slides AS (
  SELECT shop, time_bucket(INTERVAL 2 MINUTES, ts) AS slide_start,
         COUNT(*) AS sales, SUM(amount) AS revenue, MAX(amount) AS largest
  FROM orders
  GROUP BY ALL
)
SELECT shop, slide_start - to_minutes(back) AS window_start, SUM(sales), SUM(revenue), MAX(largest)
FROM slides CROSS JOIN range(0, 10, 2) AS offsets(back)
GROUP BY ALL;

-- query: distinct
SELECT city, date_trunc('minute', ts) AS window_start, COUNT(DISTINCT user_id) AS buyers
FROM orders
GROUP BY ALL;

-- query: join
SELECT p.channel, date_trunc('minute', o.ts) AS window_start, COUNT(*) AS sales, SUM(p.paid) AS revenue
FROM orders o
JOIN payments p ON p.order_id = o.order_id
  AND p.ts BETWEEN o.ts - INTERVAL 1 MINUTE AND o.ts + INTERVAL 1 MINUTE
GROUP BY ALL;

-- query: join3
SELECT o.city, date_trunc('minute', o.ts) AS window_start, COUNT(*) AS sales, SUM(o.amount) AS revenue
FROM orders o
JOIN payments p ON p.order_id = o.order_id
  AND p.ts BETWEEN o.ts - INTERVAL 2 MINUTES AND o.ts + INTERVAL 2 MINUTES
JOIN deliveries d ON d.order_id = o.order_id
  AND d.ts BETWEEN o.ts - INTERVAL 2 MINUTES AND o.ts + INTERVAL 2 MINUTES
GROUP BY ALL;
