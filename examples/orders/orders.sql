-- Revenue by city and minute, from the orders that were paid within 2 minutes
-- and delivered within 30. Run it with: stsql examples/orders/orders.sql

-- The files are slightly out of order. Each watermark allows for 10 seconds of that.
CREATE STREAM orders (order_id BIGINT, city VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP,
                      WATERMARK FOR ts LAG 10 SECONDS)
  WITH (connector = 'file', path = 'orders.jsonl');

CREATE STREAM payments (order_id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP,
                        WATERMARK FOR ts LAG 10 SECONDS)
  WITH (connector = 'file', path = 'payments.jsonl');

CREATE STREAM deliveries (order_id BIGINT, courier VARCHAR, ts TIMESTAMP,
                          WATERMARK FOR ts LAG 10 SECONDS)
  WITH (connector = 'file', path = 'deliveries.jsonl');

-- Orders 4 and 8 are never paid, 11 is paid too late, and 12 is never delivered.
SELECT window_start, o.city, COUNT(*) AS orders, SUM(p.paid) AS revenue
FROM orders o
JOIN payments p WITHIN 2 MINUTES ON p.order_id = o.order_id
JOIN deliveries d WITHIN 30 MINUTES ON d.order_id = o.order_id
GROUP BY o.city, TUMBLE(o.ts, 1 MINUTE);
-- expect:
-- 2026-01-01 10:00:00 | Berlin | 2 | 32.75
-- 2026-01-01 10:00:00 | Lisbon | 2 | 27.75
-- 2026-01-01 10:01:00 | Berlin | 1 | 19.00
-- 2026-01-01 10:01:00 | Oslo | 1 | 31.90
-- 2026-01-01 10:02:00 | Lisbon | 1 | 9.60
-- 2026-01-01 10:02:00 | Oslo | 1 | 27.30
