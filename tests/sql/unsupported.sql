-- What is not built is refused by name, never ignored or taken for a syntax error.
CREATE STREAM t (k VARCHAR, n INT);

-- Queries.
SELECT k FROM t EXCEPT SELECT 'a';
-- expect error: EXCEPT is not supported
SELECT DISTINCT ON (k) k, n FROM t;
-- expect error: DISTINCT ON is not supported
SELECT k FROM t GROUP BY ROLLUP (k);
-- expect error: ROLLUP is not supported
SELECT k FROM t WHERE n IN (SELECT 1);
-- expect error: IN with a subquery is not supported
WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r;
-- expect error: WITH RECURSIVE is not supported

-- Statements and types.
UPDATE t SET n = 1;
-- expect error: UPDATE is not supported
CREATE STREAM u (a MAP<INT, INT>);
-- expect error: MAP is not supported
CREATE STREAM u (a INT NOT NULL);
-- expect error: NOT NULL is not supported

-- Sources.
CREATE STREAM u (a INT) WITH (connector = 'file', path = 'data/days', format = 'parquet', follow = true);
-- expect error: follow does not apply to the format parquet
SELECT * FROM 'data/book.xlsx';
-- expect error: save the sheet as CSV
