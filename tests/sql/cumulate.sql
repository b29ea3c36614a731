CREATE STREAM s (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW corrected AS
SELECT window_start, window_end, SUM(v) AS total FROM s GROUP BY CUMULATE(ts, 10 SECONDS, 30 SECONDS) ALLOWED LATENESS 10 SECONDS;
INSERT INTO s VALUES (1, '2026-01-01 00:00:05'), (2, '2026-01-01 00:00:21'), (4, '2026-01-01 00:00:06'), (8, '2026-01-01 00:00:45');

-- The behind row counts only in the window that was still open.
SELECT window_start, window_end, SUM(v), MAX(v) FROM s GROUP BY CUMULATE(ts, 10 SECONDS, 30 SECONDS);
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:10 | 1 | 1
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:20 | 1 | 1
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:30 | 7 | 4
-- 2026-01-01 00:00:30 | 2026-01-01 00:00:50 | 8 | 8
-- 2026-01-01 00:00:30 | 2026-01-01 00:01:00 | 8 | 8
-- expect warning: 1 late row

SELECT * FROM corrected;
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:10 | 1
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:20 | 5
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:30 | 7

-- Windows share their start, so that is no key.
CREATE TABLE by_start (window_start TIMESTAMP, total BIGINT, PRIMARY KEY (window_start));
CREATE JOB j AS INSERT INTO by_start SELECT window_start, SUM(v) FROM s GROUP BY CUMULATE(ts, 10 SECONDS, 30 SECONDS) EMIT CHANGES;
-- expect error: no key of its own

SET time_zone = 'Europe/Berlin';
CREATE STREAM days (ts TIMESTAMP);
INSERT INTO days VALUES ('2025-03-30 00:10:00'), ('2025-10-26 00:10:00');
SELECT window_start, COUNT(*), MIN(window_end), MAX(window_end) FROM (SELECT window_start, window_end FROM days GROUP BY CUMULATE(ts, 1 HOUR, 1 DAY)) GROUP BY window_start;
-- expect:
-- 2025-03-30 00:00:00 | 23 | 2025-03-30 01:00:00 | 2025-03-31 00:00:00
-- 2025-10-26 00:00:00 | 25 | 2025-10-26 01:00:00 | 2025-10-27 00:00:00

SELECT window_start, window_end FROM days WHERE ts < '2025-04-01' GROUP BY CUMULATE(ts, 1 DAY, 1 MONTH);
-- expect:
-- 2025-03-01 00:00:00 | 2025-03-31 00:00:00
-- 2025-03-01 00:00:00 | 2025-04-01 00:00:00

SELECT window_start, window_end FROM days WHERE ts > '2025-04-01' GROUP BY CUMULATE(ts, size => 1 YEAR, step => 1 MONTH);
-- expect:
-- 2025-01-01 00:00:00 | 2025-11-01 00:00:00
-- 2025-01-01 00:00:00 | 2025-12-01 00:00:00
-- 2025-01-01 00:00:00 | 2026-01-01 00:00:00

SELECT window_start, window_end FROM days GROUP BY CUMULATE(ts, 1 DAY, 1 WEEK);
-- expect:
-- 2025-03-24 00:00:00 | 2025-03-31 00:00:00
-- 2025-10-20 00:00:00 | 2025-10-27 00:00:00

SELECT COUNT(*) FROM s GROUP BY CUMULATE(ts, 1 HOUR, 1 MINUTE);
-- expect error: whole number of steps
SELECT COUNT(*) FROM s GROUP BY CUMULATE(ts, 1 MONTH, 62 DAYS);
-- expect error: whole number of steps
SELECT COUNT(*) FROM s GROUP BY CUMULATE(ts, 1 MILLISECOND, 1 DAY);
-- expect error: use a longer step

-- A table's key may have both bounds.
CREATE STREAM beats (ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
CREATE TABLE so_far (opened TIMESTAMP, closed TIMESTAMP, n BIGINT, PRIMARY KEY (opened, closed));
CREATE JOB beating AS INSERT INTO so_far SELECT window_start, window_end, COUNT(*) FROM beats GROUP BY CUMULATE(ts, 1 MINUTE, 2 MINUTES) EMIT CHANGES;
INSERT INTO beats VALUES ('2026-01-01 00:00:10');
INSERT INTO beats VALUES ('2026-01-01 00:01:10');
SELECT * FROM so_far;
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:01:00 | 1
-- 2026-01-01 00:00:00 | 2026-01-01 00:02:00 | 2
