-- Order calls, windows, ranks, unions and UNNEST on top of each other.
CREATE STREAM s (k INT, seq INT, r ROW<k INT>, items ARRAY<INT>, ts TIMESTAMP, WATERMARK FOR ts LAG 3 SECONDS) WITH (idle_timeout = 'off');
CREATE STREAM plain (k INT, ts TIMESTAMP);
INSERT INTO s VALUES
  (1, 2, {'k': 7}, [1, 2], '2026-01-01 00:00:01'), (1, 1, {'k': 8}, [3], '2026-01-01 00:00:02'), (2, 1, {'k': 7}, [], '2026-01-01 00:00:02'),
  (1, 3, {'k': 7}, [], '2026-01-01 00:00:21'), (2, 2, {'k': 7}, [], '2026-01-01 00:00:40');
INSERT INTO plain SELECT k, ts FROM s;

-- Keep-first passes its event time and its order on, in a query as in a job.
CREATE VIEW firsts AS SELECT * FROM s QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) <= 5;
SELECT k, seq FROM DEDUP(firsts, key => k, within => 5 SECONDS);
-- expect:
-- 1 | 2
-- 1 | 3
-- 2 | 1
-- 2 | 2
SELECT STRING_AGG(k, '') FROM firsts;
-- expect:
-- 11212
SELECT COUNT(*) FROM DEDUP((SELECT k, ts, RANK() OVER (PARTITION BY k ORDER BY ts) AS place FROM s), key => k, within => 5 SECONDS);
-- expect:
-- 4

-- With no watermark, within counts the clock.
SELECT COUNT(*) FROM DEDUP(plain, key => k, within => 5 SECONDS);
-- expect:
-- 2
-- expect warning: to count event time, add WATERMARK FOR ts

-- Rows of a window keep the order of RESEQUENCE.
SELECT k, STRING_AGG(seq, ''), MAX(window_end) FROM TUMBLE(RESEQUENCE(s, key => k, seq => seq), ts, 1 MINUTE) GROUP BY k, window_start, window_end;
-- expect:
-- 1 | 123 | 2026-01-01 00:01:00
-- 2 | 12 | 2026-01-01 00:01:00

-- Nested calls have the name of their stream.
SELECT s.k, COUNT(*) FROM TUMBLE(DEDUP(s, key => k), ts, 10 SECONDS) GROUP BY s.k, s.window_start, s.window_end;
-- expect:
-- 1 | 1
-- 2 | 1
SELECT COUNT(s.k) FROM DEDUP(TUMBLE(s, ts, 10 SECONDS), key => (k, window_start));
-- expect:
-- 4

-- Sessions by a field, which is not the column of its name.
SELECT k, COUNT(*), window_end FROM SESSION(s PARTITION BY r.k, ts, 5 SECONDS) WHERE ts < '2026-01-01 00:00:10' GROUP BY k, window_end;
-- expect:
-- 1 | 2 | 2026-01-01 00:00:07
-- 2 | 1 | 2026-01-01 00:00:07
SELECT k, COUNT(*) FROM SESSION(s PARTITION BY r.k, ts, 1 MINUTE) GROUP BY k, window_start, window_end;
-- expect:
-- 1 | 2
-- 1 | 1
-- 2 | 2

SELECT UNNEST(items), ROW_NUMBER() OVER (ORDER BY ts) FROM s;
-- expect error: UNNEST cannot stand in a SELECT that has an aggregate or OVER
SELECT UNNEST(items), COUNT(*) FROM s;
-- expect error: put UNNEST in FROM

-- These windows would never close.
CREATE MATERIALIZED VIEW stalled AS SELECT COUNT(*) FROM (SELECT ts FROM s UNION ALL SELECT ts FROM plain) GROUP BY TUMBLE(ts, 10 SECONDS);
-- expect error: UNION ALL only if every branch has one
SELECT COUNT(*) OVER (ORDER BY a.ts) FROM s a RIGHT JOIN s b WITHIN 1 SECOND ON a.k = b.seq EMIT FINAL;
-- expect error: some rows may lack it

-- A union keeps the windows of its branches: groups and ranks are final as soon as those close.
CREATE VIEW both_sizes AS
SELECT window_start, window_end, k, COUNT(*) AS n FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS)
UNION ALL SELECT window_start, window_end, 0, COUNT(*) FROM s GROUP BY TUMBLE(ts, 30 SECONDS);
CREATE STREAM finals (n BIGINT, window_end TIMESTAMP);
CREATE JOB add_up AS INSERT INTO finals SELECT SUM(n), window_end FROM both_sizes GROUP BY window_start, window_end;
CREATE JOB pick AS INSERT INTO finals SELECT -n, window_end FROM both_sizes QUALIFY ROW_NUMBER() OVER (PARTITION BY window_end ORDER BY n DESC) = 1;
SELECT * FROM finals;
-- expect:
-- 3 | 2026-01-01 00:00:10
-- 1 | 2026-01-01 00:00:30
-- 4 | 2026-01-01 00:00:30
-- -2 | 2026-01-01 00:00:10
-- -4 | 2026-01-01 00:00:30

-- Groups by the bounds of an earlier window have them as their event time, in a query as in a job.
SELECT window_end FROM DEDUP((SELECT window_end FROM both_sizes GROUP BY window_end), key => 0, within => 20 SECONDS);
-- expect:
-- 2026-01-01 00:00:10
-- 2026-01-01 00:00:50

-- A later job sees the ties of DEDUP in the stream's order, whichever partitions had their keys.
CREATE STREAM tied (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW once AS SELECT * FROM DEDUP(tied, key => id, within => 1 MINUTE);
CREATE MATERIALIZED VIEW listed AS SELECT STRING_AGG(id, '') AS ids FROM once GROUP BY TUMBLE(ts, 1 MINUTE);
INSERT INTO tied SELECT id, '2026-01-01 00:00:00' FROM UNNEST([5, 3, 8, 3, 1, 9, 2, 7, 4, 6]) AS id;
ADVANCE WATERMARK FOR tied TO '2026-01-01 00:01:00';
SELECT * FROM listed;
-- expect:
-- 538192746
