-- Tables in files. The last row of a key wins, also over the files of a folder.
COPY (SELECT * FROM (VALUES (1, 'Oslo', 5), (2, 'Lima', 6), (3, 'Rome', 7), (1, 'Bergen', 8)) AS v (id, city, staff)) TO 'shops.csv';
CREATE TABLE shops (id INT, city VARCHAR, staff INT, loud AS upper(city), PRIMARY KEY (id)) WITH (connector = 'file', path = 'shops.csv');
SELECT id, loud FROM shops WHERE staff <> 6;
-- expect:
-- 1 | BERGEN
-- 3 | ROME
SELECT COUNT(*) FROM shops WHERE city = 'Oslo';
-- expect:
-- 0
EXPLAIN SELECT city FROM shops;
-- expect contains: csv file 'shops.csv'

COPY (SELECT * FROM (VALUES ('a', 1, 10), ('a', 2, 20)) AS v (k, n, price)) TO 'prices/1.jsonl';
COPY (SELECT * FROM (VALUES ('a', 2, 21), ('b', 2, 30)) AS v (k, n, price)) TO 'prices/2.jsonl';
CREATE TABLE prices (price INT, n INT, k VARCHAR, PRIMARY KEY (k, n)) WITH (connector = 'file', path = 'prices');
SELECT k, n, price FROM prices;
-- expect:
-- a | 1 | 10
-- a | 2 | 21
-- b | 2 | 30

-- The table has loaded before the first lookup.
CREATE STREAM sales (shop INT, amount INT);
INSERT INTO sales VALUES (1, 10), (2, 20), (4, 30);
CREATE MATERIALIZED VIEW located AS SELECT amount, city FROM sales LEFT JOIN shops ON id = shop;
CREATE MATERIALIZED VIEW staffed AS SELECT COUNT(*) AS shops, SUM(staff) AS staff FROM shops;
CREATE MATERIALIZED VIEW later AS SELECT id, city FROM shops WHERE id > 1;
WAIT FOR JOB staffed;
SELECT * FROM staffed;
-- expect:
-- 3 | 21

-- A new file changes, adds and deletes rows.
COPY (SELECT * FROM (VALUES (1, 'Oslo', 1), (3, 'Rome', 7), (4, 'Kyiv', 2)) AS v (id, city, staff)) TO 'shops.csv';
ADVANCE CLOCK BY 1 SECOND;
INSERT INTO sales VALUES (1, 11), (2, 21), (4, 31);
SELECT * FROM located;
-- expect:
-- 10 | Bergen
-- 20 | Lima
-- 30 | NULL
-- 11 | Oslo
-- 21 | NULL
-- 31 | Kyiv
SELECT * FROM staffed;
-- expect:
-- 3 | 10

-- So it does while the jobs are down.
PAUSE JOB later;
PAUSE JOB staffed;
COPY (SELECT * FROM (VALUES (4, 'Lviv', 3), (5, NULL, NULL)) AS v (id, city, staff)) TO 'shops.csv';
RESTART;
RESUME JOB later;
RESUME JOB staffed;
ADVANCE CLOCK BY 1 SECOND;
SELECT * FROM later;
-- expect:
-- 4 | Lviv
-- 5 | NULL
SELECT * FROM staffed;
-- expect:
-- 2 | 3

-- A bad file changes nothing.
COPY (SELECT * FROM (VALUES ('6', 'Baku', 1), ('seven', 'Doha', 1)) AS v (id, city, staff)) TO 'shops.csv';
ADVANCE CLOCK BY 1 SECOND;
-- expect warning: is retrying
SELECT * FROM staffed;
-- expect:
-- 2 | 3
SELECT * FROM shops;
-- expect error: shops.csv, line 3
COPY (SELECT * FROM (VALUES (6, 'Baku', 1), (NULL, 'Doha', 1)) AS v (id, city, staff)) TO 'shops.csv';
SELECT * FROM shops;
-- expect error: line 3: column id is NULL or missing, but is in the primary key of shops
COPY (SELECT 6 AS id, 'Baku' AS city, 1 AS staff) TO 'shops.csv';
WAIT FOR JOB later;
SELECT * FROM later;
-- expect:
-- 6 | Baku

INSERT INTO shops VALUES (7, 'Doha', 1);
-- expect error: a table in a file is only read
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'file', path = 'shops.csv', follow = true);
-- expect error: a table has no option follow
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'file', path = 'shops.csv', refresh = 'often');
-- expect error: the option refresh is a duration
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'generator', dataset = 'orders');
-- expect error: a table cannot have the connector generator
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'file', path = 'shop.csv');
CREATE MATERIALIZED VIEW none AS SELECT * FROM t;
-- expect error: there is no file 'shop.csv'
