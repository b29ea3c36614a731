-- Precedence is PostgreSQL's.
SELECT 1 + 2 * 3, 10 - 4 - 3, NOT 1 = 2, TRUE OR TRUE AND FALSE, 'a' || 1 + 2;
-- expect:
-- 7 | 3 | true | true | a3

CREATE STREAM t (n INT, s VARCHAR);
INSERT INTO t VALUES (1, 'Apple'), (2, '50%'), (3, 'é'), (NULL, 'a.c');

-- CASE takes the first true branch, widens its results, and is NULL with no ELSE.
SELECT n, CASE WHEN n > 2 THEN 0.5 WHEN n > 1 THEN 10 END, CASE n WHEN 1 THEN 'one' WHEN NULL THEN 'null' ELSE 'other' END FROM t;
-- expect:
-- 1 | NULL | one
-- 2 | 10.0 | other
-- 3 | 0.5 | other
-- NULL | NULL | other

-- BETWEEN includes its bounds and does not swap them.
SELECT n FROM t WHERE n BETWEEN 2 AND 3;
-- expect:
-- 2
-- 3
SELECT n FROM t WHERE n BETWEEN 3 AND 2 OR n NOT BETWEEN 2 AND 3;
-- expect:
-- 1

-- IN takes expressions and mixed numbers.
SELECT n FROM t WHERE n IN (1.0, 2.5, 6 - n);
-- expect:
-- 1
-- 3

-- LIKE matches the whole text, by character and case; only % and _ are special.
SELECT s FROM t WHERE s LIKE '_' OR s LIKE 'a%' OR s LIKE 'ppl' OR s LIKE '5.%';
-- expect:
-- é
-- a.c
SELECT s FROM t WHERE s ILIKE 'a%' AND s NOT LIKE '%.%';
-- expect:
-- Apple
SELECT s FROM t WHERE s LIKE '%!%' ESCAPE '!';
-- expect:
-- 50%

-- Text functions count characters from 1.
SELECT length('héllo'), substring('héllo' FROM 2 FOR 2), position('l' IN 'héllo'), trim(BOTH 'x' FROM 'xax'), split_part('a,b', ',', 2);
-- expect:
-- 5 | él | 3 | a | b

-- Names ignore case and may be quoted; common keywords need no quotes.
CREATE STREAM words (key INT, rank INT, value INT, partition INT, "unit price" INT);
INSERT INTO words VALUES (1, 2, 3, 4, 5);
SELECT KEY, rank, W.value, partition, "unit price", `Unit Price` FROM Words w;
-- expect:
-- 1 | 2 | 3 | 4 | 5 | 5
