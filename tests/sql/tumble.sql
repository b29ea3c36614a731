CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);

-- No rows make no window.
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect nothing

INSERT INTO s VALUES
  ('a', 1, '2026-01-01 00:00:00'), ('b', 2, '2026-01-01 00:00:04'), ('a', 1, '2026-01-01 00:00:09.999999'),
  ('a', 8, '2026-01-01 00:00:10'), (NULL, 4, '2026-01-01 00:00:15'), ('b', NULL, '2026-01-01 00:00:35');

-- A window has its start but not its end, and the empty one at 20 s gives no row.
SELECT window_start, window_end, window_time, COUNT(*) FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:10 | 2026-01-01 00:00:09.999999 | 3
-- 2026-01-01 00:00:10 | 2026-01-01 00:00:20 | 2026-01-01 00:00:19.999999 | 2
-- 2026-01-01 00:00:30 | 2026-01-01 00:00:40 | 2026-01-01 00:00:39.999999 | 1

-- NULL is a key, but no value to aggregate.
SELECT second(window_start), k, COUNT(*), COUNT(v), SUM(v), MIN(v), MAX(v) FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS);
-- expect:
-- 0 | a | 2 | 2 | 2 | 1 | 1
-- 0 | b | 1 | 1 | 2 | 2 | 2
-- 10 | a | 1 | 1 | 8 | 8 | 8
-- 10 | NULL | 1 | 1 | 4 | 4 | 4
-- 30 | b | 1 | 0 | NULL | NULL | NULL

SELECT second(window_start), COUNT(DISTINCT k), SUM(DISTINCT v), COUNT(*) FILTER (WHERE k = 'b'), AVG(v) FILTER (WHERE v < 8) > 2
FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 0 | 2 | 3 | 1 | false
-- 10 | 1 | 12 | 0 | true
-- 30 | 1 | NULL | 1 | NULL

-- HAVING and ORDER BY see the window's columns and the aggregates.
SELECT SUM(v) FROM s GROUP BY TUMBLE(ts, INTERVAL '10 seconds') HAVING window_end <= '2026-01-01 00:00:20' ORDER BY window_start DESC;
-- expect:
-- 12
-- 4

SELECT k, SUM(v) AS total FROM s WHERE v IS NOT NULL GROUP BY k, TUMBLE(ts, 10 SECONDS) ORDER BY total DESC LIMIT 2;
-- expect:
-- a | 8
-- NULL | 4

SELECT window_start, window_end FROM s WHERE v = 1 GROUP BY TUMBLE(ts, 250 MILLISECONDS);
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:00:00.250
-- 2026-01-01 00:00:09.750 | 2026-01-01 00:00:10

-- Windows over windows: window_time keeps a result in the window that it came from.
WITH fine AS (SELECT window_time AS t, SUM(v) AS total FROM s GROUP BY TUMBLE(ts, 5 SECONDS))
SELECT second(window_start), COUNT(*), MAX(total) FROM fine GROUP BY TUMBLE(t, 10 SECONDS);
-- expect:
-- 0 | 2 | 3
-- 10 | 2 | 8
-- 30 | 1 | NULL

-- By window_start or window_end no result is late either.
CREATE VIEW tens AS SELECT window_start AS opens, window_end AS closes, COUNT(*) AS n FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
SELECT second(window_start), SUM(n) FROM tens GROUP BY TUMBLE(opens, 1 SECOND);
-- expect:
-- 0 | 3
-- 10 | 2
-- 30 | 1

SELECT second(window_start), SUM(n) FROM tens GROUP BY TUMBLE(closes, 20 SECONDS);
-- expect:
-- 0 | 3
-- 20 | 2
-- 40 | 1

-- The inner query's window_start does not hide the outer one's.
SELECT window_start, window_end, SUM(n)
FROM (SELECT window_start, window_time, COUNT(*) AS n FROM s GROUP BY TUMBLE(ts, 10 SECONDS))
GROUP BY TUMBLE(window_time, 1 MINUTE);
-- expect:
-- 2026-01-01 00:00:00 | 2026-01-01 00:01:00 | 6

SELECT MAX(n), COUNT(*) FROM tens;
-- expect:
-- 3 | 3

-- A window over a union of rows and of window results.
SELECT second(window_start), SUM(n)
FROM (SELECT ts, 100 AS n FROM s UNION ALL SELECT opens, n FROM tens) GROUP BY TUMBLE(ts, 20 SECONDS);
-- expect:
-- 0 | 505
-- 20 | 101
