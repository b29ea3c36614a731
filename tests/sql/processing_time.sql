CREATE STREAM s (k VARCHAR, seen AS PROCTIME());
CREATE STREAM other (k VARCHAR, seen AS PROCTIME());
CREATE MATERIALIZED VIEW direct AS SELECT window_start, COUNT(*) AS n FROM s GROUP BY TUMBLE(PROCTIME(), 10 SECONDS);
CREATE MATERIALIZED VIEW sliding AS SELECT window_end, COUNT(*) AS n FROM s GROUP BY HOP(seen, 10 SECONDS, 20 SECONDS);
CREATE MATERIALIZED VIEW stamped AS SELECT k, now() AS at FROM s;
CREATE MATERIALIZED VIEW restamped AS SELECT COUNT(*) AS n FROM stamped GROUP BY TUMBLE(at, 20 SECONDS);
CREATE MATERIALIZED VIEW alone AS SELECT s.k FROM s LEFT JOIN other o WITHIN 5 SECONDS ON o.k = s.k WHERE o.k IS NULL;

INSERT INTO s VALUES ('a'), ('b');
ADVANCE CLOCK BY 5 SECONDS;
INSERT INTO other VALUES ('a');
SELECT * FROM direct;
-- expect nothing
SELECT * FROM alone;
-- expect nothing

-- The clock closes windows, and gives up on partners, with no further row.
ADVANCE CLOCK BY 5 SECONDS;
SELECT * FROM direct;
-- expect:
-- 2026-01-01 00:00:00 | 2
SELECT * FROM alone;
-- expect:
-- b

INSERT INTO s VALUES ('c');
EXPLAIN JOB direct;
-- expect contains: closes by the clock, in 10s
ADVANCE CLOCK BY 1 MINUTE;
SELECT * FROM sliding;
-- expect:
-- 2026-01-01 00:00:10 | 2
-- 2026-01-01 00:00:20 | 3
-- 2026-01-01 00:00:30 | 1
SELECT * FROM stamped;
-- expect:
-- a | 2026-01-01 00:00:00
-- b | 2026-01-01 00:00:00
-- c | 2026-01-01 00:00:10
SELECT * FROM restamped;
-- expect:
-- 3

SELECT window_start, COUNT(*) FROM s GROUP BY TUMBLE(seen, 1 MINUTE);
-- expect:
-- 2026-01-01 00:01:00 | 3

-- A row that is taken back must equal the one that was shown.
SELECT k, COUNT(*), now() FROM s GROUP BY k EMIT CHANGES;
-- expect error: MAX(PROCTIME())
SELECT k, MAX(PROCTIME()) FROM s WHERE k = 'a' GROUP BY k EMIT CHANGES;
-- expect:
-- + | a | 2026-01-01 00:01:10
CREATE STREAM wrong (k VARCHAR, seen AS PROCTIME(), WATERMARK FOR seen LAG 1 SECOND);
-- expect error: takes no WATERMARK
