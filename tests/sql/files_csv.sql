-- Quoting follows RFC 4180. An empty field is NULL; "" is the empty string, but NULL as a number.
-- _line is where a record starts.
CREATE STREAM notes (amount DECIMAL(5,2), id INT, note VARCHAR) WITH (connector = 'file', path = 'data/quoting.csv');
SELECT _line, id, '[' || note || ']', amount FROM notes;
-- expect:
-- 2 | 1 | [a, b] | 1.50
-- 3 | 2 | [say "hi"] | NULL
-- 4 | 3 | [two\nlines] | NULL
-- 6 | 4 | [] | 4.00
-- 7 | 5 | NULL | 5.00
-- 8 | 6 | [5" nail] | 6.00

-- A spreadsheet's export: a byte order mark, semicolons, CRLF, padded names and no final line feed.
SELECT id, city FROM 'data/exported.csv';
-- expect:
-- 1 | Köln
-- 2 | Oslo
CREATE STREAM visits (seen TIMESTAMP)
  WITH (connector = 'file', path = 'data/exported.csv', delimiter = ';', timestamp_format = '%d/%m/%Y %H:%M');
SELECT seen FROM visits;
-- expect:
-- 2026-01-31 10:30:00
-- 2026-02-01 08:00:00

-- Without a format, a day above 12 tells the order.
CREATE STREAM unformatted (seen TIMESTAMP) WITH (connector = 'file', path = 'data/exported.csv');
SELECT seen FROM unformatted;
-- expect:
-- 2026-01-31 10:30:00
-- 2026-02-01 08:00:00

-- With no header, fields match by position, or are numbered.
CREATE STREAM named (id INT, tags VARCHAR) WITH (connector = 'file', path = 'data/headless.tsv', header = false);
SELECT id, tags FROM named;
-- expect:
-- 1 | a,b
-- 2 | c
CREATE STREAM numbered WITH (connector = 'file', path = 'data/headless.tsv', header = false);
SELECT SUM(column1), MAX(column2) FROM numbered;
-- expect:
-- 3 | c

-- A first line that names no declared column is not silently taken for the header.
CREATE STREAM unnamed (id INT, k VARCHAR) WITH (connector = 'file', path = 'data/no_header_row.csv');
SELECT * FROM unnamed;
-- expect error: header = false

-- In a file of one column, a blank line is how NULL is written.
SELECT COUNT(*), COUNT(n) FROM 'data/one_column.csv';
-- expect:
-- 3 | 2
