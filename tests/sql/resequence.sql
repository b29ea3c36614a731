CREATE STREAM events (order_id VARCHAR, seq INT, step VARCHAR);
INSERT INTO events VALUES
  ('A', 2, 'paid'), ('B', 1, 'created'), ('A', 1, 'created'), ('A', 2, 'paid'), ('A', 5, 'closed'), ('A', 3, 'shipped');

-- The end of input gives up on what is missing.
SELECT * FROM RESEQUENCE(events, key => order_id, seq => seq);
-- expect:
-- A | 1 | created | 0
-- A | 2 | paid | 0
-- A | 3 | shipped | 0
-- A | 5 | closed | 1
-- B | 1 | created | 0
-- expect warning: dropped 1 duplicate row in RESEQUENCE by order_id

SELECT order_id, STRING_AGG(step, '>'), SUM(gap) FROM RESEQUENCE(events, key => order_id, seq => seq) GROUP BY order_id;
-- expect:
-- A | created>paid>shipped>closed | 1
-- B | created | 0

SELECT order_id, seq, gap FROM RESEQUENCE(events, key => order_id, seq => seq, first => 3);
-- expect:
-- A | 3 | 0
-- A | 5 | 1
SELECT seq, gap FROM RESEQUENCE(events, key => order_id, seq => seq, first => 0) WHERE order_id = 'B';
-- expect:
-- 1 | 1

-- With no watermark the timeout counts the clock. A table ends up with each key's last step.
CREATE TABLE latest (order_id VARCHAR, step VARCHAR, PRIMARY KEY (order_id));
CREATE JOB track AS INSERT INTO latest
SELECT order_id, step FROM RESEQUENCE(events, key => order_id, seq => seq, timeout => 10 SECONDS);
CREATE MATERIALIZED VIEW patient AS SELECT order_id, step FROM RESEQUENCE(events, key => order_id, seq => seq);
-- expect warning: all rows after a missing one
SELECT * FROM latest;
-- expect:
-- A | shipped
-- B | created
ADVANCE CLOCK BY 10 SECONDS;
SELECT * FROM latest;
-- expect:
-- A | closed
-- B | created
EXPLAIN JOB patient;
-- expect contains: holds 1 row
INSERT INTO events VALUES ('A', 4, 'delivered');
SELECT step FROM latest WHERE order_id = 'A';
-- expect:
-- closed
SELECT COUNT(*) FROM patient;
-- expect:
-- 6

-- With a watermark it counts event time, from the earliest row that waits.
CREATE STREAM s (k VARCHAR, seq BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE VIEW ordered AS SELECT * FROM RESEQUENCE(s, key => k, seq => seq, timeout => 30 SECONDS);
CREATE MATERIALIZED VIEW steps AS SELECT seq, gap FROM ordered;
CREATE MATERIALIZED VIEW counts AS SELECT window_end, COUNT(*) AS n FROM ordered GROUP BY TUMBLE(ts, 10 SECONDS);
INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:01'), ('a', 6, '2026-01-01 00:00:02'), ('a', 3, '2026-01-01 00:00:20');
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:31';
SELECT * FROM steps;
-- expect:
-- 1 | 0

-- A row that waits holds later windows open, so that it is not late for them.
SELECT * FROM counts;
-- expect nothing
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:32';
SELECT * FROM steps;
-- expect:
-- 1 | 0
-- 3 | 1
-- 6 | 2
SELECT * FROM counts;
-- expect:
-- 2026-01-01 00:00:10 | 2
-- 2026-01-01 00:00:30 | 1

-- A behind row is not left out.
INSERT INTO s VALUES ('a', 7, '2026-01-01 00:00:00');
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:33';
SELECT MAX(seq) FROM steps;
-- expect:
-- 7

-- The sequence is the order of what follows, whatever the times are.
SELECT STRING_AGG(seq, ' '), LAST_VALUE(seq) FROM ordered;
-- expect:
-- 1 3 6 7 | 7
SELECT STRING_AGG(seq, ' ') FROM ordered GROUP BY k, TUMBLE(2 ROWS);
-- expect:
-- 1 3
-- 6 7
SELECT seq FROM ordered LIMIT 2;
-- expect:
-- 1
-- 3

SELECT seq, gap FROM RESEQUENCE((VALUES (1, 9223372036854775807), (1, -9223372036854775807)) v (k, seq), key => k, seq => seq, first => 0);
-- expect:
-- 9223372036854775807 | 9223372036854775807

INSERT INTO events VALUES ('C', NULL, 'created');
SELECT * FROM RESEQUENCE(events, key => order_id, seq => seq);
-- expect error: the sequence number seq is NULL
SELECT * FROM RESEQUENCE(events, key => order_id);
-- expect error: RESEQUENCE lacks its seq
SELECT * FROM RESEQUENCE(events, key => order_id, seq => step);
-- expect error: must be an INT or a BIGINT
SELECT * FROM RESEQUENCE(events, key => order_id, seq => 1);
-- expect error: cannot be a constant
SELECT * FROM RESEQUENCE(events, key => order_id, seq => seq, first => -1);
-- expect error: 0 or more
SELECT * FROM RESEQUENCE(events, key => order_id, seq => seq, timeout => 0 SECONDS);
-- expect error: greater than zero
