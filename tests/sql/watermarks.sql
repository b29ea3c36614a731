-- A row is judged by its own split alone: 4 is on time though partition 0 is far ahead.
CREATE STREAM s (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS) WITH (partitions = 2);
INSERT INTO s (v, ts, _partition) VALUES
  (1, '2026-01-01 00:00:30', 0), (2, '2026-01-01 00:00:08', 0), (4, '2026-01-01 00:00:03', 1),
  (8, '2026-01-01 00:00:25', 0), (16, '2026-01-01 00:00:24', 0);

-- 8 is exactly at its watermark, and so not behind.
SELECT v, _partition, _watermark FROM BEHIND(s);
-- expect:
-- 2 | 0 | 2026-01-01 00:00:25
-- 16 | 0 | 2026-01-01 00:00:25

-- 16 is behind but its window is open. The warning has the lag that would have kept 2.
SELECT second(window_start), SUM(v) FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 0 | 4
-- 20 | 24
-- 30 | 1
-- expect warning: 1 late row
-- expect warning: 22 seconds

-- A row that is filtered out still moves the watermark.
SELECT SUM(v) FROM s WHERE v > 1 GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 4
-- 24

-- Without a window, behind rows are like any others.
SELECT SUM(v) FROM s WHERE v > 1;
-- expect:
-- 30

-- ORDER BY event time leaves out every behind row. Other orders keep them.
SELECT v FROM s ORDER BY ts;
-- expect:
-- 4
-- 8
-- 1
-- expect warning: 2 late rows

SELECT v FROM s ORDER BY ts DESC;
-- expect:
-- 1
-- 8
-- 16
-- 2
-- 4

-- A query's lag overrides the stream's, through views and WITH too.
SELECT v FROM s WATERMARK FOR ts LAG 22 SECONDS ORDER BY ts;
-- expect:
-- 4
-- 2
-- 16
-- 8
-- 1

CREATE VIEW renamed AS SELECT v, ts AS seen FROM s;
WITH small AS (SELECT * FROM renamed WHERE v < 8)
SELECT second(window_start), SUM(v) FROM small GROUP BY TUMBLE(seen, 10 SECONDS) WATERMARK LAG 1 MINUTE;
-- expect:
-- 0 | 6
-- 30 | 1

SELECT v FROM BEHIND(s) WATERMARK FOR ts LAG 0 SECONDS;
-- expect:
-- 2
-- 8
-- 16

-- A union judges each row by the split that it came from.
CREATE STREAM early (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO early VALUES (32, '2026-01-01 00:00:03');
SELECT v FROM (SELECT * FROM s UNION ALL SELECT * FROM early) ORDER BY ts;
-- expect:
-- 4
-- 32
-- 8
-- 1

-- An undeclared file has no watermark until the query gives it one.
SELECT second(window_start), SUM(id) FROM 'data/events.jsonl' GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 0 | 4
-- 10 | 2
-- 20 | 4

SELECT second(window_start), SUM(id) FROM 'data/events.jsonl' GROUP BY TUMBLE(ts, 10 SECONDS) WATERMARK LAG 4 SECONDS;
-- expect:
-- 0 | 1
-- 10 | 2
-- 20 | 4
-- expect warning: late

SELECT id, _line, _watermark FROM BEHIND('data/events.jsonl') WATERMARK FOR ts LAG 4 SECONDS;
-- expect:
-- 3 | 3 | 2026-01-01 00:00:10

-- Each file of a folder is a split.
SELECT id FROM 'data/events_split' WATERMARK FOR ts LAG 0 SECONDS ORDER BY ts;
-- expect:
-- 3
-- 4
-- 1

-- An epoch number serves as the time, and so does a computed column.
SELECT window_start, SUM(id) FROM 'data/events.jsonl' GROUP BY TUMBLE(epoch_ms, 10 SECONDS) WATERMARK LAG 4 SECONDS;
-- expect:
-- 2026-01-01 00:00:00 | 1
-- 2026-01-01 00:00:10 | 2
-- 2026-01-01 00:00:20 | 4

CREATE STREAM shifted (id INT, ts TIMESTAMP, t AS ts + INTERVAL 10 SECOND, WATERMARK FOR t AS t - INTERVAL '4' SECOND)
  WITH (connector = 'file', path = 'data/events.jsonl');
SELECT second(window_start), SUM(id) FROM shifted GROUP BY TUMBLE(t, 10 SECONDS);
-- expect:
-- 10 | 1
-- 20 | 2
-- 30 | 4

-- Any other time has no watermark, so nothing is late by it.
SELECT second(window_start), SUM(id) FROM shifted GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect:
-- 0 | 4
-- 10 | 2
-- 20 | 4

-- A row far in the future is kept and reported, and makes no later row late.
CREATE STREAM f (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO f VALUES (1, '2026-01-01 00:00:01'), (2, '9000-01-01 00:00:00'), (4, '2026-01-01 00:00:02');
SELECT window_start, SUM(v) FROM f GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect:
-- 2026-01-01 00:00:00 | 5
-- 9000-01-01 00:00:00 | 2
-- expect warning: max_future

CREATE STREAM trusting (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (max_future = '8000 years');
INSERT INTO trusting SELECT * FROM f;
SELECT v, _watermark FROM BEHIND(trusting);
-- expect:
-- 4 | 9000-01-01 00:00:00

-- A query's clause finds its column on both sides of a join, and through a new name.
CREATE STREAM twice (id INT, t1 TIMESTAMP, t2 TIMESTAMP);
INSERT INTO twice VALUES (1, '2026-01-01 00:10:00', NULL), (2, '2026-01-01 00:00:00', NULL);

SELECT x.id FROM twice x JOIN twice y WITHIN 1 MINUTE ON x.id = y.id WATERMARK FOR t1 LAG 0 SECONDS;
-- expect:
-- 1
-- expect warning: 1 late row

SELECT SUM(id) FROM (SELECT id, t1 AS t FROM twice) GROUP BY TUMBLE(t, 5 SECONDS) WATERMARK LAG 0 SECONDS;
-- expect:
-- 1

-- Behind rows keep their event time, so they can be joined.
SELECT x.id FROM BEHIND(twice) x JOIN BEHIND(twice) y WITHIN 1 SECOND ON x.id = y.id WATERMARK FOR t1 LAG 0 SECONDS;
-- expect:
-- 2
