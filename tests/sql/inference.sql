-- Each column takes the narrowest type that holds its whole sample; a leading zero keeps a number as text.
SELECT typeof(flag), typeof(whole), typeof(huge), typeof(real), typeof(day), typeof(moment), typeof(zip), typeof(mixed), typeof(blank)
FROM 'data/kinds.csv' LIMIT 1;
-- expect:
-- BOOLEAN | BIGINT | DECIMAL(38,0) | DOUBLE | DATE | TIMESTAMP | VARCHAR | VARCHAR | VARCHAR
SELECT huge, moment, zip FROM 'data/kinds.csv';
-- expect:
-- 1 | 2026-01-01 00:00:00 | 01234
-- 9223372036854775808 | 2026-01-02 10:00:00 | 10115

-- JSON columns come in the order first seen, and a string of digits stays text.
SELECT * FROM 'data/kinds.jsonl';
-- expect:
-- 1 | 10 | 2026-01-01 10:00:00 | NULL | NULL | NULL
-- 2 | 20 | NULL | NULL | 1.5 | [1,2]
SELECT typeof(digits), typeof(nothing), typeof(list) FROM 'data/kinds.jsonl' LIMIT 1;
-- expect:
-- VARCHAR | VARCHAR | ARRAY<BIGINT>

-- A stream with no column list stores what was inferred.
CREATE STREAM kinds WITH (connector = 'file', path = 'data/kinds.jsonl');
SHOW CREATE kinds;
-- expect contains: later DOUBLE

-- DESCRIBE gives a statement that reads the file in the same way.
DESCRIBE 'data/no_header_row.csv';
-- expect contains: WITH (connector = 'file', header = 'false', path = 'data/no_header_row.csv');
SELECT COUNT(*) FROM 'data/no_header_row.csv';
-- expect:
-- 2
-- expect warning: seems to have no header

-- An array of objects is their records.
SELECT _line, id FROM 'data/array.json';
-- expect:
-- 1 | 1
