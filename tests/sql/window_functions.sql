CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW copies AS SELECT v, window_end FROM HOP(s, ts, 10 SECONDS, 20 SECONDS);
CREATE MATERIALIZED VIEW visits AS SELECT v, window_start, window_end FROM SESSION(s PARTITION BY k, ts, 5 SECONDS);
INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:01'), ('b', 2, '2026-01-01 00:00:05'), ('a', 4, '2026-01-01 00:00:06'), ('a', 8, '2026-01-01 00:00:11');

-- Rows go on at once, except those of a session that is open.
SELECT * FROM copies WHERE v > 2;
-- expect:
-- 4 | 2026-01-01 00:00:10
-- 4 | 2026-01-01 00:00:20
-- 8 | 2026-01-01 00:00:20
-- 8 | 2026-01-01 00:00:30
SELECT * FROM visits;
-- expect:
-- 2 | 2026-01-01 00:00:05 | 2026-01-01 00:00:10

INSERT INTO s VALUES ('b', 16, '2026-01-01 00:00:09'), ('b', 32, '2026-01-01 00:00:17');
SELECT * FROM visits;
-- expect:
-- 1 | 2026-01-01 00:00:01 | 2026-01-01 00:00:16
-- 4 | 2026-01-01 00:00:01 | 2026-01-01 00:00:16
-- 8 | 2026-01-01 00:00:01 | 2026-01-01 00:00:16
-- 2 | 2026-01-01 00:00:05 | 2026-01-01 00:00:10

-- A behind row is missing from the windows that had closed.
SELECT * FROM copies WHERE v = 16;
-- expect:
-- 16 | 2026-01-01 00:00:20

SELECT * FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE v >= 16;
-- expect:
-- b | 32 | 2026-01-01 00:00:17 | 2026-01-01 00:00:10 | 2026-01-01 00:00:20 | 2026-01-01 00:00:19.999999
-- expect warning: 1 late row

SELECT w.window_end FROM CUMULATE(s, ts, 10 SECONDS, 30 SECONDS) w WHERE v = 8;
-- expect:
-- 2026-01-01 00:00:20
-- 2026-01-01 00:00:30

SELECT v, window_start FROM TABLE(HOP(DATA => TABLE s, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '10' SECONDS, SLIDE => INTERVAL '10' SECONDS, `OFFSET` => INTERVAL '2' SECONDS))
WHERE k = 'b' WATERMARK LAG 1 MINUTE;
-- expect:
-- 2 | 2026-01-01 00:00:02
-- 16 | 2026-01-01 00:00:02
-- 32 | 2026-01-01 00:00:12

-- Grouping by the window is the window in GROUP BY.
SELECT k, s.window_end AS ends, SUM(v) FROM TABLE(HOP(TABLE s, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '20' SECOND))
WHERE k = 'a' GROUP BY k, s.window_start, ends;
-- expect:
-- a | 2026-01-01 00:00:10 | 5
-- a | 2026-01-01 00:00:20 | 13
-- a | 2026-01-01 00:00:30 | 8
EXPLAIN SELECT k, s.window_end AS ends, SUM(v) FROM TABLE(HOP(TABLE s, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '20' SECOND))
WHERE k = 'a' GROUP BY k, s.window_start, ends;
-- expect contains: Aggregate SUM(v) by k, HOP(ts, 10 SECONDS, 20 SECONDS)
EXPLAIN SELECT window_start, window_end, COUNT(*) FROM CUMULATE(s, ts, 1 MINUTE, 1 HOUR) GROUP BY 1, 2;
-- expect contains: Aggregate COUNT(*) by CUMULATE(ts, 1 MINUTE, 1 HOUR)
EXPLAIN SELECT COUNT(*) FROM TABLE(SESSION(TABLE s PARTITION BY k, v, DESCRIPTOR(ts), INTERVAL '5' SECOND)) GROUP BY v, k, window_start, window_end;
-- expect contains: Aggregate COUNT(*) by v, k, SESSION(ts, 5 SECONDS)

SELECT window_start, SUM(v) FROM TUMBLE(s, ts, 10 SECONDS) GROUP BY window_start, window_end ALLOWED LATENESS 5 SECONDS;
-- expect:
-- 2026-01-01 00:00:00 | 23
-- 2026-01-01 00:00:10 | 40

-- These need the rows of each window.
SELECT window_end, SUM(v) FROM HOP(s, ts, 10 SECONDS, 20 SECONDS) WHERE ts < window_start + 10 SECONDS GROUP BY window_start, window_end;
-- expect:
-- 2026-01-01 00:00:20 | 23
-- 2026-01-01 00:00:30 | 40
SELECT window_start, COUNT(*), MAX(window_end) FROM CUMULATE(s, ts, 10 SECONDS, 20 SECONDS) GROUP BY window_start;
-- expect:
-- 2026-01-01 00:00:00 | 9 | 2026-01-01 00:00:20

-- Sessions are found before WHERE, and only by the keys of PARTITION BY.
SELECT k, window_end, SUM(v) FROM SESSION(s, ts, 5 SECONDS) GROUP BY k, window_start, window_end;
-- expect:
-- a | 2026-01-01 00:00:16 | 13
-- b | 2026-01-01 00:00:16 | 2
-- b | 2026-01-01 00:00:22 | 32
SELECT window_end, SUM(v) FROM SESSION(s PARTITION BY (k), ts, 5 SECONDS) WHERE v IN (1, 8) GROUP BY k, window_start, window_end;
-- expect:
-- 2026-01-01 00:00:16 | 9
EXPLAIN SELECT v FROM SESSION(s PARTITION BY k, ts, 5 SECONDS);
-- expect contains: keeps the rows of each session until the watermark of ts is past its end

-- A window over a window, whose columns give way.
CREATE VIEW fine AS SELECT window_start, window_end, window_time, SUM(v) AS total FROM TUMBLE(s, ts, 5 SECONDS) GROUP BY window_start, window_end, window_time;
SELECT window_start, MAX(total) FROM TABLE(TUMBLE(TABLE fine, DESCRIPTOR(window_time), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;
-- expect:
-- 2026-01-01 00:00:00 | 6
-- 2026-01-01 00:00:10 | 32
SELECT * FROM TUMBLE((SELECT * FROM fine WHERE total = 32), window_time, 1 MINUTE);
-- expect:
-- 32 | 2026-01-01 00:00:00 | 2026-01-01 00:01:00 | 2026-01-01 00:00:59.999999

-- TUMBLE_START and its kin.
SELECT TUMBLE_START(ts, INTERVAL '10' SECOND), TUMBLE_END(s.ts, INTERVAL '10' SECOND), TUMBLE_ROWTIME(ts, 10 SECONDS), COUNT(*)
FROM s GROUP BY TUMBLE(ts, INTERVAL '10' SECOND) HAVING TUMBLE_START(ts, 10 SECONDS) > '2026-01-01';
-- expect:
-- 2026-01-01 00:00:10 | 2026-01-01 00:00:20 | 2026-01-01 00:00:19.999999 | 2
SELECT SESSION_START(ts, 5 SECONDS), SESSION_END(ts, 5 SECONDS) FROM s WHERE k = 'a' GROUP BY k, SESSION(ts, 5 SECONDS);
-- expect:
-- 2026-01-01 00:00:01 | 2026-01-01 00:00:16
SELECT HOP_END(ts, 1 MINUTE, 2 MINUTES) FROM s GROUP BY HOP(ts, 1 MINUTE, 2 MINUTES);
-- expect:
-- 2026-01-01 00:01:00
-- 2026-01-01 00:02:00

-- By the clock.
CREATE STREAM knocks (door VARCHAR);
CREATE VIEW timed AS SELECT *, PROCTIME() AS p_time FROM knocks;
CREATE MATERIALIZED VIEW counted AS
SELECT door, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE timed, DESCRIPTOR(p_time), INTERVAL '10' SECOND)) GROUP BY door, window_start, window_end;
CREATE MATERIALIZED VIEW latest AS SELECT MAX(window_end) AS ends FROM TUMBLE(knocks, PROCTIME(), 10 SECONDS) GROUP BY window_start;
CREATE MATERIALIZED VIEW bursts AS SELECT door, window_end FROM SESSION(knocks, PROCTIME(), 3 SECONDS);
INSERT INTO knocks VALUES ('front'), ('front');
SELECT door FROM counted UNION ALL SELECT 'latest' FROM latest UNION ALL SELECT door FROM bursts;
-- expect nothing
ADVANCE CLOCK BY 10 SECONDS;
SELECT * FROM counted, latest;
-- expect:
-- front | 2 | 2026-01-01 00:00:10
SELECT * FROM bursts;
-- expect:
-- front | 2026-01-01 00:00:03
-- front | 2026-01-01 00:00:03

SELECT * FROM TUMBLE(s, 1 MINUTE);
-- expect error: must be its time
SELECT * FROM TUMBLE(s, ts);
-- expect error: TUMBLE lacks its size
SELECT * FROM TUMBLE(s, DESCRIPTOR(tss), 1 MINUTE);
-- expect error: unknown column tss
SELECT * FROM TUMBLE(s PARTITION BY k, ts, 1 MINUTE);
-- expect error: only SESSION takes PARTITION BY
SELECT * FROM TABLE(TUMBEL(TABLE s, DESCRIPTOR(ts), 1 MINUTE));
-- expect error: can hold only TUMBLE
SELECT * FROM TUMBLE(knocks, door, 1 MINUTE);
-- expect error: must be a TIMESTAMP
SELECT ts FROM TUMBLE(s, ts, 1 MINUTE) GROUP BY window_start, window_end;
-- expect error: neither in GROUP BY
SELECT * FROM TUMBLE(s, ts, 1 MINUTE) ALLOWED LATENESS 1 MINUTE;
-- expect error: cannot apply to the rows of a table function
SELECT TUMBLE_START(ts, 1 MINUTE) FROM s;
-- expect error: add GROUP BY TUMBLE
SELECT TUMBLE_END(ts, 1 HOUR) FROM s GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect error: but GROUP BY has TUMBLE(ts, 1 MINUTE)
SELECT TUMBLE_PROCTIME(ts, 1 MINUTE) FROM s GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect error: needs a window of PROCTIME()
