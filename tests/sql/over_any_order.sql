-- OVER in an order that is not the stream's: ordinary SQL in a query that ends, and an updating result in a job.
CREATE TABLE staff (id INT, team VARCHAR, pay INT, PRIMARY KEY (id));
INSERT INTO staff VALUES (1, 'x', 30), (2, 'x', 10), (3, 'x', 30), (4, 'y', 20), (5, 'x', NULL), (6, 'x', 40);

SELECT id,
  ROW_NUMBER() OVER (PARTITION BY team ORDER BY pay DESC NULLS LAST),
  RANK() OVER (PARTITION BY team ORDER BY pay DESC NULLS LAST),
  DENSE_RANK() OVER (PARTITION BY team ORDER BY pay DESC NULLS LAST),
  SUM(pay) OVER (PARTITION BY team),
  COUNT(*) OVER (ORDER BY pay RANGE 10 PRECEDING),
  LEAD(pay, 1, 0) OVER (ORDER BY id)
FROM staff ORDER BY id;
-- expect:
-- 1 | 2 | 2 | 2 | 110 | 3 | 10
-- 2 | 4 | 4 | 3 | 110 | 1 | 30
-- 3 | 3 | 2 | 2 | 110 | 3 | 20
-- 4 | 1 | 1 | 1 | 20 | 2 | NULL
-- 5 | 5 | 5 | 4 | 110 | 1 | 40
-- 6 | 1 | 1 | 1 | 110 | 3 | 0

SELECT upper(team), SUM(pay), SUM(SUM(pay)) OVER (), STRING_AGG(upper(team), '<') OVER (ORDER BY SUM(pay) + 1)
FROM staff GROUP BY upper(team) ORDER BY RANK() OVER (ORDER BY SUM(pay));
-- expect:
-- Y | 20 | 130 | Y
-- X | 110 | 130 | Y<X

SELECT ROW_NUMBER() OVER (), COUNT(*) OVER () FROM (VALUES (7), (7));
-- expect:
-- 1 | 2
-- 2 | 2

CREATE MATERIALIZED VIEW pairs AS SELECT id, team, SUM(pay) OVER (PARTITION BY team ORDER BY id ROWS 1 PRECEDING) AS two FROM staff;
DELETE FROM staff WHERE id = 2;
INSERT INTO staff VALUES (5, 'y', 1);
SELECT id, two FROM pairs;
-- expect:
-- 1 | 30
-- 3 | 60
-- 6 | 70
-- 4 | 20
-- 5 | 21

-- Each shop's share of its window is final when the window closes.
CREATE STREAM sales (shop VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM shares (shop VARCHAR, share DOUBLE);
CREATE JOB sharing AS INSERT INTO shares
SELECT shop, SUM(amount) / SUM(SUM(amount)) OVER (PARTITION BY window_start) FROM sales GROUP BY shop, TUMBLE(ts, 1 MINUTE);
INSERT INTO sales VALUES ('n', 1, '2026-01-01 00:00:01'), ('s', 3, '2026-01-01 00:00:02'), ('n', 5, '2026-01-01 00:01:00');
SELECT * FROM shares;
-- expect:
-- n | 0.25
-- s | 0.75

CREATE MATERIALIZED VIEW by_amount AS SELECT SUM(amount) OVER (ORDER BY amount) AS total FROM sales;
-- expect warning: keeps every row to correct the results

-- Peers go by event time in every call, also in one that is computed after another.
CREATE STREAM peers (id INT, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
INSERT INTO peers VALUES (2, 7, '2026-01-01 00:00:02'), (1, 7, '2026-01-01 00:00:01'), (3, 7, '2026-01-01 00:00:03');
SELECT id, LEAD(id) OVER (ORDER BY v), LAG(id) OVER (ORDER BY v), ROW_NUMBER() OVER (ORDER BY v DESC) FROM peers ORDER BY id;
-- expect:
-- 1 | 2 | NULL | 1
-- 2 | 3 | 1 | 2
-- 3 | NULL | 2 | 3
