CREATE STREAM t (k VARCHAR, n INT);
CREATE VIEW positive AS SELECT k, n FROM t WHERE n > 0;
CREATE VIEW totals (name, total) AS SELECT k, SUM(n) FROM positive GROUP BY k;
INSERT INTO t VALUES ('a', 1), ('a', 2), ('b', -5);

-- A view reads the rows that are there now, through the views that are there now.
SELECT name, total FROM totals;
-- expect:
-- a | 3
CREATE OR REPLACE VIEW positive AS SELECT k, abs(n) AS n FROM t;
CREATE VIEW IF NOT EXISTS positive AS SELECT 1;
SELECT * FROM totals;
-- expect:
-- a | 3
-- b | 5

-- A WITH name does not reach inside a view.
WITH t AS (SELECT 'z' AS k, 9 AS n) SELECT COUNT(*) FROM positive;
-- expect:
-- 3

SHOW VIEWS;
-- expect contains: totals
SHOW CREATE totals;
-- expect contains: FROM positive GROUP BY k

-- A view is checked when it is made, and what it reads cannot be dropped.
CREATE VIEW broken AS SELECT nope FROM t;
-- expect error: unknown column nope
CREATE OR REPLACE VIEW positive AS SELECT name AS k, total AS n FROM totals;
-- expect error: itself
DROP STREAM t;
-- expect error: used by view positive, view totals
DROP STREAM totals;
-- expect error: DROP VIEW
DROP VIEW totals;
DROP VIEW positive;
DROP VIEW IF EXISTS positive;
SHOW VIEWS;
-- expect nothing

-- A replacement may not break the views above it.
CREATE VIEW base AS SELECT 1 AS x;
CREATE VIEW above AS SELECT x FROM base;
CREATE OR REPLACE VIEW base AS SELECT 2 AS y;
-- expect error: would break view above

SELECT x FROM above;
-- expect:
-- 1
