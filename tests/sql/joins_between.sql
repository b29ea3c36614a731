CREATE STREAM a (id INT, k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM b (id DECIMAL(5,1), k VARCHAR, y INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO a VALUES (1, 'p', '2026-01-01 00:00:10'), (2, 'q', '2026-01-01 00:00:20');
INSERT INTO b VALUES (1, 'p', 1, '2026-01-01 00:00:08'), (1, 'q', 2, '2026-01-01 00:00:10'), (1, 'p', 3, '2026-01-01 00:00:15'), (2, 'q', 4, '2026-01-01 00:00:50');

-- The same bound in three spellings. The keys are widened to one type.
SELECT y FROM a JOIN b ON a.id = b.id AND b.ts BETWEEN a.ts - INTERVAL '1' SECOND AND a.ts + INTERVAL '5' SECOND;
-- expect:
-- 2
-- 3

SELECT y FROM a JOIN b ON a.id = b.id AND a.ts BETWEEN b.ts - 5 SECONDS AND b.ts + 1 SECOND;
-- expect:
-- 2
-- 3

SELECT y FROM a, b WHERE b.id = a.id AND b.ts + 1 SECOND >= a.ts AND b.ts <= a.ts + 5 SECONDS;
-- expect:
-- 2
-- 3

-- Strict comparisons leave out the ends.
SELECT y FROM a JOIN b ON a.id = b.id AND b.ts > a.ts - 2 SECONDS AND b.ts < a.ts + 5 SECONDS;
-- expect:
-- 2

-- A range need not hold zero, and may be empty.
SELECT a.id, y FROM a LEFT JOIN b ON a.id = b.id AND b.ts BETWEEN a.ts + 20 SECONDS AND a.ts + 30 SECONDS;
-- expect:
-- 1 | NULL
-- 2 | 4

SELECT a.id, y FROM a LEFT JOIN b ON a.id = b.id AND b.ts BETWEEN a.ts + 5 SECONDS AND a.ts;
-- expect:
-- 1 | NULL
-- 2 | NULL

-- In the WHERE of an outer join the bound is only a filter.
SELECT a.id, y FROM a LEFT JOIN b ON a.id = b.id WHERE b.ts BETWEEN a.ts AND a.ts + 1 SECOND;
-- expect:
-- 1 | 2

-- USING puts its columns first, once.
SELECT * FROM a JOIN b WITHIN 2 SECONDS USING (k, id);
-- expect:
-- p | 1 | 2026-01-01 00:00:10 | 1 | 2026-01-01 00:00:08

-- No time bound, or only half of one.
SELECT y FROM a JOIN b USING (id, k);
-- expect:
-- 1
-- 3
-- 4

SELECT y FROM a JOIN b ON a.id = b.id AND b.ts > a.ts;
-- expect:
-- 3
-- 4

SELECT second(window_start), SUM(y) FROM a JOIN b USING (id) GROUP BY TUMBLE(a.ts, 10 SECONDS);
-- expect:
-- 10 | 6
-- 20 | 4

-- No keys.
SELECT a.id, y FROM a FULL JOIN b WITHIN 5 SECONDS ON a.k <> b.k;
-- expect:
-- 1 | 2
-- 2 | 3
-- NULL | 1
-- NULL | 4

SELECT a.id, y FROM a JOIN b ON a.id = y OR a.id + 2 = y;
-- expect:
-- 1 | 1
-- 1 | 3
-- 2 | 2
-- 2 | 4

SELECT COUNT(*) FROM a CROSS JOIN b;
-- expect:
-- 8

SELECT a.id, name FROM a LEFT JOIN (VALUES ('P', 'pears')) names (k, name) ON upper(a.k) = names.k;
-- expect:
-- 1 | pears
-- 2 | NULL

-- A bound in calendar days is exact across a 23-hour day, and still frees rows.
SET time_zone = 'Europe/Berlin';
CREATE STREAM spring (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO spring VALUES (1, '2026-03-28 12:00:00'), (2, '2026-03-29 12:00:00'), (3, '2026-03-29 12:30:00');

SELECT y.id FROM spring x JOIN spring y ON x.id = 1 AND y.ts BETWEEN x.ts AND x.ts + 1 DAY;
-- expect:
-- 1
-- 2

EXPLAIN SELECT y.id FROM spring x JOIN spring y ON y.ts BETWEEN x.ts AND x.ts + 1 DAY;
-- expect contains: within (0 SECONDS, 48 HOURS)
