CREATE TABLE shops (id INT, city VARCHAR, upper_city AS upper(city), PRIMARY KEY (id));
INSERT INTO shops VALUES (2, 'Oslo'), (1, 'Bern'), (2, 'Lima');
SELECT * FROM shops;
-- expect:
-- 1 | Bern | BERN
-- 2 | Lima | LIMA

INSERT INTO shops (id) VALUES (3);
DELETE FROM shops WHERE upper_city = 'BERN';
SELECT id, city FROM shops;
-- expect:
-- 2 | Lima
-- 3 | NULL
DESCRIBE shops;
-- expect:
-- id | INT | PRIMARY KEY
-- city | VARCHAR |
-- upper_city | VARCHAR | AS upper(city)
SHOW TABLES;
-- expect:
-- shops | local

-- A job reads a table as its rows and then its changes. A stream looks up the current row.
CREATE MATERIALIZED VIEW cities AS SELECT city, COUNT(*) AS n FROM shops GROUP BY city;
CREATE STREAM sales (shop INT, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO sales VALUES (2, 1, '2026-01-01 00:00:01'), (9, 2, '2026-01-01 00:00:02');
CREATE MATERIALIZED VIEW placed AS SELECT amount, city FROM sales LEFT JOIN shops ON id = shop;
CREATE MATERIALIZED VIEW by_city AS SELECT city, SUM(amount) AS total FROM shops JOIN sales ON id = shop GROUP BY city, TUMBLE(ts, 1 MINUTE);
INSERT INTO shops VALUES (2, 'Pisa'), (9, 'Pisa');
INSERT INTO sales VALUES (2, 4, '2026-01-01 00:00:03'), (9, 8, '2026-01-01 00:00:04');
DELETE FROM shops WHERE id <= 3;
INSERT INTO sales VALUES (2, 16, '2026-01-01 00:01:00');
SELECT * FROM placed;
-- expect:
-- 1 | Lima
-- 2 | NULL
-- 4 | Pisa
-- 8 | Pisa
-- 16 | NULL
SELECT * FROM by_city;
-- expect:
-- Lima | 1
-- Pisa | 12
SELECT * FROM cities;
-- expect:
-- Pisa | 1

-- Beside a stream that goes on, rows that end are looked up too, and the stream keeps its time.
SELECT name, SUM(amount) FROM sales JOIN (VALUES (2, 'two')) names (id, name) ON id = shop GROUP BY name, TUMBLE(ts, 1 MINUTE) EMIT FINAL;
-- expect:
-- two | 5

-- An updating result goes into a table that has its key.
CREATE TABLE totals (shop INT PRIMARY KEY, total BIGINT);
CREATE JOB summing AS INSERT INTO totals SELECT shop, SUM(amount) FROM sales GROUP BY shop HAVING SUM(amount) < 30;
SELECT * FROM totals;
-- expect:
-- 2 | 21
-- 9 | 10
INSERT INTO sales VALUES (2, 32, '2026-01-01 00:01:01'), (9, 1, '2026-01-01 00:01:01');
SELECT * FROM totals;
-- expect:
-- 9 | 11

CREATE TABLE overall (name VARCHAR PRIMARY KEY, total BIGINT);
CREATE JOB everything AS INSERT INTO overall SELECT 'all', SUM(amount) FROM sales;
-- Rows that are only added replace each other by key.
CREATE TABLE latest (shop INT PRIMARY KEY, amount INT);
CREATE JOB keeping AS INSERT INTO latest SELECT shop, amount FROM sales;
SELECT * FROM overall UNION ALL SELECT shop::VARCHAR, amount FROM latest;
-- expect:
-- all | 64
-- 2 | 32
-- 9 | 1

INSERT INTO sales VALUES (NULL, 0, '2026-01-01 00:01:02');
SELECT job, reason FROM sys.rejected;
-- expect:
-- keeping | column shop: the primary key is NULL

CREATE JOB wrong AS INSERT INTO totals SELECT COUNT(*), shop FROM sales GROUP BY shop;
-- expect error: is not the result's own key
CREATE JOB wrong AS INSERT INTO totals SELECT shop, COUNT(*) FROM sales GROUP BY shop, amount;
-- expect error: has no key of its own
CREATE JOB wrong AS INSERT INTO totals SELECT amount / 2, COUNT(*) FROM sales GROUP BY 1;
-- expect error: two keys of type DOUBLE could become one
INSERT INTO shops VALUES (5, 'Rome'), (NULL, 'Nowhere');
-- expect error: row 2 has NULL for id
INSERT INTO shops (city) VALUES ('Rome');
-- expect error: no value for id
DELETE FROM sales;
-- expect error: only the rows of a table
CREATE TABLE wrong (a INT);
-- expect error: needs a PRIMARY KEY
CREATE TABLE wrong (abc INT, PRIMARY KEY (abd));
-- expect error: did you mean abc
CREATE OR REPLACE TABLE latest (shop INT, amount INT PRIMARY KEY);
-- expect error: rows would be lost

DELETE FROM shops;
SELECT * FROM cities;
-- expect nothing
