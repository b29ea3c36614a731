-- Aggregates and LAG with OVER, in event-time order.
CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
INSERT INTO s VALUES
  ('a', 2, '2026-01-01 00:00:05'), ('a', 1, '2026-01-01 00:00:01'), ('a', 4, '2026-01-01 00:00:11'),
  ('b', 8, '2026-01-01 00:00:02'), ('a', 16, '2026-01-01 00:00:12'), ('a', 32, '2026-01-01 00:00:30');

SELECT v, SUM(v) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL '10' SECOND PRECEDING AND CURRENT ROW) FROM s;
-- expect:
-- 1 | 1
-- 2 | 3
-- 4 | 7
-- 16 | 22
-- 32 | 32
-- 8 | 8

SELECT v,
  MIN(v) OVER (PARTITION BY k ORDER BY ts ROWS 2 PRECEDING),
  COUNT(*) FILTER (WHERE v > 1) OVER (PARTITION BY k ORDER BY ts),
  v - LAG(v) OVER (PARTITION BY k ORDER BY ts),
  LAG(v, 2, -1) OVER (PARTITION BY k ORDER BY ts),
  STRING_AGG(k, '') OVER (ORDER BY ts ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)
FROM s ORDER BY ts;
-- expect:
-- 1 | 1 | 0 | NULL | -1 | a
-- 8 | 8 | 1 | NULL | -1 | ab
-- 2 | 1 | 1 | 1 | -1 | aba
-- 4 | 1 | 2 | 2 | 1 | baa
-- 16 | 2 | 3 | 12 | 2 | aaa
-- 32 | 4 | 4 | 16 | 4 | aaa

-- A job gives each row once the watermark is past it, and passes the watermark on.
CREATE MATERIALIZED VIEW running AS SELECT k, v, ts, SUM(v) OVER (PARTITION BY k ORDER BY ts) AS total FROM s;
-- expect warning: keeps every key
CREATE MATERIALIZED VIEW peaks AS SELECT window_start, MAX(total) AS peak FROM running GROUP BY TUMBLE(ts, 10 SECONDS);
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:12';
SELECT v, total FROM running;
-- expect:
-- 1 | 1
-- 2 | 3
-- 4 | 7
-- 8 | 8
SELECT * FROM peaks;
-- expect:
-- 2026-01-01 00:00:00 | 8

-- Rows of one time are peers, which RANGE takes together. A behind row is late.
INSERT INTO s VALUES ('a', 64, '2026-01-01 00:00:12'), ('a', 1000, '2026-01-01 00:00:03');
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:20';
SELECT v, total FROM running WHERE v > 8;
-- expect:
-- 16 | 87
-- 64 | 87
SELECT v, SUM(v) OVER (PARTITION BY k ORDER BY ts ROWS UNBOUNDED PRECEDING) AS total FROM s QUALIFY total > 10;
-- expect:
-- 16 | 23
-- 64 | 87
-- 32 | 119
-- expect warning: 1 late row
SELECT job, reason FROM sys.rejected;
-- expect:
-- running | late

-- Each window beside the one before it.
SELECT window_start, SUM(v) - LAG(SUM(v)) OVER (ORDER BY window_start) FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:00 | NULL
-- 2026-01-01 00:00:10 | 73
-- 2026-01-01 00:00:30 | -52

-- With no ORDER BY, or by the clock, rows come in the stream's order.
CREATE STREAM plain (k VARCHAR, v INT);
SET state_ttl = '1 minute';
CREATE MATERIALIZED VIEW counted AS SELECT v, SUM(v) OVER (PARTITION BY k ROWS UNBOUNDED PRECEDING) AS total FROM plain;
CREATE MATERIALIZED VIEW recent AS SELECT v, SUM(v) OVER (PARTITION BY k ORDER BY PROCTIME() RANGE 10 SECONDS PRECEDING) AS total FROM plain;
INSERT INTO plain VALUES ('a', 2), ('a', 1);
ADVANCE CLOCK BY 30 SECONDS;
INSERT INTO plain VALUES ('a', 4);
ADVANCE CLOCK BY 2 MINUTES;
INSERT INTO plain VALUES ('a', 8);
SELECT v, counted.total, recent.total FROM counted JOIN recent USING (v);
-- expect:
-- 2 | 2 | 2
-- 1 | 3 | 3
-- 4 | 7 | 4
-- 8 | 8 | 8

EXPLAIN SELECT MAX(v) OVER (PARTITION BY k ORDER BY ts RANGE 1 HOUR PRECEDING) FROM s;
-- expect contains: over; keeps each key's frames until the watermark of ts is 1 hour past its last row
