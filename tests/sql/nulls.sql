CREATE STREAM truth (a BOOLEAN, b BOOLEAN);
INSERT INTO truth VALUES (TRUE, NULL), (FALSE, NULL), (NULL, NULL), (TRUE, FALSE);

-- Three-valued logic.
SELECT a, b, a AND b, a OR b, NOT a, a = b FROM truth;
-- expect:
-- true | NULL | NULL | true | false | NULL
-- false | NULL | false | NULL | true | NULL
-- NULL | NULL | NULL | NULL | NULL | NULL
-- true | false | false | true | false | false

-- IS always has an answer.
SELECT a IS NULL, a IS TRUE, a IS NOT FALSE, a IS DISTINCT FROM b, a IS NOT DISTINCT FROM TRUE FROM truth WHERE a IS NULL;
-- expect:
-- true | false | true | false | false

-- WHERE keeps only what is true.
SELECT COUNT(*) FROM truth WHERE a OR NOT a;
-- expect:
-- 3
SELECT a FROM truth WHERE a = NULL;
-- expect nothing

CREATE STREAM one (n INT, missing INT, s VARCHAR);
INSERT INTO one (n) VALUES (1);

-- A NULL in a list or a bound matters only when the rest does not decide.
SELECT n IN (1, NULL), n IN (2, NULL), n NOT IN (2, missing), missing IN (1), n BETWEEN missing AND 0, n BETWEEN missing AND 2 FROM one;
-- expect:
-- true | NULL | NULL | NULL | false | NULL

-- Operators pass NULL on; these functions pass over it.
SELECT missing * 0, missing = missing, s || 'a', s LIKE '%', upper(s) FROM one;
-- expect:
-- NULL | NULL | NULL | NULL | NULL
SELECT COALESCE(missing, n), NULLIF(n, 1), NULLIF(n, missing), concat('a', s), greatest(n, missing) FROM one;
-- expect:
-- 1 | NULL | 1 | a | 1
