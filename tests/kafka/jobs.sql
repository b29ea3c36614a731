CREATE STREAM events (shop VARCHAR, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS)
  WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events', key = 'shop');
CREATE STREAM totals (shop VARCHAR, total BIGINT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'totals');
INSERT INTO events VALUES ('north', 1, '2026-01-01 00:00:01'), ('north', 2, '2026-01-01 00:00:02');
CREATE JOB summing AS INSERT INTO totals SELECT shop, SUM(n) FROM events GROUP BY shop, TUMBLE(ts, 10 SECONDS);

-- Where 'latest' is was settled when the job was created.
CREATE STREAM news (n INT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events', start = 'latest');
CREATE MATERIALIZED VIEW fresh AS SELECT n FROM news;
PAUSE JOB fresh;
WAIT FOR JOB summing;
INSERT INTO events VALUES ('north', 4, '2026-01-01 00:00:03'), ('north', 8, '2026-01-01 00:00:10');

RESTART;

RESUME JOB fresh;
ADVANCE CLOCK BY 1 MINUTE;
SELECT * FROM totals;
-- expect:
-- north | 7
SELECT * FROM fresh;
-- expect:
-- 4
-- 8

RESTART;

WAIT FOR JOB summing;
SELECT COUNT(*) FROM totals;
-- expect:
-- 1
SELECT n, _key FROM events WHERE _offset BETWEEN 1 AND 3;  -- a transaction ends at 2
-- expect:
-- 2 | north
-- 4 | north
SELECT n FROM events WHERE n > 2 EMIT FINAL;
-- expect:
-- 4
-- 8
DROP JOB summing;
