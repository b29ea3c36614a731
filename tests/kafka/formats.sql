-- A JSON value may be spread over lines.
CREATE STREAM pretty (id INT, buyer ROW<name VARCHAR>, tags JSON) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'pretty');
INSERT INTO pretty VALUES (2, {'name': 'Bo'}, '{"k": [null]}');
SELECT id, buyer.name, tags FROM pretty;
-- expect:
-- 1 | Ada | ["a"]
-- 2 | Bo | {"k":[null]}
CREATE STREAM lists (id INT, tags ARRAY<VARCHAR>) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'pretty');
INSERT INTO lists VALUES (3, ['x', NULL]);
SELECT tags FROM lists WHERE _offset > 1;
-- expect:
-- ["x",null]

CREATE STREAM lines WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'mixed', format = 'raw');
INSERT INTO lines VALUES (NULL), (''), ('a,"b"');
SELECT line, line IS NULL FROM lines WHERE _offset > 0;
-- expect:
-- not json | false
-- {"n": 3} | false
-- NULL | true
--  | false
-- a,"b" | false
CREATE STREAM wide (a VARCHAR, b VARCHAR) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'mixed', format = 'raw');
-- expect error: one stored column

-- Each writer registers its own schema, and a reader sees all columns.
CREATE STREAM before (id INT, town VARCHAR) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events', key = 'id',
  schema_registry = '${REGISTRY}', schema_registry_username = 'reader', schema_registry_password = 'hush');
CREATE STREAM after (id BIGINT, ts TIMESTAMP, items ARRAY<ROW<price DECIMAL(5,2)>>) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events',
  schema_registry = '${REGISTRY}', schema_registry_username = 'reader', schema_registry_password = 'hush');
INSERT INTO before VALUES (1, 'Oslo');
INSERT INTO after VALUES (2, '2026-01-01 10:00:00', '[{"price": 1.5}]');
CREATE STREAM whole WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events', format = 'avro',
  schema_registry = '${REGISTRY}', schema_registry_username = 'reader', schema_registry_password = 'hush');
SELECT *, _key FROM whole;
-- expect:
-- 1 | NULL | NULL | Oslo | 1
-- 2 | 2026-01-01 10:00:00 | [{"price":1.50}] | NULL | NULL
CREATE STREAM refused WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'events', schema_registry = '${REGISTRY}');
-- expect error: 401 Unauthorized

CREATE TABLE shops (id INT, day DATE, city VARCHAR, PRIMARY KEY (id, day)) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'shops', key_format = 'avro',
  schema_registry = '${REGISTRY}', schema_registry_username = 'reader', schema_registry_password = 'hush');
INSERT INTO shops VALUES (1, '2026-01-01', 'Bern'), (2, '2026-01-01', 'Lima');
DELETE FROM shops WHERE id = 1;
SELECT * FROM shops;
-- expect:
-- 2 | 2026-01-01 | Lima

-- An updating result goes out as Debezium's events, and comes back.
CREATE STREAM sales (shop INT, n DECIMAL(5,1));
CREATE TABLE totals (shop INT PRIMARY KEY, total DECIMAL(10,1), ts TIMESTAMP, data BYTES, extra JSON)
  WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'totals', format = 'debezium-json');
CREATE JOB summing AS INSERT INTO totals SELECT shop, SUM(n), TIMESTAMP '2026-01-01 10:00:00', CAST('\xff' AS BYTES), CAST('"a"' AS JSON)
  FROM sales GROUP BY shop HAVING SUM(n) < 10;
INSERT INTO sales VALUES (1, 1), (2, 2);
WAIT FOR JOB summing;
INSERT INTO sales VALUES (1, 1), (2, 9);
WAIT FOR JOB summing;
SELECT *, _key FROM totals;
-- expect:
-- 1 | 2.0 | 2026-01-01 10:00:00 | \xff | "a" | {"shop":1}
CREATE STREAM written (line VARCHAR) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'totals', format = 'raw');
SELECT _key, line ->> 'op', line ->> '$.before.total', line ->> '$.after.total' FROM written;
-- expect:
-- {"shop":1} | c | NULL | 1.0
-- {"shop":2} | c | NULL | 2.0
-- {"shop":1} | u | 1.0 | 2.0
-- {"shop":2} | d | 2.0 | NULL
-- {"shop":2} | NULL | NULL | NULL
