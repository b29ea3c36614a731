-- Fields match by name, in any case and order; numbers and their text are the same value.
-- The last of repeated keys wins, and so does the exact spelling. A blank line is counted but gives no row.
CREATE STREAM shapes (id BIGINT, name VARCHAR, price DECIMAL(6,2), paid BOOLEAN)
  WITH (connector = 'file', path = 'data/shapes.jsonl');
SELECT _line, * FROM shapes;
-- expect:
-- 1 | 1 | plain | 10.50 | true
-- 2 | 2 | 10023 | 2.25 | NULL
-- 4 | 3 | café "😀" | NULL | false
-- 5 | 4 | {"first":"Ada"} | 100.00 | NULL
-- 6 | 5 | exact | NULL | NULL

-- One instant in seven spellings; timestamp_unit overrides the guess by magnitude.
CREATE STREAM epochs (ts TIMESTAMP) WITH (connector = 'file', path = 'data/epochs.jsonl');
SELECT ts, COUNT(*) FROM epochs GROUP BY ts;
-- expect:
-- 2026-01-01 10:00:00 | 7
CREATE STREAM nanos (ts TIMESTAMP) WITH (connector = 'file', path = 'data/epochs.jsonl', timestamp_unit = 'ns');
SELECT ts FROM nanos WHERE _line = 5;
-- expect:
-- 1970-01-01 00:29:27.261600

-- A folder is read recursively, each file in its own format, without names that start with _.
SELECT day, SUM(n) FROM 'data/days' GROUP BY day;
-- expect:
-- mon | 3
-- tue | 4
-- sun | 8

-- A glob stays within one folder.
SELECT n, _file LIKE '%mon.jsonl', _line FROM 'data/days/*.jsonl';
-- expect:
-- 1 | true | 1
-- 2 | true | 2
-- 4 | false | 1
SELECT n FROM 'data/days/_*.jsonl';
-- expect:
-- 100
SELECT * FROM 'data/absent.jsonl';
-- expect error: absent.jsonl
SELECT * FROM 'data/days/*.tsv';
-- expect error: *.tsv

-- Only a time with no zone is read in time_zone.
SET time_zone = '+01:00';
SELECT _line, ts FROM epochs WHERE ts <> '2026-01-01T10:00:00Z';
-- expect:
-- 3 | 2026-01-01 10:00:00
