CREATE STREAM t (name VARCHAR, n INT);
INSERT INTO t VALUES ('b', 10), ('a', 9), ('B', NULL), ('é', 9);

-- Text sorts by bytes.
SELECT name FROM t ORDER BY name;
-- expect:
-- B
-- a
-- b
-- é

-- NULL is the greatest value unless told otherwise.
SELECT n FROM t ORDER BY n;
-- expect:
-- 9
-- 9
-- 10
-- NULL
SELECT name, n FROM t ORDER BY 2 DESC, 1 DESC;
-- expect:
-- B | NULL
-- b | 10
-- é | 9
-- a | 9
SELECT name FROM t ORDER BY n NULLS FIRST LIMIT 1;
-- expect:
-- B

-- Ties keep the order of arrival.
SELECT name FROM t ORDER BY n LIMIT 2;
-- expect:
-- a
-- é

-- An alias wins over a column of the same name.
SELECT -n AS n FROM t ORDER BY n LIMIT 1;
-- expect:
-- -10
SELECT n FROM t GROUP BY n ORDER BY COUNT(*) DESC LIMIT 1;
-- expect:
-- 9

-- LIMIT and OFFSET, at and past the ends.
SELECT name FROM t ORDER BY name LIMIT 5 OFFSET 3;
-- expect:
-- é
SELECT name FROM t LIMIT 0;
-- expect nothing
SELECT name FROM t ORDER BY name OFFSET 4;
-- expect nothing
SELECT name FROM t ORDER BY 2;
-- expect error: has 1 column
SELECT DISTINCT name FROM t ORDER BY n;
-- expect error: only the selected columns
