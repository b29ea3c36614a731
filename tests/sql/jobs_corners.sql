-- BETWEEN on two watermarked times is a WITHIN join, even where a side could be looked up in.
CREATE STREAM recorded (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (connector = 'file', path = 'data/events.jsonl');
CREATE STREAM live (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW by_between AS
SELECT l.id, r.id AS found FROM live l LEFT JOIN recorded r ON r.id = l.id AND r.ts BETWEEN l.ts - 1 SECOND AND l.ts + 1 SECOND;
CREATE MATERIALIZED VIEW by_within AS
SELECT l.id, r.id AS found FROM live l LEFT JOIN recorded r WITHIN 1 SECOND ON r.id = l.id;
CREATE MATERIALIZED VIEW per_window AS
SELECT window_start, COUNT(*) AS n FROM recorded r JOIN live l ON r.id = l.id AND l.ts BETWEEN r.ts - 1 SECOND AND r.ts + 1 SECOND
GROUP BY TUMBLE(r.ts, 10 SECONDS);
-- Row 1 comes after its partner has expired.
INSERT INTO live VALUES (2, '2026-01-01 00:00:14'), (1, '2026-01-01 00:00:01'), (99, '2026-01-01 00:00:15');
ADVANCE WATERMARK FOR live TO '2026-01-01 01:00:00';
WAIT FOR JOB by_between;
WAIT FOR JOB by_within;
WAIT FOR JOB per_window;
SELECT * FROM by_within;
-- expect:
-- 2 | 2
-- 99 | NULL
SELECT * FROM by_between;
-- expect:
-- 2 | 2
-- 99 | NULL
SELECT * FROM per_window;
-- expect:
-- 2026-01-01 00:00:10 | 1

-- A statement waits for all the changes of a view, also where many of its rows are equal.
CREATE TABLE items (k INT, PRIMARY KEY (k));
CREATE TABLE copies (n INT, PRIMARY KEY (n));
INSERT INTO copies VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12);
INSERT INTO items SELECT n FROM copies;
CREATE MATERIALIZED VIEW repeated AS SELECT i.k FROM items i JOIN copies a ON TRUE JOIN copies b ON TRUE;
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) AS n FROM repeated;
DELETE FROM items WHERE k > 1;
SELECT n FROM counted;
-- expect:
-- 144

-- A constant may be part of both the result's key and the table's.
CREATE TABLE by_region (region VARCHAR, k INT, n BIGINT, PRIMARY KEY (region, k));
CREATE JOB one_region AS INSERT INTO by_region
SELECT region, k, COUNT(*) FROM (SELECT 'north' AS region, k FROM repeated) GROUP BY region, k;
SELECT * FROM by_region;
-- expect:
-- north | 1 | 144
