CREATE STREAM t (k VARCHAR, n INT);
INSERT INTO t VALUES ('a', 1), ('a', 2), ('b', 3), ('c', 10);

-- VALUES stands alone or in FROM, and widens its columns.
VALUES (1, 'a'), (2.5, NULL);
-- expect:
-- 1.0 | a
-- 2.5 | NULL
SELECT v.y FROM (VALUES (1, 'one'), (2, 'two')) AS v (x, y) WHERE x = 2;
-- expect:
-- two
VALUES (1), (2, 3);
-- expect error: the first row has 1

-- An aggregate over an aggregate sees only the final values.
SELECT total, COUNT(*) FROM (SELECT k, SUM(n) AS total FROM t GROUP BY k) GROUP BY total;
-- expect:
-- 3 | 2
-- 10 | 1

-- A filter does not move below a LIMIT or a total.
SELECT n FROM (SELECT n FROM t ORDER BY n LIMIT 2) WHERE n > 1;
-- expect:
-- 2
SELECT c FROM (SELECT COUNT(*) AS c FROM t) WHERE 1 = 0;
-- expect nothing

-- WITH may build on an earlier name, be read twice, and hide a stream.
WITH small AS (SELECT n FROM t WHERE n < 3), doubled (m) AS (SELECT n * 2 FROM small)
SELECT SUM(n) FROM small UNION ALL SELECT SUM(m) FROM doubled;
-- expect:
-- 3
-- 6
WITH t AS (SELECT n + 1 AS n FROM t) SELECT MAX(n) FROM t;
-- expect:
-- 11

-- Only a subquery's own columns are visible, and a WITH name ends with its statement.
SELECT k FROM (SELECT n FROM t);
-- expect error: unknown column k
SELECT x FROM (SELECT 1 AS x, 2 AS x);
-- expect error: ambiguous
SELECT * FROM small;
-- expect error: unknown stream, table or view
