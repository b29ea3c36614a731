-- This is run again with the other format's name in place of parquet.
CREATE STREAM kinds (id INT, ok BOOLEAN, big BIGINT, x DOUBLE, price DECIMAL(9,2), wide DECIMAL(38,3), name VARCHAR, data BYTES, day DATE, ts TIMESTAMP,
                     items ARRAY<ROW<sku VARCHAR, sizes ARRAY<INT>>>, extra JSON);
INSERT INTO kinds VALUES
  (1, true, -9223372036854775807, 0.1, -1.28, 99999999999999999999999999999999999.999, '', '\x00ff', '1969-12-31', '2026-01-01 10:00:00.000001',
   '[{"sku": "a", "sizes": [1, null]}, null, {"sizes": []}]', '{"a": [1]}'),
  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
COPY kinds TO 'kinds.parquet';
SELECT * FROM 'kinds.parquet';
-- expect:
-- 1 | true | -9223372036854775807 | 0.1 | -1.28 | 99999999999999999999999999999999999.999 |  | \x00ff | 1969-12-31 | 2026-01-01 10:00:00.000001 | [{"sku":"a","sizes":[1,null]},null,{"sku":null,"sizes":[]}] | {"a":[1]}
-- 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT COUNT(*), MAX(_line), MAX(_file) FROM 'kinds.parquet';
-- expect:
-- 2 | 2 | kinds.parquet

-- Declared columns match by name, and take other types as text would.
CREATE STREAM other (ID VARCHAR, price DOUBLE, absent INT, ts DATE, items ARRAY<ROW<SIZES ARRAY<VARCHAR>, color VARCHAR>>, extra ROW<a ARRAY<INT>>, x BIGINT, day JSON, data VARCHAR)
  WITH (connector = 'file', path = 'kinds.parquet');
SELECT id, price, absent, ts, items[1], extra.a[1], day FROM other WHERE id = '1';
-- expect:
-- 1 | -1.28 | NULL | 2026-01-01 | {"SIZES":["1",null],"color":null} | 1 | "1969-12-31"
SELECT x FROM other;
-- expect error: kinds.parquet, row 1: column x: cannot read '0.1' as BIGINT
SELECT data FROM other;
-- expect error: not valid UTF-8
SELECT position FROM REJECTED(other);
-- expect:
-- kinds.parquet, row 1
CREATE STREAM unrelated (nothing INT) WITH (connector = 'file', path = 'kinds.parquet');
SELECT * FROM unrelated;
-- expect error: it has none of the stream's columns

-- Inference joins the schemas of all files, and a file with no suffix is known by its start.
COPY (SELECT CAST(1.5 AS DECIMAL(4,1)) AS amount, {'a': 1} AS r) TO 'days/1.parquet';
COPY (SELECT CAST(0.125 AS DECIMAL(4,3)) AS AMOUNT, {'b': 'x'} AS r, 'new' AS note) TO 'days/2' WITH (format = 'parquet');
COPY (SELECT 1 AS amount WHERE false) TO 'days/3.parquet';
SELECT * FROM 'days';
-- expect:
-- 1.500 | {"a":1,"b":null} | NULL
-- 0.125 | {"a":null,"b":"x"} | new

CREATE TABLE names (id INT PRIMARY KEY, ok BOOLEAN) WITH (connector = 'file', path = 'kinds.parquet');
SELECT ok FROM names WHERE id = 1;
-- expect:
-- true

-- A draft outlasts checkpoints and a restart, and is converted when it is due.
CREATE STREAM events (k INT, tags ARRAY<VARCHAR>);
CREATE STREAM archive (k INT, tags ARRAY<VARCHAR>) WITH (connector = 'file', path = 'archive', format = 'parquet', partition_by = 'k', roll_interval = '1 minute');
CREATE JOB keep AS INSERT INTO archive SELECT * FROM events;
INSERT INTO events VALUES (1, ['a']), (2, NULL);
WAIT FOR JOB keep;
RESTART;
INSERT INTO events VALUES (1, ['b', 'c']);
WAIT FOR JOB keep;
SELECT * FROM archive;
-- expect nothing
ADVANCE CLOCK BY 1 MINUTE;
WAIT FOR JOB keep;
SELECT k, tags, _line FROM 'archive/k=*/*.parquet';
-- expect:
-- 1 | ["a"] | 1
-- 1 | ["b","c"] | 2
-- 2 | NULL | 1

CREATE STREAM single (k INT) WITH (connector = 'file', path = 'single.parquet');
INSERT INTO single VALUES (1);
-- expect error: cannot be appended to one file
CREATE STREAM followed (k INT) WITH (connector = 'file', path = 'days/*.parquet', follow = true);
-- expect error: follow does not apply
CREATE STREAM mixed (k INT) WITH (connector = 'file', path = 'archive', follow = true);
SELECT * FROM mixed LIMIT 1 EMIT FINAL;
-- expect error: cannot be followed
COPY (SELECT 1 AS a, 2 AS A) TO 'twice.parquet';
-- expect error: with AS
COPY (SELECT 1 AS a) TO 'text.parquet' WITH (format = 'csv');
SELECT * FROM 'text.parquet';
-- expect error: cannot read 'text.parquet'
CREATE STREAM mislabelled (id INT) WITH (connector = 'file', path = 'kinds.parquet', format = 'csv');
SELECT * FROM mislabelled;
-- expect error: it is parquet
