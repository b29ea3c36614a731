-- Results stay right when the rows under them are taken back.
CREATE TABLE t (id INT PRIMARY KEY, g VARCHAR, n INT, x DOUBLE);
CREATE MATERIALIZED VIEW stats AS
SELECT g, MIN(n) AS least, MAX(n) AS most, COUNT(DISTINCT n) AS kinds, SUM(x) AS total FROM t GROUP BY g;
CREATE MATERIALIZED VIEW kinds AS SELECT DISTINCT n FROM t;
CREATE MATERIALIZED VIEW top AS SELECT id FROM t ORDER BY n DESC LIMIT 2;
CREATE MATERIALIZED VIEW sizes AS SELECT size, COUNT(*) AS groups FROM (SELECT COUNT(*) AS size FROM t GROUP BY g) GROUP BY size;
CREATE MATERIALIZED VIEW pairs AS SELECT a.id AS first, b.id AS second FROM t a LEFT JOIN t b ON a.n = b.n AND a.id <> b.id;

INSERT INTO t VALUES (1, 'a', 1, 1e20), (2, 'a', 5, 1), (3, 'a', 5, 2), (4, 'b', 9, 4);
DELETE FROM t WHERE id IN (1, 4);
SELECT * FROM stats;
-- expect:
-- a | 5 | 5 | 1 | 3
SELECT * FROM pairs;
-- expect:
-- 2 | 3
-- 3 | 2

INSERT INTO t VALUES (3, 'b', 2, 2), (4, 'b', 3, 4);
SELECT * FROM stats;
-- expect:
-- a | 5 | 5 | 1 | 1
-- b | 2 | 3 | 2 | 6
SELECT * FROM kinds;
-- expect:
-- 2
-- 3
-- 5
SELECT * FROM top;
-- expect:
-- 2
-- 4
SELECT * FROM sizes;
-- expect:
-- 1 | 1
-- 2 | 1
SELECT * FROM pairs;
-- expect:
-- 2 | NULL
-- 3 | NULL
-- 4 | NULL

DELETE FROM t;
SELECT SUM(state_rows) FROM sys.jobs;
-- expect:
-- 0

-- Under EMIT CHANGES an unmatched row comes at once, and a match takes it back.
CREATE STREAM orders (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE VIEW unpaid AS SELECT o.id, o.ts FROM orders o LEFT JOIN payments p WITHIN 1 MINUTE ON p.id = o.id WHERE p.id IS NULL;
CREATE MATERIALIZED VIEW so_far AS SELECT id FROM unpaid EMIT CHANGES;
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) AS n FROM unpaid GROUP BY TUMBLE(ts, 1 MINUTE) EMIT CHANGES;
CREATE MATERIALIZED VIEW certain AS SELECT id FROM unpaid;
INSERT INTO orders VALUES (1, '2026-01-01 00:00:00'), (2, '2026-01-01 00:00:01');
SELECT * FROM so_far;
-- expect:
-- 1
-- 2
INSERT INTO payments VALUES (1, '2026-01-01 00:00:30');
SELECT * FROM so_far UNION ALL SELECT 100 + n FROM counted UNION ALL SELECT 200 + id FROM certain;
-- expect:
-- 2
-- 101
ADVANCE WATERMARK FOR payments TO '2026-01-01 00:01:02';
SELECT * FROM certain;
-- expect:
-- 2

CREATE MATERIALIZED VIEW wrong AS SELECT id FROM t ORDER BY n;
-- expect error: add a LIMIT
