-- Each finding names its cause and its remedy.

-- Who holds the watermark, and when the next window closes.
CREATE STREAM s (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 2 SECONDS) WITH (partitions = 2);
CREATE MATERIALIZED VIEW counts AS SELECT k, COUNT(*) AS n FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS);
EXPLAIN JOB counts;
-- expect contains: No row has come from s (local stream, 2 partitions). Check that something writes to it.
INSERT INTO s VALUES ('a', '2026-01-01 00:00:01'), ('a', '2026-01-01 00:00:15');
ADVANCE CLOCK BY 10 SECONDS;
EXPLAIN JOB counts;
-- expect contains: The next window of TUMBLE(ts, 10 SECONDS) closes when its watermark reaches 2026-01-01 00:00:10.
-- expect contains: held by partition 1 of s, which has given no time yet. If it stays empty it stops counting in 20s; to wait less, lower idle_timeout.
INSERT INTO s (k, ts, _partition) VALUES ('b', '2026-01-01 00:00:06', 1);
EXPLAIN JOB counts;
-- expect contains: 2026-01-01 00:00:10, 6s further on
-- expect contains: partition 1 of s, whose latest row is at 2026-01-01 00:00:06; with a lag of 2 SECONDS it takes a row of 2026-01-01 00:00:12 or later
ADVANCE CLOCK BY 1 MINUTE;
EXPLAIN JOB counts;
-- expect contains: All splits of s are idle, so the watermark stays at 2026-01-01 00:00:13 until a row of 2026-01-01 00:00:22 or later comes
-- expect contains: advance_when_idle = true
PAUSE JOB counts;
EXPLAIN JOB counts;
-- expect contains: RESUME JOB counts

-- In a join, the stream that is further back.
CREATE STREAM quiet (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = 'off');
INSERT INTO quiet VALUES ('z', '2026-01-01 00:00:00');
EXPLAIN ANALYZE SELECT 1 FROM s LEFT JOIN quiet WITHIN 5 SECONDS USING (k) EMIT FINAL;
-- expect contains: The join gives up on its next unmatched row
-- expect contains: held by partition 0 of quiet
-- expect contains: give the stream an idle_timeout

EXPLAIN ANALYZE SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 10 SECONDS) WATERMARK LAG 1 MINUTE;
-- expect contains: The lag of s, 1 MINUTE, is longer than the window TUMBLE(ts, 10 SECONDS)
-- expect contains: Lower the lag

EXPLAIN ANALYZE SELECT * FROM s WHERE k = 'A';
-- expect contains: Of 3 rows, none meets the condition k = 'A'

-- Times in 1970 and in the future, with the row. A column that matches no field.
CREATE STREAM events (username VARCHAR, n INT, ts TIMESTAMP) WITH (connector = 'file', path = 'data/jobs/events.jsonl');
EXPLAIN ANALYZE SELECT username, COUNT(*) FROM events GROUP BY username, TUMBLE(ts, 10 SECONDS);
-- expect contains: 1 row of events had a time in 1970, such as data/jobs/events.jsonl, line 4: ts is 1970-01-01 00:00:00 UTC
-- expect contains: set timestamp_unit
-- expect contains: Column username of events is always NULL, because its name matches no field of the records. Did you mean user_name?
INSERT INTO quiet VALUES ('z', '2999-01-01 00:00:00');
EXPLAIN ANALYZE SELECT COUNT(*) FROM quiet GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect contains: in the future without moving the watermark, such as partition 0, row 2: ts is 2999-01-01 00:00:00 UTC; check the time zone and the unit

-- Lateness: of 1,000 rows, 989 are in order, 9 are 3 seconds out, one is 20 and one is 50.
CREATE STREAM many (order_id BIGINT) WITH (connector = 'generator', dataset = 'orders', rows = 1000);
CREATE STREAM disordered (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND);
INSERT INTO disordered
SELECT CASE WHEN _offset % 4 > 0 THEN 'hot' ELSE _offset::VARCHAR END,
       TIMESTAMP '2026-01-01 00:01:00' - INTERVAL 1 SECOND * CASE WHEN _offset = 999 THEN 50 WHEN _offset = 998 THEN 20 WHEN _offset >= 989 THEN 3 ELSE 0 END
FROM many;
EXPLAIN ANALYZE SELECT k, COUNT(*) FROM disordered GROUP BY k, TUMBLE(ts, 10 SECONDS);
-- expect contains: disordered: p50 0s, p99 3s, max 50s; the lag is 1 SECOND; 3 SECONDS would keep 99% and 20 SECONDS would keep 99.9%
-- expect contains: 2 late rows of disordered left out of TUMBLE(ts, 10 SECONDS); a lag of 50 SECONDS

-- Hot keys, state and the slowest operator.
SET parallelism = 2;
EXPLAIN ANALYZE SELECT k, COUNT(*) FROM disordered GROUP BY k;
-- expect contains: The hot key 'hot' has 75% of the rows of the pre-aggregate in stage 1. Each worker combines its rows first
-- expect contains: rows for each partition:
-- expect contains: The aggregate in stage 2 has the largest state, at most 251 rows
-- expect contains: It keeps each key until the input ends. Fewer keys, or a window with a watermark, would make it smaller.
-- expect contains: The slowest operator is the
-- expect contains: To speed it up
EXPLAIN ANALYZE SELECT COUNT(*) FROM disordered JOIN quiet USING (k);
-- expect contains: One partition does all its work
-- expect contains: no row has found a partner

-- A join's match rate, and what a wider bound would add.
CREATE STREAM orders (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW paid AS SELECT id FROM orders JOIN payments WITHIN (0 SECONDS, 10 SECONDS) USING (id);
INSERT INTO orders VALUES (1, '2026-01-01 00:00:00'), (2, '2026-01-01 00:00:00'), (3, '2026-01-01 00:00:00'), (NULL, '2026-01-01 00:00:00');
INSERT INTO payments VALUES (1, '2026-01-01 00:00:05'), (2, '2026-01-01 00:00:15'), (3, '2026-01-01 00:00:35');
EXPLAIN JOB paid;
-- expect contains: match rate: 1 of 4 left rows matched (25%)
-- expect contains: 1 row had a NULL key
EXPLAIN ANALYZE SELECT id FROM orders JOIN payments WITHIN (0 SECONDS, 10 SECONDS) USING (id);
-- expect contains: A wider bound, WITHIN (0 SECONDS, 40 SECONDS), would match about 2 more.

-- The same figures as tables.
SELECT operator, rows_in, rows_out, match_rate FROM sys.operators WHERE job = 'paid';
-- expect:
-- scan | 4 | 4 | NULL
-- scan | 3 | 3 | NULL
-- join | 7 | 1 | 0.25
-- project | 1 | 1 | NULL
SELECT stream, split, position, backlog, unit, watermark FROM sys.splits WHERE job = 'paid';
-- expect:
-- orders | partition 0 | 4 | 0 | row | 2026-01-01 00:00:00
-- payments | partition 0 | 3 | 0 | row | 2026-01-01 00:00:35

-- After a join, a stream holds the watermark by its own plus its bound: here the one that is ahead.
ADVANCE WATERMARK FOR orders TO '2026-01-01 00:00:30';
EXPLAIN ANALYZE SELECT COUNT(*) FROM orders o JOIN payments WITHIN (0 SECONDS, 10 SECONDS) USING (id) GROUP BY TUMBLE(o.ts, 1 MINUTE) EMIT FINAL;
-- expect contains: held by partition 0 of payments, whose latest row is at 2026-01-01 00:00:35; with a lag of 0 SECONDS it takes a row of 2026-01-01 00:01:10 or later
