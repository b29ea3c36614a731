-- Retention counts from when a row was stored.
CREATE STREAM s (n INT) WITH (retention = '1 hour');
CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s;
PAUSE JOB total;
INSERT INTO s VALUES (1);
ADVANCE CLOCK BY 40 MINUTES;
INSERT INTO s VALUES (2);
ADVANCE CLOCK BY 21 MINUTES;
SELECT n, _offset FROM s;
-- expect:
-- 2 | 1

-- A job loses no row that it has yet to read, and a new one starts with those that are left.
CREATE MATERIALIZED VIEW recent AS SELECT SUM(n) AS n FROM s;
ADVANCE CLOCK BY 1 DAY;
INSERT INTO s VALUES (4);
RESUME JOB total;
SELECT t.n, r.n FROM total t, recent r;
-- expect:
-- 7 | 6

CREATE OR REPLACE STREAM s (n INT) WITH (retention = '1 minute');
ADVANCE CLOCK BY 2 MINUTES;
SELECT * FROM s;
-- expect nothing

CREATE STREAM wrong (n INT) WITH (retention = '0 seconds');
-- expect error: longer than 0
