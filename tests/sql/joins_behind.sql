CREATE STREAM a (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM b (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO a VALUES (1, '2026-01-01 00:00:09'), (2, '2026-01-01 00:00:10'), (3, '2026-01-01 00:00:12');
INSERT INTO b VALUES
  (9, '2026-01-01 00:00:20'),  -- all the rest arrive at a watermark of 20 s
  (1, '2026-01-01 00:00:11'),  -- its partner's bound is 19 s: late
  (2, '2026-01-01 00:00:11'),  -- its partner's bound is exactly 20 s
  (3, '2026-01-01 00:00:03'),  -- far behind, but only the partner's bound counts
  (4, '2026-01-01 00:00:19');  -- no partner at all

SELECT a.id FROM a JOIN b WITHIN 10 SECONDS ON a.id = b.id;
-- expect:
-- 2
-- 3
-- expect warning: 2 late rows

-- A behind row with no partner is left out of an outer join too.
SELECT a.id, b.id FROM a FULL JOIN b WITHIN 10 SECONDS ON a.id = b.id;
-- expect:
-- 1 | NULL
-- 2 | 2
-- 3 | 3
-- NULL | 9
-- expect warning: late

SELECT b.id, a.id FROM b LEFT JOIN a WITHIN 10 SECONDS ON a.id = b.id;
-- expect:
-- 2 | 2
-- 3 | 3
-- 9 | NULL

-- BETWEEN is the same join.
SELECT a.id FROM a JOIN b ON a.id = b.id AND b.ts BETWEEN a.ts - 10 SECONDS AND a.ts + 10 SECONDS;
-- expect:
-- 2
-- 3

-- With no bound, nothing is late.
SELECT a.id FROM a JOIN b ON a.id = b.id;
-- expect:
-- 1
-- 2
-- 3

-- A query's lag applies to both sides.
SELECT a.id, b.id FROM a FULL JOIN b WITHIN 10 SECONDS ON a.id = b.id WATERMARK FOR a.ts LAG 1 MINUTE;
-- expect:
-- 1 | 1
-- 2 | 2
-- 3 | 3
-- NULL | 4
-- NULL | 9

-- The join does not make a's rows late for the window, however far ahead b is.
SELECT second(window_start), COUNT(*), COUNT(b.id) FROM a LEFT JOIN b WITHIN 10 SECONDS ON a.id = b.id GROUP BY TUMBLE(a.ts, 2 SECONDS);
-- expect:
-- 8 | 1 | 0
-- 10 | 1 | 1
-- 12 | 1 | 1

-- Behind rows that found a partner go on to a window that is still open.
SELECT second(window_start), COUNT(*) FROM b JOIN a WITHIN 10 SECONDS ON a.id = b.id GROUP BY TUMBLE(b.ts, 1 MINUTE);
-- expect:
-- 0 | 2

-- The rows of BEHIND are not judged again.
SELECT a.id FROM a JOIN (SELECT id, ts FROM BEHIND(b)) l WITHIN 10 SECONDS ON a.id = l.id;
-- expect:
-- 1
-- 2
-- 3

-- Two behind rows pair only if each is within the other's bound.
SELECT x.id FROM b x JOIN b y WITHIN 5 SECONDS ON x.id = y.id;
-- expect:
-- 4
-- 9
