-- The bitwise operators, and how they bind.
CREATE STREAM s (flags INT);
INSERT INTO s VALUES (6), (-1), (NULL);

SELECT flags & 2 = 2, flags | 1 & 3, flags >> 1 + 1, xor(flags, 5), bit_count(flags) FROM s;
-- expect:
-- true | 3 | 1 | 3 | 2
-- true | 3 | -1 | -6 | 64
-- NULL | NULL | NULL | NULL | NULL

SELECT 1 << 62, CAST([[1]] AS ARRAY<ARRAY<INT>>)[1][1] << 1;
-- expect:
-- 4611686018427387904 | 2

SELECT 1 << 63;
-- expect error: out of range for BIGINT

SELECT 1.5 & 1;
-- expect error: cannot call bitand(DECIMAL(2,1), INT)
