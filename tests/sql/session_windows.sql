CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 20 SECONDS);
CREATE MATERIALIZED VIEW closed AS SELECT k, window_start, window_end, SUM(v) AS total FROM s GROUP BY k, SESSION(ts, 5 SECONDS);
CREATE MATERIALIZED VIEW early AS SELECT k, window_start, window_end, SUM(v) AS total FROM s GROUP BY k, SESSION(ts, 5 SECONDS) EMIT CHANGES;

INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:00'), ('a', 2, '2026-01-01 00:00:10'), (NULL, 4, '2026-01-01 00:00:03');
SELECT * FROM early;
-- expect:
-- a | 2026-01-01 00:00:00 | 2026-01-01 00:00:05 | 1
-- a | 2026-01-01 00:00:10 | 2026-01-01 00:00:15 | 2
-- NULL | 2026-01-01 00:00:03 | 2026-01-01 00:00:08 | 4

-- A row just the gap from two sessions joins them.
INSERT INTO s VALUES ('a', 8, '2026-01-01 00:00:05');
SELECT * FROM early;
-- expect:
-- a | 2026-01-01 00:00:00 | 2026-01-01 00:00:15 | 11
-- NULL | 2026-01-01 00:00:03 | 2026-01-01 00:00:08 | 4

-- A session is still open when the watermark is at its end.
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:15';
SELECT * FROM closed;
-- expect:
-- NULL | 2026-01-01 00:00:03 | 2026-01-01 00:00:08 | 4

-- A behind row is late, even in an open session.
INSERT INTO s VALUES ('a', 16, '2026-01-01 00:00:15'), ('a', 32, '2026-01-01 00:00:14');
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:20.000001';
SELECT * FROM closed;
-- expect:
-- NULL | 2026-01-01 00:00:03 | 2026-01-01 00:00:08 | 4
-- a | 2026-01-01 00:00:00 | 2026-01-01 00:00:20 | 27

SELECT window_time, COUNT(DISTINCT k), MAX(v) FROM s GROUP BY SESSION(ts, gap => 4 SECONDS);
-- expect:
-- 2026-01-01 00:00:08.999999 | 1 | 8
-- 2026-01-01 00:00:13.999999 | 1 | 2
-- 2026-01-01 00:00:18.999999 | 1 | 16
-- expect warning: 1 late row

-- A window over sessions.
SELECT window_start, COUNT(*) FROM (SELECT window_time AS t FROM s GROUP BY k, SESSION(ts, 5 SECONDS)) GROUP BY TUMBLE(t, 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:00 | 1
-- 2026-01-01 00:00:10 | 1

EXPLAIN SELECT COUNT(*) FROM s GROUP BY k, SESSION(ts, 5 SECONDS);
-- expect contains: keeps each session until the watermark of ts is past its end

-- With no watermark nothing is late.
CREATE STREAM plain (ts TIMESTAMP);
INSERT INTO plain VALUES ('2026-01-01 00:09:00'), ('2026-01-01 00:00:00'), ('2026-01-01 00:02:00'), ('2026-01-01 00:01:00');
SELECT window_start, COUNT(*) FROM plain GROUP BY SESSION(ts, 1 MINUTE);
-- expect:
-- 2026-01-01 00:00:00 | 3
-- 2026-01-01 00:09:00 | 1

CREATE STREAM knocks (door VARCHAR);
CREATE MATERIALIZED VIEW visits AS SELECT door, window_start, window_end, COUNT(*) AS n FROM knocks GROUP BY door, SESSION(PROCTIME(), 10 SECONDS);
INSERT INTO knocks VALUES ('front');
ADVANCE CLOCK BY 7 SECONDS;
INSERT INTO knocks VALUES ('front');
ADVANCE CLOCK BY 7 SECONDS;
SELECT * FROM visits;
-- expect nothing
ADVANCE CLOCK BY 7 SECONDS;
SELECT * FROM visits;
-- expect:
-- front | 2026-01-01 00:00:00 | 2026-01-01 00:00:17 | 2

SELECT COUNT(*) FROM plain GROUP BY SESSION(ts, 1 MINUTE) EMIT FINAL;
-- expect error: needs a watermark
SELECT COUNT(*) FROM s GROUP BY SESSION(ts);
-- expect error: SESSION lacks its gap
SELECT COUNT(*) FROM s GROUP BY SESSION(ts, 1 MONTH);
-- expect error: cannot be in months
SELECT COUNT(*) FROM s GROUP BY SESSION(ts, 1 MINUTE) ALLOWED LATENESS 1 MINUTE;
-- expect error: SESSION takes no ALLOWED LATENESS
SELECT COUNT(*) FROM early GROUP BY SESSION(window_end, 1 MINUTE) EMIT CHANGES;
-- expect error: rows that may be taken back

-- Rows in any order.
CREATE STREAM shuffled (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
INSERT INTO shuffled VALUES
  ('a', 2, '2026-01-01 00:00:05'), ('a', 1, '2026-01-01 00:00:01'), ('a', 4, '2026-01-01 00:00:11'),
  ('b', 8, '2026-01-01 00:00:02'), ('a', 16, '2026-01-01 00:00:12'), ('a', 32, '2026-01-01 00:00:30');
SELECT k, window_start, window_end, SUM(v) FROM shuffled GROUP BY k, SESSION(ts, 6 SECONDS);
-- expect:
-- a | 2026-01-01 00:00:01 | 2026-01-01 00:00:18 | 23
-- a | 2026-01-01 00:00:30 | 2026-01-01 00:00:36 | 32
-- b | 2026-01-01 00:00:02 | 2026-01-01 00:00:08 | 8

-- A session whose start moves back keeps its row in a table that has its end for a key.
CREATE STREAM raps (ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
CREATE TABLE by_end (opened TIMESTAMP, closed TIMESTAMP PRIMARY KEY, n BIGINT);
CREATE JOB ending AS INSERT INTO by_end SELECT window_start, window_end, COUNT(*) FROM raps GROUP BY SESSION(ts, 5 SECONDS) EMIT CHANGES;
INSERT INTO raps VALUES ('2026-01-01 00:00:10');
INSERT INTO raps VALUES ('2026-01-01 00:00:08');
SELECT * FROM by_end;
-- expect:
-- 2026-01-01 00:00:08 | 2026-01-01 00:00:15 | 2
