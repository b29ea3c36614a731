-- Changes that were held back are still shown if their time comes while the job is not running.
CREATE STREAM s (n INT);
CREATE MATERIALIZED VIEW paced AS SELECT SUM(n) AS total FROM s EMIT CHANGES EVERY 5 SECONDS;
INSERT INTO s VALUES (1);
PAUSE JOB paced;
ADVANCE CLOCK BY 1 MINUTE;
RESTART;
RESUME JOB paced;
SELECT * FROM paced;
-- expect:
-- 1

-- An aggregate with no keys gives its first row even if the job's only checkpoint is from before that.
CREATE STREAM t (n INT);
CREATE MATERIALIZED VIEW matching AS
SELECT a.c FROM (SELECT COUNT(*) AS c FROM t) a JOIN (SELECT COUNT(*) + 1 AS c FROM t WHERE n < 0) b ON a.c = b.c;
RESTART;
INSERT INTO t VALUES (1);
SELECT * FROM matching;
-- expect:
-- 1
