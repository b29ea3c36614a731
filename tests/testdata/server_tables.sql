-- Tables in a fake server, whose rows and state are files. Each way of looking them up gives the same answers.
COPY (SELECT 'up' AS state) TO 'state.csv';
COPY (SELECT * FROM (VALUES (1, 'gold', 10), (2, 'tin', 0), (3, NULL, 5)) AS v (id, tier, credit)) TO 'users.csv';
COPY (SELECT * FROM (VALUES ('eu', 1, 7), ('us', 1, 8), ('eu', 2, 9)) AS v (region, id, price)) TO 'prices.csv';
CREATE TABLE users (id INT PRIMARY KEY, tier VARCHAR, credit INT, shown AS coalesce(tier, 'none')) WITH (connector = 'postgres', table = 'users', $lookup);
CREATE TABLE prices (price INT, id INT, region VARCHAR, PRIMARY KEY (region, id)) WITH (connector = 'mysql', table = 'prices', $lookup);
CREATE STREAM orders (n INT, user_id BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO orders SELECT n, id, TIMESTAMP '2026-01-01 00:00:00' FROM (VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, NULL), (6, 1), (7, 4294967297)) AS v (n, id);

SELECT id, shown FROM users WHERE credit > 0;
-- expect:
-- 1 | gold
-- 3 | none
SELECT n, id, shown FROM orders LEFT JOIN users ON id = user_id;
-- expect:
-- 1 | 1 | gold
-- 2 | 2 | tin
-- 3 | 3 | none
-- 4 | NULL | NULL
-- 5 | NULL | NULL
-- 6 | 1 | gold
-- 7 | NULL | NULL
SELECT n, tier FROM users, orders WHERE id = user_id AND n > 1 AND credit > 0;
-- expect:
-- 3 | NULL
-- 6 | gold
SELECT n, id, tier FROM users RIGHT JOIN orders ON id = user_id AND credit > n WHERE n < 4;
-- expect:
-- 1 | 1 | gold
-- 2 | NULL | NULL
-- 3 | 3 | NULL
SELECT COUNT(*) FROM orders LEFT JOIN users ON id = user_id WHERE id IS NULL;
-- expect:
-- 3

-- A key of another type is not rounded to one that the table has.
SELECT n, id FROM orders JOIN users ON id = n / 2;
-- expect:
-- 2 | 1
-- 4 | 2
-- 6 | 3
SELECT n, tier, price FROM orders JOIN users u ON u.id = user_id LEFT JOIN prices p ON p.id = u.id AND region = 'eu' WHERE n < 4;
-- expect:
-- 1 | gold | 7
-- 2 | tin | 9
-- 3 | NULL | NULL
SELECT id, tier FROM (SELECT n AS id FROM orders WHERE n < 3) o JOIN users USING (id);
-- expect:
-- 1 | gold
-- 2 | tin
SELECT region, tier FROM prices JOIN users USING (id) WHERE price < 9;
-- expect:
-- eu | gold
-- us | gold

CREATE MATERIALIZED VIEW tiers AS SELECT n, tier FROM orders LEFT JOIN users ON id = user_id WHERE n > 5;
CREATE MATERIALIZED VIEW counted AS SELECT tier, COUNT(*) AS orders FROM orders JOIN users ON id = user_id GROUP BY tier, TUMBLE(ts, 1 MINUTE);
WAIT FOR JOB tiers;
WAIT FOR JOB counted;
EXPLAIN JOB tiers;
-- expect contains: match rate

-- Changes are seen after a minute.
COPY (SELECT * FROM (VALUES (2, 'lead', 0), (4, 'iron', 1), (5, 'zinc', 1)) AS v (id, tier, credit)) TO 'users.csv';
ADVANCE CLOCK BY 1 MINUTE;
INSERT INTO orders VALUES (8, 1, '2026-01-01 00:00:01'), (9, 4, '2026-01-01 00:00:01');

-- An outage holds up the rows and the watermark.
COPY (SELECT 'down' AS state) TO 'state.csv';
ADVANCE CLOCK BY 1 MINUTE;
INSERT INTO orders VALUES (10, 5, '2026-01-01 00:00:02'), (11, 2, '2026-01-01 00:01:00');
-- expect warning: job tiers is retrying, so tiers is not up to date: the server is down
SELECT name, state FROM sys.jobs;
-- expect:
-- counted | retrying
-- tiers | retrying
EXPLAIN JOB tiers;
-- expect contains: the server is down
SELECT MAX(n) FROM tiers;
-- expect:
-- 9
SELECT * FROM counted;
-- expect nothing
SELECT * FROM users;
-- expect error: the server is down
SELECT n, tier FROM orders LEFT JOIN users ON id = user_id EMIT CHANGES;
-- expect error: the server is down
PAUSE JOB counted;

COPY (SELECT 'up' AS state) TO 'state.csv';
WAIT FOR JOB tiers;
SELECT * FROM tiers;
-- expect:
-- 6 | gold
-- 7 | NULL
-- 8 | NULL
-- 9 | iron
-- 10 | zinc
-- 11 | lead
SELECT * FROM counted;
-- expect nothing
RESUME JOB counted;
WAIT FOR JOB counted;
SELECT * FROM counted;
-- expect:
-- gold | 2
-- tin | 1
-- NULL | 1
-- iron | 1
-- zinc | 1
SELECT name, state FROM sys.jobs;
-- expect:
-- counted | running
-- tiers | running
