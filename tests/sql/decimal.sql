-- Sums keep the greater scale, and products add the scales.
SELECT 0.1 + 0.2, 0.1 + 0.2 = 0.3, 1.10 - 2.205, 1.10 * 2.205, 7.5 % 2, 1.0 = 1.000;
-- expect:
-- 0.3 | true | -1.105 | 2.42550 | 1.5 | true

-- Halves round away from zero.
SELECT round(2.5), round(-2.345, 2), CAST('1.005' AS DECIMAL(5,2)), CAST(-0.004 AS DECIMAL(5,2)), floor(-1.5);
-- expect:
-- 3 | -2.35 | 1.01 | 0.00 | -2
SELECT CAST(999.995 AS DECIMAL(5,2));
-- expect error: out of range for DECIMAL(5,2)

-- All 38 digits are exact.
SELECT 99999999999999999999999999999999999998 + 1, 9999999999999999999 * 9999999999999999999;
-- expect:
-- 99999999999999999999999999999999999999 | 99999999999999999980000000000000000001
SELECT 99999999999999999999999999999999999999 + 1;
-- expect error: overflow
SELECT CAST(1 AS DECIMAL(39,0));
-- expect error: from 1 to 38

-- A column keeps its scale and bounds; SUM widens to 38 digits and AVG is a DOUBLE.
CREATE STREAM prices (p DECIMAL(4,2));
INSERT INTO prices VALUES (99.99), (99.99), (0.02), (2);
INSERT INTO prices VALUES (100);
-- expect error: DECIMAL(4,2)
SELECT SUM(p), typeof(SUM(p)), AVG(p), MIN(p) FROM prices;
-- expect:
-- 202.00 | DECIMAL(38,2) | 50.5 | 0.02

-- A comparison does not round the literal to the column's scale.
SELECT p FROM prices WHERE p = 0.021 OR p > 99.991 OR p IN (2.001, 1000);
-- expect nothing

-- A sum's overflow is judged on its result, not on the way there.
CREATE STREAM wide (d DECIMAL(38,0));
INSERT INTO wide VALUES (99999999999999999999999999999999999999), (99999999999999999999999999999999999999),
  (-99999999999999999999999999999999999999);
SELECT SUM(d) FROM wide;
-- expect:
-- 99999999999999999999999999999999999999
SELECT SUM(d) FROM wide WHERE d > 0;
-- expect error: DECIMAL(38,0)

-- Comparing never overflows, even where no one type holds both sides.
SELECT 99999999999999999999999999999999999999 > 0.5, 0.000000000000000000001 > -1767261600000000000, CAST(1 AS DECIMAL(38,0)) = 1.00;
-- expect:
-- true | true | true

SELECT b.x FROM (VALUES (CAST(1 AS DECIMAL(38,0)))) a (x) JOIN (VALUES (1.00), (1.50)) b (x) ON a.x = b.x;
-- expect:
-- 1.00
