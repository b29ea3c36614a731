CREATE STREAM a (id INT, x VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM b (id BIGINT, y INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO a VALUES (1, 'p', '2026-01-01 00:00:10'), (2, 'q', '2026-01-01 00:00:11'), (NULL, 'r', '2026-01-01 00:00:12'), (3, 's', '2026-01-01 00:00:30');
INSERT INTO b VALUES
  (1, 10, '2026-01-01 00:00:05'), (NULL, 20, '2026-01-01 00:00:12'), (1, 30, '2026-01-01 00:00:15'),
  (2, 40, '2026-01-01 00:00:16.000001'), (3, 50, '2026-01-01 00:00:29');

-- Both bounds are included, a microsecond more is not, and NULL matches no key.
SELECT x, y FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id;
-- expect:
-- p | 10
-- p | 30
-- q | NULL
-- r | NULL
-- s | 50

SELECT x, y FROM a RIGHT JOIN b ON a.id = b.id WITHIN 5 SECONDS;
-- expect:
-- p | 10
-- p | 30
-- s | 50
-- NULL | 20
-- NULL | 40

SELECT x, y FROM a FULL JOIN b WITHIN (1 SECOND, 6 SECONDS) ON a.id = b.id;
-- expect:
-- p | 30
-- q | 40
-- r | NULL
-- s | 50
-- NULL | 10
-- NULL | 20

-- A condition in ON decides what matches, and removes no row of a kept side.
SELECT x, y FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id AND y > 10 AND x <> 's';
-- expect:
-- p | 30
-- q | NULL
-- r | NULL
-- s | NULL

SELECT x, y FROM a FULL JOIN b WITHIN 5 SECONDS ON a.id = b.id AND y > 10 AND x <> 's';
-- expect:
-- p | 30
-- q | NULL
-- r | NULL
-- s | NULL
-- NULL | 10
-- NULL | 20
-- NULL | 40
-- NULL | 50

SELECT COUNT(*), COUNT(x), COUNT(y) FROM a FULL JOIN b WITHIN 5 SECONDS ON false;
-- expect:
-- 9 | 4 | 5

-- WHERE sees the padded rows.
SELECT x FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id WHERE y IS NULL;
-- expect:
-- q
-- r

SELECT x, y FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id WHERE y > 30;
-- expect:
-- s | 50

SELECT y FROM a RIGHT JOIN b WITHIN 5 SECONDS ON a.id = b.id WHERE COALESCE(x, 'none') <> 'p' AND y > 20;
-- expect:
-- 40
-- 50

-- A constant of the padded side becomes NULL too.
SELECT x, found FROM a LEFT JOIN (SELECT id, ts, true AS found FROM b) c WITHIN 1 SECOND ON a.id = c.id WHERE found IS NULL;
-- expect:
-- p | NULL
-- q | NULL
-- r | NULL

-- The result's time is the left row's or, where that is missing, the right row's.
SELECT second(window_start), COUNT(*), SUM(y) FROM a FULL JOIN b WITHIN 5 SECONDS ON a.id = b.id GROUP BY TUMBLE(a.ts, 5 SECONDS);
-- expect:
-- 10 | 5 | 60
-- 15 | 1 | 40
-- 30 | 1 | 50

SELECT second(window_start), COUNT(*) FROM a FULL JOIN b WITHIN 5 SECONDS ON a.id = b.id GROUP BY TUMBLE(COALESCE(a.ts, b.ts), 5 SECONDS);
-- expect:
-- 10 | 5
-- 15 | 1
-- 30 | 1

-- LIMIT takes rows by time, then by the left row and the right.
SELECT x, y FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id LIMIT 2 OFFSET 1;
-- expect:
-- p | 30
-- q | NULL

SELECT x, y FROM a LEFT JOIN b WITHIN 5 SECONDS ON a.id = b.id ORDER BY a.ts;
-- expect:
-- p | 10
-- p | 30
-- q | NULL
-- r | NULL
-- s | 50

CREATE STREAM empty (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
SELECT COUNT(*), COUNT(e.ts) FROM empty e FULL JOIN a WITHIN 1 DAY ON a.id = e.id;
-- expect:
-- 4 | 0
