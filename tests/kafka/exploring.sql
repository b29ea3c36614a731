SHOW TOPICS FROM 'kafka://${BROKERS}';
-- expect contains: mixed | 1 | 3

-- An undeclared topic skips bad records, unless told otherwise.
SELECT n, _offset FROM 'kafka://${BROKERS}/mixed';
-- expect:
-- 1 | 0
-- 3 | 2
-- expect warning: partition 0, offset 1
SELECT raw FROM REJECTED('kafka://${BROKERS}/mixed');
-- expect:
-- not json
CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM 'kafka://${BROKERS}/mixed';
RESTART;
WAIT FOR JOB total;
SELECT * FROM total;
-- expect:
-- 4
CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM 'kafka://${BROKERS}/mixed?group=monitor';
WAIT FOR JOB total;
SELECT * FROM total;
-- expect:
-- 4
CREATE STREAM same (n BIGINT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'mixed');
CREATE JOB round AS INSERT INTO same SELECT n FROM 'kafka://${BROKERS}/mixed';
-- expect error: cycle of jobs
SET on_error = 'fail';
SELECT n FROM 'kafka://${BROKERS}/mixed';
-- expect error: partition 0, offset 1

-- A mistyped topic creates nothing.
CREATE STREAM typo (n INT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'mixd');
CREATE MATERIALIZED VIEW never AS SELECT * FROM typo;
-- expect error: did you mean mixed
INSERT INTO typo VALUES (1);
-- expect error: mixd
SELECT name FROM sys.jobs;
-- expect:
-- total
SHOW TOPICS;
-- expect:
-- events | 2 | 0
-- mixed | 1 | 3
-- pretty | 1 | 1
-- shops | 2 | 0
-- totals | 1 | 0
