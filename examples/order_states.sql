-- An order's state never goes backwards, although its events are shuffled and replayed.
SET connectors = 'off';  -- for the test below; leave it out to read the topic

CREATE STREAM events (order_id BIGINT, seq INT, state VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'order-events');
CREATE TABLE states (order_id BIGINT PRIMARY KEY, seq INT, state VARCHAR);

-- Each order's events come by number, once. One that is missing is given up after a minute.
CREATE JOB track AS INSERT INTO states
SELECT order_id, seq, state FROM RESEQUENCE(events, key => order_id, seq => seq, timeout => 1 MINUTE);

-- The test. Order 1's payment overtakes its creation, which is also replayed. Order 2's payment is lost.
INSERT INTO events VALUES
  (1, 2, 'paid', '2026-01-01 00:00:01'), (1, 1, 'created', '2026-01-01 00:00:02'), (1, 1, 'created', '2026-01-01 00:00:03'),
  (2, 1, 'created', '2026-01-01 00:00:04'), (2, 3, 'shipped', '2026-01-01 00:00:05');
ADVANCE WATERMARK FOR events TO '2026-01-01 00:00:30';
SELECT order_id, state FROM states;
-- expect:
-- 1 | paid
-- 2 | created

INSERT INTO events VALUES (2, 2, 'paid', '2026-01-01 00:02:00');
ADVANCE WATERMARK FOR events TO '2026-01-01 00:05:00';
SELECT order_id, state FROM states;
-- expect:
-- 1 | paid
-- 2 | shipped
