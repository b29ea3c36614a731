-- A plan shows its parallelism.
SET parallelism = 2;

CREATE STREAM orders (id BIGINT, city VARCHAR, note VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);
CREATE STREAM payments (id BIGINT, paid INT, code VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);

-- The filter passes a subquery, and the scan does not read note.
EXPLAIN SELECT id FROM (SELECT id, note, city AS town FROM orders) WHERE town = 'Oslo';
-- expect:
-- Logical plan
--   Scan orders (id BIGINT, city VARCHAR) where city = 'Oslo'
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 1 partition, reading stage 1 by global

-- Each side of an inner join gets its own condition. One on both sides stays above.
EXPLAIN SELECT o.id FROM orders o JOIN payments p WITHIN 1 MINUTE ON p.id = o.id WHERE city = 'Oslo' AND paid > 0 AND paid < amount;
-- expect:
-- Logical plan
--   Filter p.paid < o.amount
--     Join inner within (1 MINUTE, 1 MINUTE) of o.ts and p.ts on o.id = p.id
--       Scan orders (id BIGINT, city VARCHAR, amount INT, ts TIMESTAMP) where o.city = 'Oslo' watermark o.ts lag 5 SECONDS
--       Scan payments (id BIGINT, paid INT, ts TIMESTAMP) where p.paid > 0 watermark p.ts lag 5 SECONDS
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--   2. 2 partitions, reading local stream, 1 partition by shuffle
--   3. 2 partitions, reading stage 1 by fields(o.id) and stage 2 by fields(p.id)
--      join; keeps left rows until the watermark of p.ts is 1 MINUTE past them, and right rows until the watermark of o.ts is 1 MINUTE past them
--      filter
--   4. 1 partition, reading stage 3 by global

-- Each branch of a union gets a copy.
EXPLAIN SELECT id FROM (SELECT id, amount FROM orders UNION ALL SELECT id, paid FROM payments) WHERE amount > 10;
-- expect:
-- Logical plan
--   Union all
--     Project id
--       Scan orders (id BIGINT, amount INT) where amount > 10
--     Project id
--       Scan payments (id BIGINT, paid INT) where paid > 10
-- Stages
--   1. 2 partitions, reading local stream, 1 partition by shuffle
--      project
--   2. 2 partitions, reading local stream, 1 partition by shuffle
--      project
--   3. 1 partition, reading stage 1, stage 2 by global
