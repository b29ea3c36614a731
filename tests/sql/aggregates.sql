CREATE STREAM sales (shop VARCHAR, qty INT) WITH (partitions = 2);

-- With no rows there is one total, but there are no groups.
SELECT COUNT(*), COUNT(DISTINCT qty), SUM(qty), AVG(qty), MIN(shop) FROM sales;
-- expect:
-- 0 | 0 | NULL | NULL | NULL
SELECT shop, COUNT(*) FROM sales GROUP BY shop;
-- expect nothing

INSERT INTO sales (shop, qty, _partition) VALUES
  ('north', 1, 0), ('north', 1, 1), ('north', 4, 0), ('south', NULL, 1), (NULL, 4, 1), (NULL, 6, 0);

-- NULL forms a group, and aggregates pass over it.
SELECT shop, COUNT(*), COUNT(qty), SUM(qty), AVG(qty), MIN(qty), MAX(qty) FROM sales GROUP BY shop;
-- expect:
-- north | 3 | 3 | 6 | 2 | 1 | 4
-- south | 1 | 0 | NULL | NULL | NULL | NULL
-- NULL | 2 | 2 | 10 | 5 | 4 | 6

-- DISTINCT sees across partitions; FILTER applies to its own aggregate only.
SELECT COUNT(DISTINCT shop), SUM(DISTINCT qty), AVG(DISTINCT qty) FILTER (WHERE shop = 'north'),
       COUNT(*) FILTER (WHERE qty > 1), SUM(qty) FILTER (WHERE qty > 9), COUNT(*) FROM sales;
-- expect:
-- 2 | 11 | 2.5 | 3 | NULL | 6

-- Group by an expression, a position or an alias.
SELECT qty % 2 + 10, COUNT(*) FROM sales GROUP BY qty % 2;
-- expect:
-- 10 | 3
-- 11 | 2
-- NULL | 1
SELECT upper(shop), qty > 1 AS bulk, COUNT(*) FROM sales WHERE shop = 'north' GROUP BY 1, bulk;
-- expect:
-- NORTH | false | 2
-- NORTH | true | 1

-- HAVING may use an aggregate that is not selected, and needs no GROUP BY.
SELECT shop FROM sales GROUP BY shop HAVING MAX(qty) - MIN(qty) = 3;
-- expect:
-- north
SELECT COUNT(*) FROM sales HAVING COUNT(*) > 6;
-- expect nothing
SELECT DISTINCT shop FROM sales;
-- expect:
-- north
-- south
-- NULL

-- NULL and the empty string are different keys, and the parts of a key do not run together.
SELECT COUNT(*) FROM (SELECT DISTINCT * FROM (VALUES ('ab', 'c'), ('a', 'bc'), ('', NULL), (NULL, ''), ('', '')) v);
-- expect:
-- 5

-- Overflow is judged on the result.
CREATE STREAM big (n BIGINT);
INSERT INTO big VALUES (9223372036854775807), (1), (-2);
SELECT SUM(n) FROM big;
-- expect:
-- 9223372036854775806
SELECT SUM(n) FROM big WHERE n > 0;
-- expect error: BIGINT
