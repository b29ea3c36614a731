CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
INSERT INTO s VALUES
  ('a', 2, '2026-01-01 00:00:05'), ('a', 1, '2026-01-01 00:00:01'), ('a', 4, '2026-01-01 00:00:11'),
  ('b', 8, '2026-01-01 00:00:02'), ('a', 16, '2026-01-01 00:00:12'), ('a', 32, '2026-01-01 00:00:30');

SELECT k, SUM(v) FROM s GROUP BY k, TUMBLE(2 ROWS);
-- expect:
-- a | 3
-- a | 20
-- a | 32
-- b | 8

SELECT window_start, window_time, window_end, SUM(v) FROM s GROUP BY TUMBLE(4 ROWS) HAVING COUNT(*) = 4;
-- expect:
-- 2026-01-01 00:00:01 | 2026-01-01 00:00:11 | 2026-01-01 00:00:11.000001 | 15

-- A row that comes just as a window times out starts the next.
SELECT window_start, window_end, SUM(v) FROM s WHERE k = 'a' GROUP BY TUMBLE(3 ROWS, timeout => 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:01 | 2026-01-01 00:00:11 | 3
-- 2026-01-01 00:00:11 | 2026-01-01 00:00:21 | 20
-- 2026-01-01 00:00:30 | 2026-01-01 00:00:40 | 32

-- The end of input closes the window that was to end at a key's next second row.
SELECT k, SUM(v), MAX(v), AVG(v) FILTER (WHERE v > 2) FROM s GROUP BY k, HOP(2 ROWS, 3 ROWS);
-- expect:
-- a | 3 | 2 | NULL
-- a | 22 | 16 | 10
-- a | 48 | 32 | 24
-- b | 8 | 8 | 8

SELECT SUM(v) FROM s GROUP BY HOP(3 ROWS, 1 ROW);
-- expect:
-- 2
-- 32
-- expect warning: rows in the gaps are in no window

-- With a shorter lag two rows are behind, and take their turns when they arrive.
SELECT STRING_AGG(v) FROM s GROUP BY TUMBLE(3 ROWS) WATERMARK LAG 0 SECONDS;
-- expect:
-- 2,1,4
-- 8,16,32

SELECT FIRST_VALUE(v), LAST_VALUE(v), MEDIAN(v), ARG_MAX(k, v), ARRAY_AGG(v), BOOL_OR(v = 8), APPROX_COUNT_DISTINCT(k), round(VARIANCE(v))
FROM s GROUP BY HOP(2 ROWS, 3 ROWS);
-- expect:
-- 1 | 8 | 4.5 | b | [1,8] | true | 2 | 25
-- 8 | 4 | 4 | b | [8,2,4] | true | 2 | 9
-- 4 | 32 | 16 | a | [4,16,32] | false | 1 | 197

SELECT window_end, COUNT(*) FROM (SELECT window_time AS t FROM s GROUP BY k, TUMBLE(2 ROWS)) GROUP BY TUMBLE(t, 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:10 | 2
-- 2026-01-01 00:00:20 | 1
-- 2026-01-01 00:00:40 | 1

CREATE MATERIALIZED VIEW pairs AS SELECT k, SUM(v) AS total FROM s GROUP BY k, TUMBLE(2 ROWS);
-- expect warning: a quiet key's window stays open
CREATE MATERIALIZED VIEW prompt AS SELECT k, window_time, SUM(v) AS total FROM s GROUP BY k, TUMBLE(2 ROWS, timeout => 20 SECONDS);
CREATE MATERIALIZED VIEW each_minute AS SELECT SUM(total) AS total FROM prompt GROUP BY TUMBLE(window_time, 1 MINUTE);
CREATE MATERIALIZED VIEW moving WITH (state_ttl = '30 seconds') AS SELECT k, SUM(v) AS total FROM s GROUP BY k, HOP(2 ROWS, 3 ROWS);
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:22';
SELECT k, total FROM prompt;
-- expect:
-- a | 3
-- a | 20
-- b | 8
ADVANCE WATERMARK FOR s TO '2026-01-01 00:02:00';
SELECT * FROM pairs;
-- expect:
-- a | 3
-- a | 20
SELECT * FROM each_minute;
-- expect:
-- 63

-- Before state_ttl forgets a key, the rows that have not been shown are.
SELECT * FROM moving;
-- expect:
-- a | 3
-- a | 22
-- a | 48
-- b | 8
SELECT job, state_rows FROM sys.operators WHERE operator = 'count window';
-- expect:
-- pairs | 2
-- prompt | 0
-- moving | 0

-- With no watermark rows count as they arrive, and the timeout counts the clock.
CREATE STREAM untimed (v INT);
CREATE MATERIALIZED VIEW batches AS SELECT SUM(v) AS total FROM untimed GROUP BY TUMBLE(3 ROWS, timeout => 5 SECONDS);
INSERT INTO untimed VALUES (8), (1), (4), (2);
SELECT * FROM batches;
-- expect:
-- 13
ADVANCE CLOCK BY 5 SECONDS;
SELECT * FROM batches;
-- expect:
-- 13
-- 2

SELECT SUM(v) FROM (VALUES (9223372036854775807), (1)) t (v) GROUP BY TUMBLE(2 ROWS);
-- expect error: SUM
SELECT v FROM s GROUP BY TUMBLE(2 ROWS);
-- expect error: neither in GROUP BY nor inside an aggregate
SELECT 1 FROM s GROUP BY TUMBLE(0 ROWS);
-- expect error: a constant whole number from 1
SELECT 1 FROM s GROUP BY TUMBLE(v ROWS);
-- expect error: a constant whole number from 1
SELECT 1 FROM s GROUP BY TUMBLE(ts, 2 ROWS);
-- expect error: wrong arguments for TUMBLE
SELECT 1 FROM s GROUP BY HOP(2 ROWS, 1 MINUTE);
-- expect error: wrong arguments for HOP
SELECT 1 FROM s GROUP BY HOP(1 ROWS, 2 ROWS, timeout => 1 MINUTE);
-- expect error: wrong arguments for HOP
SELECT 1 FROM s GROUP BY TUMBLE(2 ROWS, timout => 1 MINUTE);
-- expect error: did you mean timeout
SELECT 1 FROM s GROUP BY TUMBLE(2 ROWS) ALLOWED LATENESS 1 MINUTE;
-- expect error: takes no ALLOWED LATENESS
SELECT 1 FROM untimed GROUP BY TUMBLE(2 ROWS) WATERMARK LAG 1 SECOND;
-- expect error: WATERMARK
SELECT abs(2 ROWS);
-- expect error: a number of ROWS cannot stand here
SELECT 1 FROM (SELECT k, COUNT(*) FROM s GROUP BY k) GROUP BY TUMBLE(2 ROWS) EMIT CHANGES;
-- expect error: needs rows that are final
