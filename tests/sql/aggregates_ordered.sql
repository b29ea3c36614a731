-- Aggregates that depend on the order of their rows.
CREATE STREAM plain (k VARCHAR, v VARCHAR, n INT) WITH (partitions = 2);
INSERT INTO plain (k, v, n, _partition) VALUES ('a', 'late', 2, 1), ('a', NULL, 9, 0), ('a', 'x', 2, 0), ('a', '', NULL, 0), ('a', 'x', 1, 0), ('b', NULL, NULL, 0);

-- With no watermark the order is by split, and then by position.
SELECT k, STRING_AGG(v, '>'), STRING_AGG(DISTINCT v), STRING_AGG(n), FIRST_VALUE(v), LAST_VALUE(v) FROM plain GROUP BY k;
-- expect:
-- a | x>>x>late | x,,late | 9,2,1,2 | x | late
-- b | NULL | NULL | NULL | NULL | NULL

-- A row with NULL in either argument is skipped, and the first of a tie wins.
SELECT ARG_MAX(v, n), ARG_MIN(v, n), ARG_MIN(n, v), ARG_MAX(n, v), ARG_MIN(v, n) FILTER (WHERE n > 1) FROM plain;
-- expect:
-- x | x | 2 | 2 | x

SELECT STRING_AGG(v, '/' ORDER BY n DESC), STRING_AGG(v, '/' ORDER BY n DESC NULLS LAST, v), STRING_AGG(v ORDER BY v DESC),
       FIRST_VALUE(v ORDER BY n), LAST_VALUE(n ORDER BY v), STRING_AGG(v ORDER BY n) FILTER (WHERE n = 2)
FROM plain;
-- expect:
-- /x/late/x | late/x/x/ | x,x,late, | x | 9 | x,late

SELECT k, BOOL_AND(n > 0), BOOL_AND(n > 1), BOOL_OR(n > 8), BOOL_OR(n > 9) FROM plain GROUP BY k;
-- expect:
-- a | true | false | true | false
-- b | NULL | NULL | NULL | NULL

SELECT STRING_AGG(v), FIRST_VALUE(v), ARG_MAX(v, n), ARRAY_AGG(v), BOOL_OR(NULL), FIRST_VALUE(NULL), STRING_AGG(NULL) FROM plain WHERE n > 100;
-- expect:
-- NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- A row that FILTER turns away cannot fail.
SELECT STRING_AGG(CAST(t AS INT)) FILTER (WHERE t <> 'x') FROM (VALUES ('1'), ('x'), ('02')) AS texts (t);
-- expect:
-- 1,2

-- With a watermark, event time comes first, for a behind row too.
CREATE STREAM s (k VARCHAR, v VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
CREATE MATERIALIZED VIEW paths AS SELECT k, STRING_AGG(v, '') AS path, LAST_VALUE(v) AS latest FROM s GROUP BY k;
CREATE MATERIALIZED VIEW summary AS SELECT STRING_AGG(path, ' ') AS paths, ARG_MAX(k, latest) AS k, FIRST_VALUE(latest) AS latest FROM paths;
INSERT INTO s VALUES ('b', 'c', '2026-01-01 00:01:10'), ('b', 'a', '2026-01-01 00:00:50'), ('a', 'z', '2026-01-01 00:01:00'), ('b', 'b', '2026-01-01 00:00:50');
SELECT * FROM summary;
-- expect:
-- z abc | a | z

INSERT INTO s VALUES ('a', 'b', '2026-01-01 00:02:30'), ('b', '0', '2026-01-01 00:00:01');
SELECT * FROM summary;
-- expect:
-- zb 0abc | b | b

SELECT window_start, STRING_AGG(v, ''), FIRST_VALUE(v), LAST_VALUE(v) FROM s GROUP BY HOP(ts, 1 MINUTE, 2 MINUTES);
-- expect:
-- 2025-12-31 23:59:00 | ab | a | b
-- 2026-01-01 00:00:00 | 0abzc | 0 | c
-- 2026-01-01 00:01:00 | zcb | z | b
-- 2026-01-01 00:02:00 | b | b | b

-- Unions go by branch, and joined rows by the left row and then the right.
SELECT STRING_AGG(v, '') FROM (SELECT 'u' AS v UNION ALL SELECT v FROM plain WHERE n = 2 UNION ALL SELECT 'a');
-- expect:
-- uxlatea

SELECT STRING_AGG(l.v || r.v, ' ') FROM plain l JOIN plain r ON l.n = r.n WHERE l.n = 2;
-- expect:
-- xx xlate latex latelate

SELECT STRING_AGG(r.v, '') FROM s l JOIN s r WITHIN 30 SECONDS ON l.k = r.k WHERE l.v = 'c';
-- expect:
-- abc

CREATE MATERIALIZED VIEW everything AS SELECT STRING_AGG(v) AS vs FROM s;
-- expect warning: the state of STRING_AGG(v) can grow without bound

SELECT STRING_AGG(repeat('x', 6000000)) FROM plain WHERE n < 3;
-- expect error: longer than 16 MiB
SELECT STRING_AGG(v, k) FROM plain;
-- expect error: the separator of STRING_AGG must be a constant text, not k (VARCHAR)
SELECT ARG_MAX(v) FROM plain;
-- expect error: ARG_MAX takes two arguments
SELECT FIRST_VALUE(*) FROM plain;
-- expect error: FIRST_VALUE takes one argument
SELECT BOOL_AND(n) FROM plain;
-- expect error: BOOL_AND needs a BOOLEAN, not INT
SELECT STRING_AGG(v ORDER BY MAX(n)) FROM plain;
-- expect error: MAX is not allowed in another aggregate
SELECT SUM(n ORDER BY v) FROM plain;
-- expect error: ORDER BY inside this call is not supported
