-- A plan shows its parallelism.
SET parallelism = 2;

CREATE STREAM orders (id BIGINT, city VARCHAR, note VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);

-- Constant parts are computed once, when the query is planned.
EXPLAIN SELECT amount * (2 + 3) AS scaled, upper('x') || city AS label FROM orders WHERE ts >= TIMESTAMP '2026-01-01 00:00:00' + 1 HOUR;
-- expect:
-- Logical plan
--   Project amount * 5 AS scaled, 'X' || city AS label
--     Scan orders (city VARCHAR, amount INT, ts TIMESTAMP) where ts >= '2026-01-01 01:00:00'
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--      project
--   2. 1 partition, reading stage 1 by global

-- A condition that is always true disappears.
EXPLAIN SELECT id FROM orders WHERE 1 < 2 AND (amount > 10 OR false);
-- expect:
-- Logical plan
--   Scan orders (id BIGINT, amount INT) where amount > 10
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 1 partition, reading stage 1 by global
