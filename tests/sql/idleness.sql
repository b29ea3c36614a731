CREATE STREAM s (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (partitions = 2, idle_timeout = '10 seconds');
CREATE MATERIALIZED VIEW sums AS SELECT window_end, SUM(n) AS total FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
INSERT INTO s (n, ts, _partition) VALUES (1, '2026-01-01 00:00:01', 0), (2, '2026-01-01 00:00:02', 1);
ADVANCE CLOCK BY 9 SECONDS;
INSERT INTO s VALUES (4, '2026-01-01 00:00:15');
SELECT * FROM sums;
-- expect nothing

-- Partition 1 has now been empty for 10 seconds.
ADVANCE CLOCK BY 1 SECOND;
SELECT * FROM sums;
-- expect:
-- 2026-01-01 00:00:10 | 3
SELECT split, state FROM sys.splits;
-- expect:
-- partition 0 | waiting
-- partition 1 | idle

-- When it wakes, its rows are judged by the stream's watermark, and it holds that again.
INSERT INTO s (n, ts, _partition) VALUES (8, '2026-01-01 00:00:03', 1), (16, '2026-01-01 00:00:11', 1), (32, '2026-01-01 00:00:25', 0);
SELECT late_rows, watermark FROM sys.jobs;
-- expect:
-- 1 | 2026-01-01 00:00:15
WAIT FOR JOB sums;
-- expect warning: came from a split that had been idle or was new

-- With all idle, the watermark is the greatest of theirs, and stays there.
ADVANCE CLOCK BY 1 HOUR;
SELECT * FROM sums;
-- expect:
-- 2026-01-01 00:00:10 | 3
-- 2026-01-01 00:00:20 | 20

-- A split with unread rows is never idle.
PAUSE JOB sums;
INSERT INTO s (n, ts, _partition) VALUES (64, '2026-01-01 00:00:45', 0), (128, '2026-01-01 00:00:26', 1);
ADVANCE CLOCK BY 1 HOUR;
RESUME JOB sums;
SELECT late_rows, watermark FROM sys.jobs;
-- expect:
-- 1 | 2026-01-01 00:00:26

CREATE STREAM patient (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (partitions = 2, idle_timeout = 'off');
CREATE MATERIALIZED VIEW never AS SELECT SUM(n) AS total FROM patient GROUP BY TUMBLE(ts, 10 SECONDS);
INSERT INTO patient VALUES (1, '2026-01-01 00:00:01'), (2, '2026-01-01 00:00:15');
ADVANCE CLOCK BY 1 DAY;
SELECT * FROM never;
-- expect nothing

-- advance_when_idle: the watermark moves from the moment at which all splits are idle.
CREATE STREAM drifting (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (advance_when_idle = true);
CREATE MATERIALIZED VIEW closed AS SELECT SUM(n) AS total FROM drifting GROUP BY TUMBLE(ts, 10 SECONDS);
INSERT INTO drifting VALUES (1, '2026-01-01 00:00:04');
ADVANCE CLOCK BY 35 SECONDS;
SELECT watermark FROM sys.jobs WHERE name = 'closed';
-- expect:
-- 2026-01-01 00:00:09
ADVANCE CLOCK BY 1 SECOND;
SELECT * FROM closed;
-- expect:
-- 1

-- An idle stream follows the query's other streams.
CREATE STREAM orders (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM payments (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW unpaid AS SELECT o.id FROM orders o LEFT JOIN payments p WITHIN 10 SECONDS USING (id) WHERE p.id IS NULL;
INSERT INTO orders VALUES (1, '2026-01-01 00:00:00');
ADVANCE CLOCK BY 29 SECONDS;
INSERT INTO orders VALUES (2, '2026-01-01 00:00:11');
SELECT * FROM unpaid;
-- expect nothing
ADVANCE CLOCK BY 1 SECOND;
SELECT * FROM unpaid;
-- expect:
-- 1

CREATE STREAM wrong (n INT) WITH (idle_timeout = 'soon');
-- expect error: soon
CREATE STREAM wrong (n INT) WITH (idle_timeout = 'off', advance_when_idle = true);
-- expect error: no effect
