-- One key that joins to far more rows than a step holds, so rows cross exchanges within the step.
CREATE STREAM digits (d INT);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE STREAM s (k INT, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND);
INSERT INTO s SELECT 1, a.d * 100 + b.d * 10 + c.d, '2026-01-01' FROM digits a, digits b, digits c WHERE a.d < 4;

SET batch_size = 4096;

SELECT COUNT(*), SUM(a.n), SUM(c.n)
FROM s a
JOIN s b WITHIN 1 SECOND ON b.k = a.k
JOIN s c WITHIN 1 SECOND ON c.n = b.n;
-- expect:
-- 160000 | 31920000 | 31920000

-- With no ORDER BY, LIMIT takes joined rows by the left row and then the right.
SELECT a.n, b.n FROM s a JOIN s b WITHIN 1 SECOND ON b.k = a.k LIMIT 2 OFFSET 399;
-- expect:
-- 0 | 399
-- 1 | 0
