CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:10'), ('b', 2, '2026-01-01 00:00:14'), ('a', 4, '2026-01-01 00:00:15'), ('a', 8, '2026-01-01 00:00:41');

-- Each row is in two windows, and MIN and MAX forget the rows that have left.
SELECT second(window_start), second(window_end), SUM(v), MIN(v), MAX(v), COUNT(DISTINCT k) FROM s GROUP BY HOP(ts, 5 SECONDS, 10 SECONDS);
-- expect:
-- 5 | 15 | 3 | 1 | 2 | 2
-- 10 | 20 | 7 | 1 | 4 | 2
-- 15 | 25 | 4 | 4 | 4 | 1
-- 35 | 45 | 8 | 8 | 8 | 1
-- 40 | 50 | 8 | 8 | 8 | 1

SELECT second(window_start), k, SUM(v) FROM s WHERE v < 8 GROUP BY k, HOP(ts, size => 10 SECONDS, slide => 5 SECONDS);
-- expect:
-- 5 | a | 1
-- 5 | b | 2
-- 10 | a | 5
-- 10 | b | 2
-- 15 | a | 4

-- The slide need not divide the size.
SELECT second(window_start), SUM(v) FROM s GROUP BY HOP(ts, 4 SECONDS, 7 SECONDS);
-- expect:
-- 4 | 1
-- 8 | 3
-- 12 | 6
-- 36 | 8
-- 40 | 8

-- An offset shifts every start.
SELECT second(window_start), SUM(v) FROM s GROUP BY HOP(ts, 10 SECONDS, 20 SECONDS, 1 SECOND);
-- expect:
-- 51 | 1
-- 1 | 7
-- 11 | 6
-- 31 | 8
-- 41 | 8

-- A slide above the size leaves the row at 15 s in a gap.
SELECT second(window_start), SUM(v) FROM s GROUP BY HOP(ts, 10 SECONDS, 5 SECONDS);
-- expect:
-- 10 | 3
-- 40 | 8
-- expect warning: gaps

-- A row is in size / slide windows.
SELECT COUNT(*), SUM(n) FROM (SELECT COUNT(*) AS n FROM s GROUP BY HOP(ts, 1 SECOND, 10 MINUTES));
-- expect:
-- 631 | 2400

-- The busiest sliding window that ends in each half minute.
SELECT second(window_start), MAX(total)
FROM (SELECT window_time AS t, SUM(v) AS total FROM s GROUP BY HOP(ts, 5 SECONDS, 10 SECONDS))
GROUP BY TUMBLE(t, 30 SECONDS);
-- expect:
-- 0 | 7
-- 30 | 8

-- A behind row counts only in those of its windows that end after its arrival watermark.
CREATE STREAM d (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO d VALUES (1, '2026-01-01 00:00:20'), (2, '2026-01-01 00:00:12'), (4, '2026-01-01 00:00:09');
SELECT second(window_end), SUM(v) FROM d GROUP BY HOP(ts, 5 SECONDS, 15 SECONDS);
-- expect:
-- 25 | 3
-- 30 | 1
-- 35 | 1
-- expect warning: late
