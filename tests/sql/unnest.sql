CREATE STREAM orders (id INT, tags VARCHAR[], items ARRAY<ROW<sku VARCHAR, n INT>>, extra JSON, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW sold AS SELECT sku, SUM(n) AS n FROM orders, UNNEST(items) GROUP BY sku, TUMBLE(ts, 1 MINUTE);
INSERT INTO orders VALUES
  (1, ['b', NULL, 'a'], [ROW('tea', 2), ROW('pot', 1)], '[1, {"a": 2}, null]', '2026-01-01 00:00:01'),
  (2, [], [ROW('tea', 3), NULL], 'null', '2026-01-01 00:00:02'),
  (3, NULL, NULL, NULL, '2026-01-01 00:01:00');

SELECT * FROM sold;
-- expect:
-- tea | 5
-- pot | 1
-- NULL | NULL
SELECT id, tag FROM orders, UNNEST(tags) AS tag;
-- expect:
-- 1 | b
-- 1 | NULL
-- 1 | a
SELECT id, t.* FROM orders o LEFT JOIN UNNEST(o.tags) WITH ORDINALITY AS t (tag, place) ON TRUE;
-- expect:
-- 1 | b | 1
-- 1 | NULL | 2
-- 1 | a | 3
-- 2 | NULL | NULL
-- 3 | NULL | NULL

-- The elements keep their order.
SELECT STRING_AGG(item.sku, ' ') FROM orders CROSS JOIN UNNEST(items) AS item;
-- expect:
-- tea pot tea

-- A ROW is spread into columns, unless it gets one name.
SELECT a, b FROM orders JOIN UNNEST(items) AS t (a, b) ON b > id;
-- expect:
-- tea | 2
-- tea | 3
SELECT item, item.n FROM orders, UNNEST(items) AS t (item) WHERE id = 2;
-- expect:
-- {"sku":"tea","n":3} | 3
-- NULL | NULL

SELECT e, e ->> 'a' FROM orders, UNNEST(extra) e;
-- expect:
-- 1 | NULL
-- {"a":2} | 2
-- NULL | NULL
SELECT id, UNNEST(tags) AS tag FROM orders ORDER BY tag;
-- expect:
-- 1 | a
-- 1 | b
-- 1 | NULL
SELECT x, y FROM UNNEST([[1, 2], [3]]) AS x, UNNEST(x) AS y WHERE y > 1;
-- expect:
-- [1,2] | 2
-- [3] | 3

-- A row that is taken back takes its elements with it.
CREATE TABLE carts (id INT PRIMARY KEY, skus VARCHAR[]);
CREATE MATERIALIZED VIEW wanted AS SELECT sku, COUNT(*) AS n FROM carts, UNNEST(skus) AS sku GROUP BY sku;
CREATE TABLE lines (id INT, place BIGINT, sku VARCHAR, PRIMARY KEY (id, place));
CREATE JOB spread AS INSERT INTO lines SELECT id, place, sku FROM carts, UNNEST(skus) WITH ORDINALITY AS t (sku, place);
INSERT INTO carts VALUES (1, ['tea', 'tea', 'pot']), (2, ['tea']);
INSERT INTO carts VALUES (1, ['cup']);
SELECT * FROM wanted;
-- expect:
-- tea | 1
-- cup | 1
SELECT * FROM lines;
-- expect:
-- 1 | 1 | cup
-- 2 | 1 | tea

EXPLAIN SELECT tag FROM orders, UNNEST(tags) AS tag WHERE id = 1 AND tag = 'a';
-- expect contains: where id = 1

SELECT * FROM orders, UNNEST(id);
-- expect error: needs an ARRAY
SELECT * FROM UNNEST(JSON '{"a": 1}');
-- expect error: as ARRAY<JSON>
SELECT * FROM orders LEFT JOIN UNNEST(tags) t ON t = 'a';
-- expect error: no condition but TRUE
SELECT * FROM orders FULL JOIN UNNEST(tags) t ON TRUE;
-- expect error: UNNEST can follow only
SELECT upper(UNNEST(tags)) FROM orders;
-- expect error: write FROM orders, UNNEST(items)
SELECT UNNEST(tags), UNNEST(items) FROM orders;
-- expect error: only one UNNEST
