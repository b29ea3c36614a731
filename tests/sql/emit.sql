-- Continuous queries in the foreground. A test stops each once it has read all there is.
CREATE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:01'), ('a', 2, '2026-01-01 00:00:02'), ('b', 4, '2026-01-01 00:00:15');

-- With no EMIT the end of input closes every window.
SELECT k, SUM(n) FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS);
-- expect:
-- a | 3
-- b | 4

SELECT k, SUM(n) FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS) EMIT FINAL;
-- expect:
-- a | 3

SELECT k, SUM(n) FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS) EMIT CHANGES;
-- expect:
-- + | a | 3
-- + | b | 4

SELECT k FROM s WHERE n > 1 EMIT CHANGES;
-- expect:
-- + | a
-- + | b

SELECT n FROM s EMIT FINAL LIMIT 2;
-- expect:
-- 1
-- 2

-- The last row is not yet behind the watermark, so an equal time may still come.
SELECT n FROM s ORDER BY ts EMIT FINAL;
-- expect:
-- 1
-- 2

SELECT DISTINCT k FROM s EMIT FINAL;
-- expect:
-- a
-- b
-- expect warning: without bound

SELECT COUNT(*) FROM s WHERE n > 100 EMIT CHANGES;
-- expect:
-- + | 0

SELECT k, SUM(n) AS total FROM s GROUP BY k ORDER BY total DESC LIMIT 1 EMIT CHANGES;
-- expect:
-- + | b | 4

-- Grouping by the bound of an earlier window is final when that window is.
SELECT window_end, MAX(total) FROM (SELECT window_end, k, SUM(n) AS total FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS))
GROUP BY window_end EMIT FINAL;
-- expect:
-- 2026-01-01 00:00:10 | 3

-- What could never be final says so.
SELECT k, COUNT(*) FROM s GROUP BY k EMIT FINAL;
-- expect nothing
-- expect warning: use EMIT CHANGES, or add a window
SELECT k FROM s ORDER BY n EMIT FINAL;
-- expect nothing
-- expect warning: final only when their input ends

-- Sources that end also end the query, and need no watermark.
SELECT column1, COUNT(*) FROM (VALUES ('x'), ('x')) GROUP BY column1 EMIT FINAL;
-- expect:
-- x | 2
SELECT COUNT(*) FROM (VALUES (TIMESTAMP '2026-01-01 00:00:01')) GROUP BY TUMBLE(column1, 1 MINUTE) EMIT FINAL;
-- expect:
-- 1

CREATE STREAM bare (k VARCHAR, ts TIMESTAMP);
INSERT INTO bare VALUES ('a', '2026-01-01 00:00:01'), ('a', '2026-01-01 00:01:06');
SELECT COUNT(*) FROM bare GROUP BY TUMBLE(ts, 1 MINUTE) EMIT FINAL;
-- expect error: add WATERMARK FOR ts LAG 5 SECONDS
SELECT 1 FROM s JOIN bare WITHIN 1 MINUTE ON s.k = bare.k EMIT CHANGES;
-- expect error: WITHIN needs a watermark
SELECT COUNT(*) FROM bare GROUP BY TUMBLE(ts, 1 MINUTE) WATERMARK LAG 5 SECONDS EMIT FINAL;
-- expect:
-- 1

-- EVERY holds changes back for that long after the last ones.
CREATE STREAM clicks (k VARCHAR);
CREATE MATERIALIZED VIEW paced AS SELECT k, COUNT(*) AS n FROM clicks GROUP BY k EMIT CHANGES EVERY 10 SECONDS;
INSERT INTO clicks VALUES ('a');
ADVANCE CLOCK BY 10 SECONDS;
INSERT INTO clicks VALUES ('b');
INSERT INTO clicks VALUES ('b');
SELECT * FROM paced WHERE n = 2;
-- expect nothing
ADVANCE CLOCK BY 10 SECONDS;
SELECT * FROM paced;
-- expect:
-- a | 1
-- b | 2

-- Rows that are only appended keep their order meanwhile, so the last for a key wins in a table.
CREATE STREAM steps (k INT, step VARCHAR);
CREATE TABLE latest (k INT PRIMARY KEY, step VARCHAR);
CREATE JOB copying AS INSERT INTO latest SELECT k, step FROM steps EMIT CHANGES EVERY 10 SECONDS;
INSERT INTO steps VALUES (1, 'paid'), (1, 'shipped'), (1, 'closed');
ADVANCE CLOCK BY 10 SECONDS;
SELECT step FROM latest;
-- expect:
-- closed

SELECT k FROM s EMIT CHANGES EVERY 0 SECONDS;
-- expect error: EVERY needs a length of time above zero
INSERT INTO clicks SELECT k FROM s EMIT FINAL;
-- expect error: CREATE JOB
COPY (SELECT k FROM s EMIT FINAL) TO 'never.csv';
-- expect error: COPY cannot have EMIT
