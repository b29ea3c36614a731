CREATE STREAM strict (id INT, qty INT) WITH (connector = 'file', path = 'data/bad_values.jsonl');

-- By default the first bad row stops the query, naming file, line, column and value.
SELECT SUM(qty) FROM strict;
-- expect error: bad_values.jsonl
-- expect error: line 2
-- expect error: qty
-- expect error: many
SELECT id FROM 'data/bad_syntax.jsonl';
-- expect error: line 2
SELECT id FROM 'data/bad_fields.csv';
-- expect error: line 3

-- Only a column that the query names can make a row bad.
SELECT SUM(id) FROM strict;
-- expect:
-- 10

-- A stream may skip its bad rows, which are counted.
CREATE STREAM lenient (id INT, qty INT) WITH (connector = 'file', path = 'data/bad_values.jsonl', on_error = 'skip');
SELECT id, qty FROM lenient;
-- expect:
-- 1 | 10
-- 4 | 40
-- expect warning: 2 bad rows

-- So may the session. A malformed record costs only itself.
SET on_error = 'skip';
SELECT id FROM 'data/bad_syntax.jsonl';
-- expect:
-- 1
-- 3
-- expect warning: 1 bad row
SELECT id FROM 'data/bad_fields.csv';
-- expect:
-- 1
-- 5
-- expect warning: 3 bad rows

-- A row that fails in an expression is left out of every aggregate.
CREATE STREAM texts (s VARCHAR);
INSERT INTO texts VALUES ('1'), ('x'), ('2');
SELECT COUNT(*), SUM(CAST(s AS INT)) FROM texts;
-- expect:
-- 2 | 3
-- expect warning: 1 bad row

-- The stream's own choice wins over the session's.
CREATE STREAM insists (qty INT) WITH (connector = 'file', path = 'data/bad_values.jsonl', on_error = 'fail');
SELECT SUM(qty) FROM insists;
-- expect error: many
