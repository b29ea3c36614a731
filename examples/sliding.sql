-- The largest order and the number of users in the last two minutes, every minute, kept in Redis and in MySQL.
SET connectors = 'off';  -- for the test below; leave it out to use the topic and the two servers

CREATE STREAM orders (user_id BIGINT, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');
CREATE TABLE dashboard (window_end TIMESTAMP PRIMARY KEY, largest DECIMAL(10,2), users BIGINT)
  WITH (connector = 'redis', url = 'redis://localhost:6379', key = 'orders:{window_end}');
CREATE TABLE history (window_end TIMESTAMP PRIMARY KEY, largest DECIMAL(10,2), users BIGINT)
  WITH (connector = 'mysql', url = '${MYSQL_URL}', table = 'order_history');

CREATE VIEW recent AS
SELECT window_end, MAX(amount), COUNT(DISTINCT user_id) FROM orders GROUP BY HOP(ts, 1 MINUTE, 2 MINUTES);

-- The dashboard has each window as it fills. The history has it once it is final.
CREATE JOB show AS INSERT INTO dashboard SELECT * FROM recent EMIT CHANGES;
CREATE JOB record AS INSERT INTO history SELECT * FROM recent;

-- The test.
INSERT INTO orders VALUES (7, 40.00, '2026-01-01 00:00:10'), (8, 10.00, '2026-01-01 00:00:20'), (7, 25.00, '2026-01-01 00:01:30');
SELECT * FROM dashboard;
-- expect:
-- 2026-01-01 00:01:00 | 40.00 | 2
-- 2026-01-01 00:02:00 | 40.00 | 2
-- 2026-01-01 00:03:00 | 25.00 | 1
SELECT * FROM history;
-- expect:
-- 2026-01-01 00:01:00 | 40.00 | 2
