SET memory_limit = 'plenty';
-- expect error: '512 MB'
SET memory_limit = '512';
-- expect error: memory_limit must be 'off' or a size
SET memory_limit = '0 MB';
-- expect error: from 1 KB
SET memory_limit = '1.5 gb';
SHOW SETTINGS;
-- expect contains: memory_limit | 1536 MB

CREATE STREAM orders (order_id BIGINT, user_id BIGINT, shop VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 2 MINUTES)
  WITH (connector = 'generator', dataset = 'orders', rows = 2000);
CREATE STREAM payments (order_id BIGINT, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 2 MINUTES)
  WITH (connector = 'generator', dataset = 'payments', rows = 2000);
CREATE VIEW answers AS
  SELECT 'join' AS query, COUNT(*) AS n, SUM(paid) AS total FROM orders o LEFT JOIN payments p WITHIN 5 SECONDS ON p.order_id = o.order_id
  UNION ALL SELECT 'keys', COUNT(*), SUM(most) FROM (SELECT user_id, MAX(amount) AS most FROM orders GROUP BY user_id)
  UNION ALL SELECT 'windows', COUNT(*), SUM(most) FROM (SELECT MAX(amount) AS most FROM orders GROUP BY user_id, HOP(ts, 5 SECONDS, 10 SECONDS))
  UNION ALL SELECT 'sessions', COUNT(*), SUM(most) FROM (SELECT MAX(amount) AS most FROM orders GROUP BY user_id % 500, SESSION(ts, 2 SECONDS))
  UNION ALL SELECT 'session rows', COUNT(DISTINCT window_end), SUM(amount) FROM SESSION(orders PARTITION BY user_id, ts, 2 SECONDS)
  UNION ALL SELECT 'cumulate', COUNT(*), SUM(most) FROM (SELECT MAX(amount) AS most FROM orders GROUP BY user_id, CUMULATE(ts, 5 SECONDS, 10 SECONDS))
  UNION ALL SELECT 'sort', COUNT(*), SUM(amount) FROM (SELECT amount FROM orders ORDER BY shop, user_id LIMIT 500 OFFSET 1000);

-- The answers with no limit are those with one.
SET memory_limit = 'off';
CREATE TABLE unlimited (query VARCHAR, n BIGINT, total DECIMAL(38,2), PRIMARY KEY (query));
INSERT INTO unlimited SELECT * FROM answers;
SET memory_limit = '64 KB';
SELECT a.query, a.n > 100, a.n = u.n AND a.total = u.total FROM answers a JOIN unlimited u ON u.query = a.query;
-- expect:
-- join | true | true
-- keys | true | true
-- windows | true | true
-- sessions | true | true
-- session rows | true | true
-- cumulate | true | true
-- sort | true | true
EXPLAIN ANALYZE SELECT order_id, COUNT(*) FROM orders GROUP BY order_id;
-- expect contains: on disk, to stay within the memory_limit of 64.0 KiB
SET memory_limit = 'off';

-- A job has its own limit, and each statement still sees the effect of the one before.
CREATE STREAM visits (id BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW per_minute WITH (memory_limit = '8 KB') AS
  SELECT id, window_start, COUNT(*) AS n FROM visits GROUP BY id, TUMBLE(ts, 1 MINUTE);
INSERT INTO visits SELECT order_id % 500, TIMESTAMP '2025-01-01 00:00:10' FROM orders;
SELECT COUNT(*) FROM per_minute;
-- expect:
-- 0
EXPLAIN JOB per_minute;
-- expect contains: on disk:
ADVANCE WATERMARK FOR visits TO '2025-01-01 00:01:00';
SELECT COUNT(*), SUM(n) FROM per_minute;
-- expect:
-- 500 | 2000

-- A lookup sees the table as it was when the row came.
CREATE TABLE prices (id BIGINT, price BIGINT, PRIMARY KEY (id));
INSERT INTO prices SELECT DISTINCT order_id % 500, 1 FROM orders;
CREATE STREAM sales (id BIGINT);
CREATE MATERIALIZED VIEW revenue WITH (memory_limit = '8 KB') AS SELECT SUM(price) AS total FROM sales s JOIN prices p ON p.id = s.id;
INSERT INTO sales SELECT id FROM prices;
INSERT INTO prices SELECT id, 10 FROM prices;
INSERT INTO sales SELECT id FROM prices;
SELECT * FROM revenue;
-- expect:
-- 5500

-- Rows that change their join key keep their place in a table.
CREATE STREAM moves (id BIGINT, place BIGINT);
CREATE STREAM signs (place BIGINT, sign BIGINT);
CREATE TABLE whereabouts (id BIGINT, sign BIGINT, PRIMARY KEY (id));
CREATE JOB tracking WITH (memory_limit = '8 KB') AS INSERT INTO whereabouts
  SELECT m.id, s.sign FROM (SELECT id, MAX(place) AS place FROM moves GROUP BY id) m
  JOIN (SELECT place, MAX(sign) AS sign FROM signs GROUP BY place) s ON s.place = m.place;
INSERT INTO signs SELECT id, 1 FROM prices UNION ALL SELECT id + 500, 2 FROM prices;
INSERT INTO moves SELECT id, id FROM prices;
INSERT INTO moves SELECT id, id + 500 FROM prices;
SELECT sign, COUNT(*) FROM whereabouts GROUP BY sign;
-- expect:
-- 2 | 500

-- The state of one key cannot go to disk.
CREATE STREAM many (order_id BIGINT) WITH (connector = 'generator', dataset = 'orders', rows = 40000);
SET memory_limit = '1 MB';
SELECT COUNT(DISTINCT order_id) > 39000 FROM many;
-- expect warning: the state of one group cannot be divided
-- expect:
-- true
