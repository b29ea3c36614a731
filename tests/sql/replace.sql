-- CREATE OR REPLACE changes a running job. It keeps the positions, and the state where that still fits.
CREATE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM copied (n INT);
CREATE JOB copying AS INSERT INTO copied SELECT n FROM s;
CREATE MATERIALIZED VIEW sums AS SELECT k, SUM(n) AS total FROM s GROUP BY k, TUMBLE(ts, 10 SECONDS);
CREATE MATERIALIZED VIEW totals AS SELECT k, SUM(n) AS total FROM s GROUP BY k;
CREATE MATERIALIZED VIEW later AS SELECT COUNT(*) AS windows FROM sums;
INSERT INTO s VALUES ('a', 1, '2026-01-01 00:00:01'), ('a', 2, '2026-01-01 00:00:02');

CREATE OR REPLACE JOB copying AS INSERT INTO copied SELECT n * 10 FROM s;
CREATE OR REPLACE MATERIALIZED VIEW sums AS SELECT upper(k) AS k, SUM(n) AS total FROM s WHERE n <> 4 GROUP BY s.k, TUMBLE(ts, 10 SECONDS);
CREATE OR REPLACE MATERIALIZED VIEW totals WITH (parallelism = 3) AS SELECT k, SUM(n) AS total FROM s WHERE n < 10 GROUP BY k;
INSERT INTO s VALUES ('a', 4, '2026-01-01 00:00:03'), ('a', 8, '2026-01-01 00:00:04'), ('a', 16, '2026-01-01 00:00:10');
SELECT * FROM copied;
-- expect:
-- 1
-- 2
-- 40
-- 80
-- 160
SELECT * FROM sums UNION ALL SELECT * FROM totals UNION ALL SELECT 'later', windows FROM later;
-- expect:
-- A | 11
-- a | 15
-- later | 1

-- What would not fit the state is refused, and the job goes on as it was.
CREATE OR REPLACE MATERIALIZED VIEW sums AS SELECT k, SUM(n) AS total FROM s GROUP BY k, TUMBLE(ts, 1 MINUTE);
-- expect error: TUMBLE(ts, 10 SECONDS)
CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT k, SUM(n) + 1 AS total FROM s GROUP BY k;
-- expect error: reset = true
CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT k, SUM(n) AS sum FROM s GROUP BY k;
-- expect error: cannot change job totals and keep its state
CREATE OR REPLACE JOB copying AS INSERT INTO copied SELECT DISTINCT n FROM s;
-- expect error: it has a new operator that keeps state
CREATE OR REPLACE JOB copying AS INSERT INTO copied SELECT n FROM s WHERE n = 2 UNION ALL SELECT n FROM s WHERE n = 1;
-- expect error: it has 1 position in s, and would have 2
CREATE STREAM twin (k VARCHAR, n INT);
CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT k, SUM(n) AS total FROM twin GROUP BY k;
-- expect error: from twin
CREATE STREAM other (n INT);
CREATE OR REPLACE JOB copying AS INSERT INTO other SELECT n FROM s;
-- expect error: it writes to copied
CREATE STREAM absent (n INT) WITH (connector = 'file', path = 'data/absent.jsonl');
CREATE OR REPLACE JOB copying AS INSERT INTO copied SELECT n FROM absent;
-- expect error: absent.jsonl
CREATE OR REPLACE MATERIALIZED VIEW sums WITH (reset = true) AS SELECT k, 0 AS total FROM s;
-- expect error: used by materialized view later

-- A stream in use may gain columns. Its jobs do not see them, and its older rows have NULL.
CREATE MATERIALIZED VIEW everything AS SELECT * FROM s WHERE n > 10;
CREATE OR REPLACE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, note VARCHAR, WATERMARK FOR ts LAG 0 SECONDS);
CREATE OR REPLACE STREAM copied (n INT, note VARCHAR);
INSERT INTO s VALUES ('b', 32, '2026-01-01 00:00:11', 'new');
SELECT n, note FROM s WHERE n > 10 UNION ALL SELECT * FROM copied WHERE n > 100;
-- expect:
-- 16 | NULL
-- 32 | new
-- 160 | NULL
-- 320 | NULL
SELECT * FROM everything;
-- expect:
-- a | 16 | 2026-01-01 00:00:10
-- b | 32 | 2026-01-01 00:00:11
CREATE OR REPLACE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, note VARCHAR, WATERMARK FOR ts LAG 1 SECOND);
-- expect error: can only gain columns

-- Its jobs take up options that leave its rows as they are.
CREATE OR REPLACE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, note VARCHAR, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = '1 second', advance_when_idle = true);
ADVANCE CLOCK BY 1 MINUTE;
SELECT * FROM sums;
-- expect:
-- A | 11
-- A | 16
-- B | 32

-- A reset starts again from the first row.
CREATE OR REPLACE JOB copying WITH (reset = true) AS INSERT INTO other SELECT n FROM s;
CREATE OR REPLACE MATERIALIZED VIEW totals WITH (reset = true) AS SELECT COUNT(note) AS notes FROM s;
SELECT SUM(n) FROM other UNION ALL SELECT notes FROM totals;
-- expect:
-- 63
-- 1
