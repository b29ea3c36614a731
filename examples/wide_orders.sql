-- One wide row for each order. It is there at once, and is corrected when the payment and the delivery arrive.
SET connectors = 'off';  -- for the test below; leave it out to read the topics

CREATE STREAM orders (order_id BIGINT, shop VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');
CREATE STREAM payments (order_id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'payments');
CREATE STREAM deliveries (order_id BIGINT, courier VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'deliveries');

CREATE MATERIALIZED VIEW wide AS
SELECT o.order_id, o.shop, p.paid, d.courier
FROM orders o
LEFT JOIN payments p WITHIN (0 SECONDS, 2 MINUTES) ON p.order_id = o.order_id
LEFT JOIN deliveries d WITHIN (0 SECONDS, 1 HOUR) ON d.order_id = o.order_id
EMIT CHANGES;

-- EXPLAIN JOB wide has each join's match rate too, and what a wider bound would add.
CREATE MATERIALIZED VIEW match_rate AS
SELECT COUNT(paid) / COUNT(*) AS paid, COUNT(courier) / COUNT(*) AS delivered FROM wide;

-- The test.
INSERT INTO orders VALUES (1, 'north', '2026-01-01 00:00:00'), (2, 'south', '2026-01-01 00:00:10');
INSERT INTO payments VALUES (1, 12.50, '2026-01-01 00:00:20'), (2, 8.00, '2026-01-01 00:00:30');
SELECT * FROM wide;
-- expect:
-- 1 | north | 12.50 | NULL
-- 2 | south | 8.00 | NULL

INSERT INTO deliveries VALUES (1, 'Ana', '2026-01-01 00:25:00');
SELECT * FROM wide;
-- expect:
-- 1 | north | 12.50 | Ana
-- 2 | south | 8.00 | NULL
SELECT * FROM match_rate;
-- expect:
-- 1 | 0.5
