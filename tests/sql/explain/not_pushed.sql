-- A plan shows its parallelism.
SET parallelism = 2;

CREATE STREAM orders (id BIGINT, city VARCHAR, note VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);
CREATE STREAM payments (id BIGINT, paid INT, code VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);

-- In a left join, WHERE moves only into the left side and ON only into the right.
EXPLAIN SELECT o.id FROM orders o LEFT JOIN payments p WITHIN 1 MINUTE ON p.id = o.id AND paid > 0 AND amount > 0
WHERE city = 'Oslo' AND code IS NULL;
-- expect:
-- Logical plan
--   Filter p.code IS NULL
--     Join left within (1 MINUTE, 1 MINUTE) of o.ts and p.ts on o.id = p.id AND o.amount > 0
--       Scan orders (id BIGINT, city VARCHAR, amount INT, ts TIMESTAMP) where o.city = 'Oslo' watermark o.ts lag 5 SECONDS
--       Scan payments (id BIGINT, paid INT, code VARCHAR, ts TIMESTAMP) where p.paid > 0 watermark p.ts lag 5 SECONDS
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 2 partitions, reading local stream, 1 partition by shuffle
--   3. 2 partitions, reading stage 1 by fields(o.id) and stage 2 by fields(p.id)
--      join; keeps left rows until the watermark of p.ts is 1 MINUTE past them, and right rows until the watermark of o.ts is 1 MINUTE past them
--      filter
--   4. 1 partition, reading stage 3 by global

-- The cast can fail, so it must not see payments that have no order.
EXPLAIN SELECT o.id FROM orders o JOIN payments p WITHIN 1 MINUTE ON p.id = o.id WHERE CAST(code AS INT) > 0;
-- expect:
-- Logical plan
--   Filter CAST(p.code AS INT) > 0
--     Join inner within (1 MINUTE, 1 MINUTE) of o.ts and p.ts on o.id = p.id
--       Scan orders (id BIGINT, ts TIMESTAMP) watermark o.ts lag 5 SECONDS
--       Scan payments (id BIGINT, code VARCHAR, ts TIMESTAMP) watermark p.ts lag 5 SECONDS
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 2 partitions, reading local stream, 1 partition by shuffle
--   3. 2 partitions, reading stage 1 by fields(o.id) and stage 2 by fields(p.id)
--      join; keeps left rows until the watermark of p.ts is 1 MINUTE past them, and right rows until the watermark of o.ts is 1 MINUTE past them
--      filter
--   4. 1 partition, reading stage 3 by global

-- A filter below LIMIT would change which rows are taken.
EXPLAIN SELECT id FROM (SELECT id FROM orders LIMIT 10) WHERE id > 5;
-- expect:
-- Logical plan
--   Filter id > 5
--     Limit 10
--       Scan orders (id BIGINT)
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 1 partition, reading stage 1 by global
--      limit
--      filter
