-- Text to each type, and back.
SELECT CAST(' 12 ' AS INT), '1.5'::DOUBLE, CAST('1.5' AS DECIMAL(5,2)), CAST('TRUE' AS BOOLEAN), CAST('2026-01-31' AS DATE);
-- expect:
-- 12 | 1.5 | 1.50 | true | 2026-01-31
SELECT CAST(1.50 AS VARCHAR), CAST(FALSE AS TEXT), CAST(TIMESTAMP '2026-01-01T10:00:00Z' AS STRING);
-- expect:
-- 1.50 | false | 2026-01-01 10:00:00

-- As in PostgreSQL, a DECIMAL half rounds away from zero and a DOUBLE half to even.
SELECT CAST(2.5 AS INT), CAST(-2.5 AS INT), CAST(2.5e0 AS INT), CAST(3.5e0 AS INT);
-- expect:
-- 3 | -3 | 2 | 4
SELECT CAST(TRUE AS INT), CAST(TIMESTAMP '1969-12-31 23:59:59' AS DATE), CAST(DATE '2026-01-01' AS TIMESTAMP);
-- expect:
-- 1 | 1969-12-31 | 2026-01-01 00:00:00

-- Where CAST fails the row, TRY_CAST gives NULL.
CREATE STREAM texts (s VARCHAR);
INSERT INTO texts VALUES ('7'), ('12abc'), ('2147483648');
SELECT s, TRY_CAST(s AS INT), TRY_CAST(s AS BIGINT) FROM texts;
-- expect:
-- 7 | 7 | 7
-- 12abc | NULL | NULL
-- 2147483648 | NULL | 2147483648
SELECT CAST(s AS BIGINT) FROM texts;
-- expect error: '12abc'
SELECT TRY_CAST('' AS INT), TRY_CAST('2026-02-30' AS DATE), TRY_CAST(1e19 AS BIGINT), TRY_CAST(100 AS DECIMAL(4,2));
-- expect:
-- NULL | NULL | NULL | NULL

-- A row that is filtered out, or takes another branch, is not cast.
SELECT CAST(s AS INT) FROM texts WHERE length(s) = 1;
-- expect:
-- 7
SELECT SUM(CASE WHEN length(s) = 1 THEN CAST(s AS INT) ELSE 1 END) FROM texts;
-- expect:
-- 9
SELECT n FROM (SELECT CAST(s AS INT) AS n FROM texts WHERE length(s) = 1) WHERE n > 0;
-- expect:
-- 7

-- Eight digits may be a date or an epoch, so neither is guessed.
SELECT CAST('20260101' AS TIMESTAMP);
-- expect error: a date or an epoch

SELECT CAST(20260101 AS TIMESTAMP);
-- expect error: a date or an epoch

-- A mistake in a typed literal is found even if no row reaches it.
SELECT DATE '2026-02-30' WHERE FALSE;
-- expect error: 2026-02-30

SELECT CAST(town AS INT) FROM (VALUES ('Köln')) v (town);
-- expect error: TRY_CAST
