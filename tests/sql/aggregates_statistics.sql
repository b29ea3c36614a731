-- Variances, percentiles, and the approximate aggregates.
CREATE VIEW t (k, n) AS VALUES ('many', 2), ('many', 4), ('many', 4), ('many', 4), ('many', 5), ('many', 5), ('many', 7), ('many', 9), ('many', NULL), ('one', -3), ('none', NULL);

SELECT k, VAR_POP(n), STDDEV_POP(n), VARIANCE(n), VAR_SAMP(n), STDDEV(n) = sqrt(32 / 7), VARIANCE(DISTINCT n), STDDEV_SAMP(n) FILTER (WHERE n > 4 AND n < 6) FROM t GROUP BY k;
-- expect:
-- many | 4 | 2 | 4.571428571428571 | 4.571428571428571 | true | 7.3 | 0
-- one | 0 | 0 | NULL | NULL | NULL | NULL | NULL
-- none | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- Close values lose no digits, in any type.
SELECT VARIANCE(n + 1e15), VARIANCE(n + 9000000000000000000), VARIANCE(n * 0.1 - 1000000000000000000000000000000.0), STDDEV(n * power(2, 600)) = power(2, 600)
FROM (VALUES (1), (2), (3)) AS v (n);
-- expect:
-- 1 | 1 | 0.01 | true

SELECT VARIANCE(x), MEDIAN(x), PERCENTILE_CONT(x, 0.75), APPROX_PERCENTILE(x, 1) FROM (VALUES (1e0), (2e0), (CAST('Infinity' AS DOUBLE))) AS v (x);
-- expect:
-- NaN | 2 | Infinity | Infinity

SELECT k, MEDIAN(n), MEDIAN(DISTINCT n), PERCENTILE_CONT(n, 0), PERCENTILE_CONT(n, 0.75), PERCENTILE_CONT(n, 1),
       APPROX_PERCENTILE(n, 0.5), APPROX_PERCENTILE(DISTINCT n, 0.5), APPROX_COUNT_DISTINCT(n), APPROX_COUNT_DISTINCT(k) FILTER (WHERE n > 0)
FROM t GROUP BY k;
-- expect:
-- many | 4.5 | 5 | 2 | 5.5 | 9 | 4.5 | 5 | 5 | 1
-- one | -3 | -3 | -3 | -3 | -3 | -3 | -3 | 1 | 0
-- none | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0 | 0

-- A rank that is whole once rounded takes nothing from the next value, on any processor.
SELECT PERCENTILE_CONT(n, 0.7) FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (1000000), (1000001), (1000002)) AS v (n);
-- expect:
-- 7

SELECT MEDIAN(x), MEDIAN(NULL), VARIANCE(NULL), APPROX_PERCENTILE(x + 1234, 0), APPROX_PERCENTILE(x / -3, 0) FROM (VALUES (0.10), (0.20)) AS v (x);
-- expect:
-- 0.15 | NULL | NULL | 1230 | -0.0667

-- Rows that are replaced or deleted leave no trace.
CREATE TABLE prices (id INT, price DOUBLE, PRIMARY KEY (id));
CREATE MATERIALIZED VIEW figures AS
SELECT VARIANCE(price) AS spread, MEDIAN(price) AS middle, APPROX_PERCENTILE(price, 1) AS top, APPROX_COUNT_DISTINCT(price) AS different, BOOL_AND(price < 10) AS cheap FROM prices;
INSERT INTO prices VALUES (1, 1), (2, 1e300), (3, 3), (4, 3);
SELECT * FROM figures;
-- expect:
-- Infinity | 3 | 1e+300 | 3 | false

INSERT INTO prices VALUES (2, 2);
DELETE FROM prices WHERE id = 4;
SELECT * FROM figures;
-- expect:
-- 1 | 2 | 3 | 3 | true

SELECT MEDIAN(k) FROM t;
-- expect error: MEDIAN needs a number, not VARCHAR
SELECT STDDEV(k) FROM t;
-- expect error: STDDEV needs a number, not VARCHAR
SELECT APPROX_PERCENTILE(k, 0.5) FROM t;
-- expect error: APPROX_PERCENTILE needs a number, not VARCHAR
SELECT PERCENTILE_CONT(n, 95) FROM t;
-- expect error: the fraction of PERCENTILE_CONT must be a constant from 0 to 1, not 95
SELECT PERCENTILE_CONT(0.5, n) FROM t;
-- expect error: must be a constant from 0 to 1, not
SELECT PERCENTILE_CONT(n, NULL) FROM t;
-- expect error: must be a constant from 0 to 1
