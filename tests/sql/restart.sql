-- All that a statement has done lasts through a restart. The other files are run with restarts too, by --chaos.
CREATE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, twice AS n * 2, WATERMARK FOR ts LAG 0 SECONDS) WITH (partitions = 2, idle_timeout = '10 seconds');
CREATE TABLE names (k VARCHAR PRIMARY KEY, name VARCHAR);
CREATE VIEW named (who, amount, ts) AS SELECT name, twice, ts FROM s JOIN names USING (k);
SET time_zone = 'Asia/Tokyo';
CREATE MATERIALIZED VIEW days AS SELECT who, window_start, SUM(amount) AS total FROM named GROUP BY who, TUMBLE(ts, 1 DAY);
SET time_zone = 'UTC';
CREATE MATERIALIZED VIEW most AS SELECT MAX(n) AS n FROM s;
INSERT INTO names VALUES ('a', 'Ann'), ('b', 'Bob');
INSERT INTO s VALUES ('a', 1, '2025-12-30 14:00:00');
DELETE FROM names WHERE k = 'b';
PAUSE JOB most;
ADVANCE CLOCK BY 6 SECONDS;

RESTART;

SELECT name, state, rows_out FROM sys.jobs;
-- expect:
-- days | running | 0
-- most | paused | 3
INSERT INTO s VALUES ('a', 2, '2025-12-30 14:59:59'), ('b', 4, '2025-12-30 14:00:00'), ('a', 8, '2025-12-30 15:00:00');

RESTART;

-- The job still has its open window, its time zone, and how long partition 1 has been empty.
ADVANCE CLOCK BY 4 SECONDS;
SELECT * FROM days;
-- expect:
-- Ann | 2025-12-29 15:00:00 | 6
RESUME JOB most;
SELECT * FROM most;
-- expect:
-- 8

DROP MATERIALIZED VIEW days;
DROP VIEW named;
RESTART;
SHOW VIEWS;
-- expect:
-- most
