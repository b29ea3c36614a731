CREATE STREAM a (n INT);
CREATE STREAM b (d DECIMAL(5,1));
INSERT INTO a VALUES (1), (1), (NULL);
INSERT INTO b VALUES (1), (2.5), (NULL);

-- Columns match by position, widen, and take the first branch's names. ORDER BY and LIMIT apply to the whole.
SELECT n FROM a UNION ALL SELECT d FROM b ORDER BY n LIMIT 5;
-- expect:
-- 1.0
-- 1.0
-- 1.0
-- 2.5
-- NULL

-- UNION drops repeats, NULL too, and binds from the left.
SELECT n FROM a UNION SELECT d FROM b;
-- expect:
-- 1.0
-- 2.5
-- NULL
SELECT 1 UNION SELECT 1 UNION ALL SELECT 1;
-- expect:
-- 1
-- 1
SELECT 1 UNION ALL SELECT 1 UNION SELECT 1;
-- expect:
-- 1

-- A branch may have its own LIMIT or aggregate.
(SELECT d FROM b ORDER BY d LIMIT 1) UNION ALL SELECT COUNT(*) FROM a UNION ALL SELECT NULL;
-- expect:
-- 1.0
-- 3.0
-- NULL

-- A filter above reaches every branch.
SELECT COUNT(*) FROM (SELECT n FROM a UNION ALL SELECT d FROM b UNION ALL SELECT n FROM a) WHERE n = 1;
-- expect:
-- 5

SELECT n FROM a UNION ALL SELECT d, d FROM b;
-- expect error: has 2 columns, but the first has 1
SELECT n FROM a UNION ALL SELECT CAST(d AS VARCHAR) FROM b;
-- expect error: cannot combine
