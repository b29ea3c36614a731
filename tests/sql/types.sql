-- A literal takes the narrowest type that holds it.
SELECT typeof(1), typeof(2147483648), typeof(1.50), typeof(1e3), typeof('a'), typeof(TRUE);
-- expect:
-- INT | BIGINT | DECIMAL(3,2) | DOUBLE | VARCHAR | BOOLEAN
SELECT -9223372036854775808, 9223372036854775808;
-- expect:
-- -9223372036854775808 | 9223372036854775808

-- A DOUBLE prints as the shortest text that reads back.
SELECT 0.1e0, 0.1e0 + 0.2e0, 1e3;
-- expect:
-- 0.1 | 0.30000000000000004 | 1000

-- Strings have no backslash escapes, and compare by bytes.
SELECT 'it''s', length('a\n'), 'a' = 'A', 'a' = 'a ', 'Z' < 'a', 'z' < 'é';
-- expect:
-- it's | 3 | false | false | true | true

-- Integer division, and division by zero.
SELECT 7 / 2, 7 DIV 2, -7 DIV 2, -7 % 2, 1 / 0, 1 DIV 0, 1 % 0, 1.5 / 0, 1e0 / 0;
-- expect:
-- 3.5 | 3 | -3 | -1 | NULL | NULL | NULL | NULL | NULL

-- Overflow is an error, never a wrapped value.
CREATE STREAM edges (i INT, b BIGINT);
INSERT INTO edges VALUES (2147483647, -9223372036854775808);
SELECT i + 1 FROM edges;
-- expect error: does not fit INT
SELECT b - 1 FROM edges;
-- expect error: does not fit BIGINT
SELECT b * 2 FROM edges;
-- expect error: does not fit BIGINT
SELECT -b FROM edges;
-- expect error: BIGINT
SELECT b DIV -1 FROM edges;
-- expect error: does not fit BIGINT
SELECT abs(b) FROM edges;
-- expect error: out of range
SELECT i * 1e308 FROM edges;
-- expect error: does not fit DOUBLE

-- Mixed operands widen.
SELECT CAST(i AS BIGINT) + 1, i + b, i + 0.5, i < 3000000000, b % -1 FROM edges;
-- expect:
-- 2147483648 | -9223372034707292161 | 2147483647.5 | true | 0
