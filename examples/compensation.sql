-- A payment that comes too late for its join is completed from a table of all orders instead.
SET connectors = 'off';  -- for the test below; leave it out to read the topics

CREATE STREAM orders (order_id BIGINT, shop VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');
CREATE STREAM payments (payment_id BIGINT, order_id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'payments');
CREATE TABLE all_orders (order_id BIGINT PRIMARY KEY, shop VARCHAR);
CREATE TABLE paid_orders (payment_id BIGINT PRIMARY KEY, shop VARCHAR, paid DECIMAL(10,2));

CREATE JOB archive AS INSERT INTO all_orders SELECT order_id, shop FROM orders;

CREATE JOB on_time AS INSERT INTO paid_orders
SELECT p.payment_id, o.shop, p.paid FROM orders o JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) ON p.order_id = o.order_id;

-- A behind row may have been joined after all. Both jobs then write the same row for its key.
CREATE JOB compensate AS INSERT INTO paid_orders
SELECT p.payment_id, o.shop, p.paid FROM BEHIND(payments) p JOIN all_orders o ON o.order_id = p.order_id;

-- The test. Payment 11 arrives an hour after it was made.
INSERT INTO orders VALUES (1, 'north', '2026-01-01 00:00:00'), (2, 'south', '2026-01-01 01:00:00');
INSERT INTO payments VALUES (12, 2, 8.00, '2026-01-01 01:00:10'), (11, 1, 12.50, '2026-01-01 00:00:10');

SELECT name, late_rows FROM sys.jobs WHERE late_rows > 0;
-- expect:
-- on_time | 1
SELECT * FROM paid_orders;
-- expect:
-- 11 | north | 12.50
-- 12 | south | 8.00
