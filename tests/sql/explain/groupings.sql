-- A plan shows its parallelism.
SET parallelism = 2;

CREATE STREAM orders (id BIGINT, city VARCHAR, note VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);

-- fields: partial aggregates go to the partition of their key.
EXPLAIN SELECT city, window_start, SUM(amount) FROM orders GROUP BY city, TUMBLE(ts, 1 MINUTE);
-- expect:
-- Logical plan
--   Project city, window_start, SUM(amount)
--     Sort window_time, city
--       Project city, window_start, window_time, SUM(amount)
--         Aggregate SUM(amount) by city, TUMBLE(ts, 1 MINUTE)
--           Scan orders (city VARCHAR, amount INT, ts TIMESTAMP) watermark ts lag 5 SECONDS
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--      assign windows
--      pre-aggregate
--   2. 2 partitions, reading stage 1 by fields(city)
--      window; keeps each key's panes until the watermark of ts reaches the end of their last window
--      project
--   3. 1 partition, reading stage 2 by global
--      sort; keeps rows until the watermark of window_time is past them
--      project

-- global: with no key, one partition merges them all.
EXPLAIN SELECT COUNT(*) FROM orders;
-- expect:
-- Logical plan
--   Aggregate COUNT(*)
--     Scan orders ()
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--      pre-aggregate
--   2. 1 partition, reading stage 1 by global
--      aggregate; keeps each key until the input ends

-- shuffle and broadcast: with no key, every partition of a join gets all of the right side.
CREATE STREAM bands (name VARCHAR, low INT, high INT);
EXPLAIN SELECT id, name FROM orders JOIN bands ON amount BETWEEN low AND high;
-- expect:
-- Logical plan
--   Join inner on orders.amount >= bands.low AND orders.amount <= bands.high
--     Scan orders (id BIGINT, amount INT)
--     Scan bands (name VARCHAR, low INT, high INT)
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 2 partitions, reading local stream, 1 partition by shuffle
--   3. 2 partitions, reading stage 2 by shuffle and stage 1 by broadcast
--      join; keeps each side's rows until the other side ends (no time bound)
--   4. 1 partition, reading stage 3 by global
