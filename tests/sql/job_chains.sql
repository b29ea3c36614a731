-- A job's output carries the job's watermark, so a later job makes no row late that the first did not.
CREATE STREAM orders (id INT, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM paid (amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE JOB joining AS INSERT INTO paid SELECT amount, o.ts FROM orders o JOIN payments p WITHIN (0 SECONDS, 1 MINUTE) USING (id);
CREATE MATERIALIZED VIEW tens AS SELECT window_start, window_end, SUM(amount) AS total FROM paid GROUP BY TUMBLE(ts, 10 SECONDS);
CREATE MATERIALIZED VIEW minutes AS SELECT window_start, SUM(total) AS total FROM tens GROUP BY TUMBLE(window_start, 1 MINUTE);

INSERT INTO orders VALUES (1, 1, '2026-01-01 00:00:01'), (2, 2, '2026-01-01 00:00:55');
INSERT INTO payments VALUES (2, '2026-01-01 00:00:56');
INSERT INTO payments VALUES (1, '2026-01-01 00:00:57');
SELECT * FROM tens;
-- expect nothing
EXPLAIN JOB tens;
-- expect contains: held by the output of job joining
EXPLAIN JOB joining;
-- expect contains: held by partition 0 of payments

-- The watermark moves on with no further row from the join.
ADVANCE WATERMARK FOR orders TO '2026-01-01 00:05:00';
ADVANCE WATERMARK FOR payments TO '2026-01-01 00:01:10';
SELECT total FROM tens;
-- expect:
-- 1
SELECT * FROM minutes;
-- expect nothing
ADVANCE WATERMARK FOR payments TO '2026-01-01 00:02:00';
SELECT * FROM minutes;
-- expect:
-- 2026-01-01 00:00:00 | 3
SELECT SUM(late_rows) FROM sys.jobs;
-- expect:
-- 0
DESCRIBE tens;
-- expect contains: window_end | TIMESTAMP | event time

-- A row that was behind in the first job is behind in the next, even if the row that put it there was filtered out.
CREATE STREAM s (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW odd AS SELECT * FROM s WHERE n % 2 = 1;
INSERT INTO s VALUES (1, '2026-01-01 00:00:01'), (2, '2026-01-01 00:00:20'), (3, '2026-01-01 00:00:02');
SELECT SUM(n) FROM odd GROUP BY TUMBLE(ts, 10 SECONDS) EMIT FINAL;
-- expect:
-- 1
-- expect warning: 1 late row
SELECT SUM(n) FROM odd GROUP BY TUMBLE(ts, 10 SECONDS) WATERMARK LAG 18 SECONDS;
-- expect:
-- 4

-- A paused job is not idle: it holds the watermark for as long as it takes.
CREATE STREAM merged (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM slow (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE JOB from_s AS INSERT INTO merged SELECT * FROM s WHERE n = 1;
CREATE JOB from_slow AS INSERT INTO merged SELECT * FROM slow;
CREATE MATERIALIZED VIEW sums AS SELECT SUM(n) AS total FROM merged GROUP BY TUMBLE(ts, 10 SECONDS);
PAUSE JOB from_slow;
INSERT INTO slow VALUES (10, '2026-01-01 00:00:05');
ADVANCE CLOCK BY 1 HOUR;
SELECT * FROM sums;
-- expect nothing
RESUME JOB from_slow;

-- One whose own sources are idle is idle too.
ADVANCE CLOCK BY 1 MINUTE;
SELECT * FROM sums;
-- expect:
-- 11
