SELECT [1, 2.5, NULL], ARRAY['a', 'b'], [], ROW(1, 'x'), {'a': 1, b: {'c d': [DATE '2026-01-02']}}, JSON ' { "a" : [ 1, "x y" ] } ';
-- expect:
-- [1.0,2.5,null] | ["a","b"] | [] | {"f1":1,"f2":"x"} | {"a":1,"b":{"c d":["2026-01-02"]}} | {"a":[1,"x y"]}
SELECT typeof([[1], [3000000000]]), typeof({'a': 1, 'c d': ['x']}), typeof(NULL::STRUCT(a INT[], b ARRAY<ARRAY<JSON>>));
-- expect:
-- ARRAY<ARRAY<BIGINT>> | ROW<a INT, "c d" ARRAY<VARCHAR>> | ROW<a ARRAY<INT>, b ARRAY<ARRAY<JSON>>>

-- Subscripts count from 1, or from the end.
SELECT a[1], a[-1], a[0], a[4], a[NULL], a[2:], a[:-2], a[3:1], -a[1 + 1] FROM (VALUES ([10, 20, 30])) AS t (a);
-- expect:
-- 10 | 30 | NULL | NULL | NULL | [20,30] | [10,20] | [] | -20

CREATE STREAM orders (id INT, buyer ROW<name VARCHAR, address ROW<city VARCHAR, zip INT>>, items ARRAY<ROW<sku VARCHAR, n INT>>, extra JSON);
CREATE MATERIALIZED VIEW cities AS SELECT buyer.address.city, COUNT(*) AS n, MAX(items) AS greatest FROM orders GROUP BY buyer.address.city;
INSERT INTO orders VALUES
  (1, {'name': 'Ada', 'address': {'zip': 150, 'city': 'Oslo'}}, [ROW('tea', 2), ROW('pot', 1)], '{"gift": true, "tags": ["a", null], "note": "it''s \"hot\"", "id": 9007199254740993}'),
  (2, '{"NAME": "Bo", "other": 1, "address": {"city": "Oslo", "zip": "151"}}', '[]', 'null'),
  (3, NULL, NULL, NULL);
RESTART;

SELECT o.buyer.name, buyer['address'].zip, items[1].sku, (buyer).address FROM orders o;
-- expect:
-- Ada | 150 | tea | {"city":"Oslo","zip":150}
-- Bo | 151 | NULL | {"city":"Oslo","zip":151}
-- NULL | NULL | NULL | NULL
SELECT * FROM cities;
-- expect:
-- Oslo | 2 | [{"sku":"tea","n":2},{"sku":"pot","n":1}]
-- NULL | 1 | NULL
SELECT name FROM (SELECT buyer.* FROM orders) WHERE address = {'zip': 150, 'city': 'Oslo'};
-- expect:
-- Ada

-- JSON counts from 0. Only ->> and CAST take a value out of it.
SELECT extra -> 'note', extra ->> 'note', extra.tags[0], extra -> 'tags' ->> -2, extra -> '$.tags[1]', extra ->> '$.tags[1]', extra ->> 'GIFT',
  extra ->> 'id'::BIGINT + 1, CAST(extra.gift AS BOOLEAN), CAST(extra.tags AS ARRAY<VARCHAR>)
FROM orders WHERE id = 1;
-- expect:
-- "it's \"hot\"" | it's "hot" | "a" | a | null | NULL | NULL | 9007199254740994 | true | ["a",null]
SELECT text ->> '$."a b"[#-1]', CAST(buyer AS JSON) ->> 'name' FROM orders, (VALUES ('{"a b": [1, 2]}')) AS t (text) WHERE id = 2;
-- expect:
-- 2 | Bo

-- Casts go through arrays and ROWs.
SELECT CAST(['1', NULL] AS INT[]), CAST({'b': '2', 'a': 1} AS ROW<a VARCHAR, b INT, c DATE>), TRY_CAST(['1', 'x'] AS INT[]), TRY_CAST('[1' AS JSON), CAST([1] AS VARCHAR) || '!';
-- expect:
-- [1,null] | {"a":"1","b":2,"c":null} | NULL | NULL | [1]!
SELECT CAST(buyer AS ROW<name INT>) FROM orders;
-- expect error: cannot read 'Ada' as INT
SELECT CAST('{"a": [1, "two"]}' AS ROW<a INT[]>);
-- expect error: at .a[2]: cannot read 'two' as INT
SELECT CAST('{"a": 1}' AS INT[]);
-- expect error: cannot read '{"a":1}' as ARRAY<INT>
SELECT CAST(ROW(1, 2) AS ROW<a INT>);
-- expect error: matched by name or

SELECT buyer.nmae FROM orders;
-- expect error: did you mean name
SELECT items.sku FROM orders;
-- expect error: pick an element first
SELECT id.x FROM orders;
-- expect error: neither a ROW nor JSON
SELECT id[1] FROM orders;
-- expect error: takes no subscript
SELECT id FROM orders WHERE extra.note = 'hot';
-- expect error: use ->>
SELECT extra -> '$.tags[*]' FROM orders;
-- expect error: cannot read the JSON path
SELECT [1, DATE '2026-01-01'];
-- expect error: cannot make an array of
SELECT NULL::ROW<a INT, A INT>;
-- expect error: two fields named A
SELECT NULL::MAP<INT, INT>;
-- expect error: the type MAP is not supported

-- No word is reserved as the name of a field, since DESCRIBE prints them without quotes.
SELECT CAST(CAST('{"to": "a", "from": "b", "limit": 1}' AS JSON) AS ROW<to VARCHAR, from VARCHAR, limit INT>);
-- expect:
-- {"to":"a","from":"b","limit":1}
