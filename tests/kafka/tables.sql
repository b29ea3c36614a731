CREATE TABLE shops (id INT PRIMARY KEY, city VARCHAR) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'shops');
INSERT INTO shops VALUES (1, 'Bern'), (2, 'Lima'), (3, 'Pisa');
INSERT INTO shops VALUES (1, 'Oslo');
DELETE FROM shops WHERE city = 'Pisa';
SELECT * FROM shops;
-- expect:
-- 1 | Oslo
-- 2 | Lima
SELECT * FROM shops WHERE city = 'Bern';
-- expect nothing

-- The table has loaded before the first row looks at it.
CREATE STREAM sales (shop INT, n INT);
INSERT INTO sales VALUES (1, 1), (3, 2);
CREATE MATERIALIZED VIEW placed AS SELECT n, city FROM sales LEFT JOIN shops ON id = shop;
INSERT INTO shops VALUES (1, 'Rome');
WAIT FOR JOB placed;
RESTART;
WAIT FOR JOB placed;
INSERT INTO sales VALUES (1, 4);
SELECT * FROM placed;
-- expect:
-- 1 | Oslo
-- 2 | NULL
-- 4 | Rome

-- An updating result is written as upserts and tombstones.
CREATE TABLE totals (shop INT PRIMARY KEY, total BIGINT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'totals');
CREATE JOB summing AS INSERT INTO totals SELECT shop, SUM(n) FROM sales GROUP BY shop HAVING SUM(n) < 10;
INSERT INTO sales VALUES (1, 8), (3, 1);
SELECT * FROM totals;
-- expect:
-- 3 | 3
