CREATE STREAM s (n INT);
CREATE STREAM doubled (n INT, note VARCHAR);
INSERT INTO s VALUES (1);
CREATE JOB doubling AS INSERT INTO doubled (n) SELECT n * 2 FROM s;
CREATE MATERIALIZED VIEW total (value) AS SELECT SUM(n) FROM doubled;

-- Each statement sees the effect of the one before, through any number of jobs.
INSERT INTO s VALUES (2);
SELECT value FROM total;
-- expect:
-- 6
SHOW JOBS;
-- expect contains: doubling | running | doubled | 2 | 2 | 0 | 0 | 0
SHOW MATERIALIZED VIEWS;
-- expect:
-- total
SHOW CREATE doubling;
-- expect:
-- CREATE JOB doubling AS
-- INSERT INTO doubled (n) SELECT n * 2 FROM s;
DESCRIBE doubling;
-- expect:
-- n | INT |

-- A paused job is named, not awaited, and loses nothing.
PAUSE JOB doubling;
INSERT INTO s VALUES (4);
-- expect warning: job doubling is paused
SELECT * FROM total;
-- expect:
-- 6
-- expect warning: job doubling is paused
SELECT name, state, backlog FROM sys.jobs;
-- expect:
-- doubling | paused | 1
-- total | running | 0
WAIT FOR JOB doubling;
-- expect error: RESUME JOB doubling
RESUME JOB doubling;
SELECT * FROM total;
-- expect:
-- 14

DROP STREAM doubled;
-- expect error: used by job doubling, materialized view total
CREATE JOB back AS INSERT INTO s SELECT n FROM doubled;
-- expect error: cycle of jobs: back, doubling
CREATE OR REPLACE STREAM s (twice AS n * 2, n INT);
-- expect error: used by job doubling
DROP JOB total;
-- expect error: DROP MATERIALIZED VIEW
PAUSE JOB dubling;
-- expect error: did you mean doubling
SELECT * FROM doubling;
-- expect error: read its target, doubled
INSERT INTO total VALUES (1);
-- expect error: it is a materialized view
CREATE MATERIALIZED VIEW wrong AS SELECT n, n FROM s;
-- expect error: two columns named n
CREATE MATERIALIZED VIEW wrong WITH (paralelism = 1) AS SELECT n FROM s;
-- expect error: did you mean parallelism
CREATE MATERIALIZED VIEW wrong AS SELECT * FROM sys.jobs;
-- expect error: snapshot

-- Running the same definition again changes nothing. Another one needs a reset.
CREATE OR REPLACE STREAM s (n INT);
CREATE OR REPLACE JOB doubling AS INSERT INTO doubled (n) SELECT n * 2 FROM s;
CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT MAX(n) AS value FROM doubled;
-- expect error: reset = true
CREATE OR REPLACE MATERIALIZED VIEW total WITH (reset = true) AS SELECT COUNT(*) AS value FROM doubled;
SELECT * FROM total;
-- expect:
-- 3

-- A dropped job's rows stay in its target.
DROP JOB doubling;
INSERT INTO s VALUES (8);
INSERT INTO doubled VALUES (0, 'by hand');
SELECT * FROM total;
-- expect:
-- 4

-- A job over files finishes. One that fails stops no other, and keeps its reason.
CREATE MATERIALIZED VIEW loaded AS SELECT COUNT(*) AS n FROM 'data/jobs/events.jsonl';
WAIT FOR JOB loaded;
SELECT * FROM loaded;
-- expect:
-- 4
CREATE MATERIALIZED VIEW strict WITH (on_error = 'fail') AS SELECT n * 200000000 AS big FROM s WHERE n > 4;
INSERT INTO s VALUES (16);
-- expect warning: job strict has failed
SELECT name, state FROM sys.jobs;
-- expect:
-- loaded | finished
-- strict | failed
-- total | running
SELECT * FROM strict;
-- expect:
-- 1600000000
-- expect warning: partition 0, row 5
RESUME JOB strict;
-- expect error: overflow

-- Once the cause is gone, it goes on from its last checkpoint.
INSERT INTO s VALUES (5);
CREATE OR REPLACE MATERIALIZED VIEW strict WITH (on_error = 'skip') AS SELECT n * 200000000 AS big FROM s WHERE n > 4;
SELECT * FROM strict;
-- expect:
-- 1600000000
-- 1000000000

CREATE STREAM absent (n INT) WITH (connector = 'file', path = 'data/absent.jsonl');
CREATE MATERIALIZED VIEW wrong AS SELECT * FROM absent;
-- expect error: absent.jsonl
SELECT * FROM wrong;
-- expect error: unknown
