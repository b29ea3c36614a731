CREATE STREAM s (n INT, word VARCHAR, ts TIMESTAMP, number AS CAST(word AS INT), WATERMARK FOR ts LAG 0 SECONDS)
  WITH (connector = 'file', path = 'data/jobs/mixed.jsonl');

-- REJECTED has the rows that any column makes bad.
SELECT position, raw FROM REJECTED(s);
-- expect:
-- data/jobs/mixed.jsonl, line 2 | {"n": "two", "word": "2", "ts": "2026-01-01 00:00:21"}
-- data/jobs/mixed.jsonl, line 3 | not json
-- data/jobs/mixed.jsonl, line 4 | {"n": 4, "word": "four", "ts": "2026-01-01 00:00:22"}
-- data/jobs/mixed.jsonl, line 5 | {"n": 5, "word": "5"}
SELECT reason FROM REJECTED(s) WHERE position LIKE '%5';
-- expect:
-- column ts: the event time is NULL or missing

-- sys.rejected has what each job left out: only columns that it names make a row bad.
CREATE MATERIALIZED VIEW watching AS SELECT job, COUNT(*) AS n FROM sys.rejected GROUP BY job;
CREATE MATERIALIZED VIEW sums AS SELECT SUM(n) AS total FROM s GROUP BY TUMBLE(ts, 10 SECONDS);
WAIT FOR JOB sums;
-- expect warning: skipped 3 bad rows
-- expect warning: 1 late row
SELECT * FROM sums;
-- expect:
-- 5
SELECT job, source, position, reason = 'late' FROM sys.rejected;
-- expect:
-- sums | s | data/jobs/mixed.jsonl, line 2 | false
-- sums | s | data/jobs/mixed.jsonl, line 3 | false
-- sums | s | data/jobs/mixed.jsonl, line 5 | false
-- sums | s | data/jobs/mixed.jsonl, line 6 | true
SELECT raw FROM sys.rejected WHERE reason = 'late';
-- expect:
-- {"n": 6, "word": "6", "ts": "2026-01-01 00:00:03"}
SELECT * FROM watching;
-- expect:
-- sums | 4

-- A row that a join finds late, long after it was read, still has its record.
CREATE STREAM a (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM b (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW pairs AS SELECT a.id * 1000000000 AS big FROM a JOIN b WITHIN 1 SECOND USING (id);
INSERT INTO a VALUES (3, '2026-01-01 00:01:00'), (2, '2026-01-01 00:00:00');
INSERT INTO b VALUES (3, '2026-01-01 00:01:00');
SELECT source, position, raw FROM sys.rejected WHERE job = 'pairs' AND reason = 'late';
-- expect:
-- a | partition 0, row 2 | {"id":2,"ts":"2026-01-01 00:00:00"}
SELECT reason FROM sys.rejected WHERE job = 'pairs' AND reason <> 'late';
-- expect contains: overflow

-- 999 bad rows in a row are skipped; 1,000 fail the job.
CREATE STREAM source (order_id BIGINT) WITH (connector = 'generator', dataset = 'orders', rows = 1000);
CREATE STREAM timed (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) AS n FROM timed GROUP BY TUMBLE(ts, 1 MINUTE) EMIT CHANGES;
INSERT INTO timed (n) SELECT 1 FROM source LIMIT 999;
INSERT INTO timed VALUES (1, '2026-01-01 00:00:00');
INSERT INTO timed (n) SELECT 1 FROM source LIMIT 999;
SELECT state, bad_rows FROM sys.jobs WHERE name = 'counted';
-- expect:
-- running | 1998
INSERT INTO timed (n) VALUES (1);
-- expect warning: 1000 rows in a row are bad

CREATE STREAM words (word VARCHAR);
CREATE MATERIALIZED VIEW numbers AS SELECT CAST(word AS INT) AS n FROM words WHERE word <> 'skip';
INSERT INTO words SELECT CASE WHEN _offset = 500 THEN 'skip' ELSE 'x' END FROM source;
INSERT INTO words SELECT 'x' FROM source LIMIT 500;
SELECT state, bad_rows FROM sys.jobs WHERE name = 'numbers';
-- expect:
-- running | 1499
INSERT INTO words VALUES ('x');
-- expect warning: 1000 rows in a row are bad

CREATE VIEW v AS SELECT * FROM s;
SELECT * FROM REJECTED(v);
-- expect error: needs a stream or a path
SELECT * FROM sys.rejects;
-- expect error: did you mean sys.rejected
