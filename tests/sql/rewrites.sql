-- Rewriting a plan must add no error and lose no row.
CREATE STREAM s (k INT, v VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO s VALUES (1, '1', '2026-01-01 10:00:00'), (2, '7', '2026-01-01 10:05:00'), (3, 'x', '2026-01-01 10:06:00');
CREATE STREAM n (k INT, ts TIMESTAMP);
INSERT INTO n VALUES (1, NULL), (2, '2026-01-01 10:00:00');

-- A cast stays behind the condition or the join that shields it.
SELECT v FROM (SELECT v, TRY_CAST(v AS INT) AS i FROM s) WHERE i IS NOT NULL AND CAST(v AS INT) > 6;
-- expect:
-- 7

SELECT s.k FROM s JOIN n ON s.k = n.k WHERE CAST(s.v AS INT) = n.k;
-- expect:
-- 1

-- A union's time may be NULL in a branch with no watermark, unless a window needs it.
SELECT window_start, COUNT(*) FROM s GROUP BY TUMBLE(ts, 1 HOUR) UNION ALL SELECT NULL, COUNT(*) FROM s;
-- expect:
-- 2026-01-01 10:00:00 | 3
-- NULL | 3

SELECT ts FROM s WHERE k = 3 UNION ALL SELECT ts FROM n ORDER BY ts;
-- expect:
-- 2026-01-01 10:00:00
-- 2026-01-01 10:06:00
-- NULL

SELECT COUNT(*) FROM (SELECT ts FROM s UNION ALL SELECT ts FROM n) GROUP BY TUMBLE(ts, 1 HOUR);
-- expect error: event time is NULL

SELECT COUNT(*) FROM n a FULL JOIN n b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + 1 MINUTE GROUP BY TUMBLE(a.ts, 1 HOUR);
-- expect error: event time is NULL

-- An alias of window_start means the query's own window.
SELECT window_start AS ws, SUM(c)
FROM (SELECT window_start, window_time AS t, COUNT(*) AS c FROM s GROUP BY TUMBLE(ts, 4 MINUTES))
GROUP BY ws, TUMBLE(t, 1 HOUR);
-- expect:
-- 2026-01-01 10:00:00 | 3

SELECT k > 1 AND k < 3 FROM s GROUP BY k > 1 AND k < 3 HAVING k > 1 AND k < 3;
-- expect:
-- true

-- A clause that no stream can follow is refused, not ignored.
SELECT * FROM (SELECT ts + 1 HOUR AS t FROM s) WATERMARK FOR t LAG 0 SECONDS;
-- expect error: fits no stream

-- A LIMIT in a subquery ends its own branch only.
SELECT k FROM (SELECT k FROM s LIMIT 1) UNION ALL SELECT k * 10 FROM n;
-- expect:
-- 1
-- 10
-- 20
