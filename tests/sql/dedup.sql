CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
INSERT INTO s VALUES
  ('a', 2, '2026-01-01 00:00:05'), ('a', 1, '2026-01-01 00:00:01'), ('a', 4, '2026-01-01 00:00:11'),
  ('b', 8, '2026-01-01 00:00:02'), ('a', 16, '2026-01-01 00:00:12'), ('a', 32, '2026-01-01 00:00:30');

-- The first row is the first by event time.
SELECT * FROM DEDUP(s, key => k);
-- expect:
-- a | 1 | 2026-01-01 00:00:01
-- b | 8 | 2026-01-01 00:00:02
-- expect warning: dropped 4 duplicate rows in DEDUP by k

-- The span counts from the kept row, and includes its end.
SELECT v FROM DEDUP(s, key => k, within => 10 SECONDS);
-- expect:
-- 1
-- 8
-- 16
-- 32

SELECT d.v FROM DEDUP(s, key => (k, v > 2)) d;
-- expect:
-- 1
-- 4
-- 8

-- WHERE filters the result, and a subquery the input.
SELECT v FROM DEDUP(s, key => k) WHERE v > 1;
-- expect:
-- 8
SELECT v FROM DEDUP((SELECT * FROM s WHERE v > 1), key => k);
-- expect:
-- 2
-- 8

-- With no watermark it is the first to arrive. NULL is a key like any other.
CREATE STREAM untimed (k VARCHAR, v INT);
CREATE MATERIALIZED VIEW by_clock AS SELECT v FROM DEDUP(untimed, key => k, within => 10 SECONDS);
INSERT INTO untimed VALUES ('a', 2), (NULL, 3), ('a', 1), (NULL, 4);
SELECT v FROM DEDUP(untimed, key => k);
-- expect:
-- 2
-- 3
ADVANCE CLOCK BY 10 SECONDS;
INSERT INTO untimed VALUES ('a', 5);
ADVANCE CLOCK BY 1 SECOND;
INSERT INTO untimed VALUES ('a', 6);
SELECT * FROM by_clock;
-- expect:
-- 2
-- 3
-- 6

-- A row leaves once the watermark is past it. A behind row takes its turn at its arrival watermark.
CREATE STREAM p (k VARCHAR, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);
CREATE MATERIALIZED VIEW once AS SELECT * FROM DEDUP(p, key => k, within => 20 SECONDS);
CREATE MATERIALIZED VIEW totals AS
SELECT window_start, SUM(v) AS total FROM DEDUP(p, key => k, within => 20 SECONDS) GROUP BY TUMBLE(ts, 1 MINUTE);
INSERT INTO p VALUES ('a', 1, '2026-01-01 00:00:10');
SELECT v FROM once;
-- expect nothing
INSERT INTO p VALUES ('b', 2, '2026-01-01 00:00:20'), ('a', 4, '2026-01-01 00:00:09');
SELECT v FROM once;
-- expect:
-- 1
INSERT INTO p VALUES ('c', 8, '2026-01-01 00:00:40'), ('a', 16, '2026-01-01 00:00:11');
ADVANCE WATERMARK FOR p TO '2026-01-01 00:01:00';
SELECT v FROM once;
-- expect:
-- 1
-- 2
-- 8
-- 16
SELECT total FROM totals;
-- expect:
-- 27
EXPLAIN JOB once;
-- expect contains: dropped 1 duplicate row in DEDUP by k
SELECT SUM(state_rows) FROM sys.operators WHERE job = 'once' AND operator = 'sort';
-- expect:
-- 0

CREATE MATERIALIZED VIEW forever AS SELECT v FROM DEDUP(p, key => k);
-- expect warning: the state of DEDUP by k can grow without bound
EXPLAIN SELECT v FROM DEDUP(p, key => k, within => 1 HOUR) EMIT FINAL;
-- expect contains: keeps each key until the watermark of ts is 1 hour past its kept row

SELECT * FROM DEDUP(s);
-- expect error: DEDUP lacks its key
SELECT * FROM DEDUP(s, k);
-- expect error: needs a name
SELECT * FROM DEDUP(s, key => kk);
-- expect error: kk
SELECT * FROM DEDUP(s, key => k, withn => 1 SECOND);
-- expect error: did you mean within
SELECT * FROM DEDUP(s, key => k, within => 5);
-- expect error: must be a constant duration
SELECT * FROM DEDUP(s, key => k, within => 1 MONTH);
-- expect error: not in months
SELECT * FROM DEDUP(SELECT * FROM s, key => k);
-- expect error: a query in parentheses
SELECT * FROM DEDUP((SELECT k, COUNT(*) FROM s GROUP BY k), key => k) EMIT CHANGES;
-- expect error: DEDUP needs rows that are final
