-- Takings by shop, orders that are paid in instalments, and alerts for those that are not paid at all.
SET connectors = 'off';  -- for the test below; leave it out to use the topics

CREATE STREAM orders (order_id BIGINT, shop VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');
CREATE STREAM payments (payment_id BIGINT, order_id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'payments');
CREATE STREAM alerts (order_id BIGINT, shop VARCHAR)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'unpaid');

-- The payment provider may send a payment again.
CREATE VIEW paid_once AS SELECT * FROM DEDUP(payments, key => payment_id, within => 10 MINUTES);

-- A payment counts when it is made.
CREATE MATERIALIZED VIEW takings AS
SELECT o.shop, window_start, SUM(p.paid) AS paid
FROM paid_once p JOIN orders o WITHIN (1 MINUTE, 0 SECONDS) ON o.order_id = p.order_id
GROUP BY o.shop, TUMBLE(p.ts, 10 SECONDS);

-- The instalments of an order all fall in the order's own window.
CREATE MATERIALIZED VIEW instalments AS
SELECT o.order_id, COUNT(*) AS parts, o.amount - SUM(p.paid) AS owed
FROM orders o JOIN paid_once p WITHIN (0 SECONDS, 1 MINUTE) ON p.order_id = o.order_id
GROUP BY o.order_id, o.amount, TUMBLE(o.ts, 1 SECOND);

CREATE JOB alert AS INSERT INTO alerts
SELECT o.order_id, o.shop
FROM orders o LEFT JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) ON p.order_id = o.order_id
WHERE p.order_id IS NULL;

-- The test. Payment 11 comes twice.
INSERT INTO orders VALUES (1, 'north', 30.00, '2026-01-01 00:00:00'), (2, 'north', 9.00, '2026-01-01 00:00:01'), (3, 'south', 5.00, '2026-01-01 00:00:02');
INSERT INTO payments VALUES
  (11, 1, 10.00, '2026-01-01 00:00:03'), (12, 2, 4.00, '2026-01-01 00:00:04'), (11, 1, 10.00, '2026-01-01 00:00:06'), (13, 1, 20.00, '2026-01-01 00:00:25');
ADVANCE WATERMARK FOR orders TO '2026-01-01 00:02:00';
ADVANCE WATERMARK FOR payments TO '2026-01-01 00:02:00';

SELECT * FROM takings;
-- expect:
-- north | 2026-01-01 00:00:00 | 14.00
-- north | 2026-01-01 00:00:20 | 20.00
SELECT * FROM instalments;
-- expect:
-- 1 | 2 | 0.00
-- 2 | 1 | 5.00
SELECT * FROM alerts;
-- expect:
-- 3 | south
