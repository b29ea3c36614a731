CREATE STREAM s (n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE VIEW sums AS SELECT window_end, SUM(n) AS total FROM s GROUP BY TUMBLE(ts, 10 SECONDS) ALLOWED LATENESS 20 SECONDS;
CREATE MATERIALIZED VIEW corrected AS SELECT * FROM sums;
CREATE MATERIALIZED VIEW final AS SELECT * FROM sums EMIT FINAL;

INSERT INTO s VALUES (1, '2026-01-01 00:00:05');
SELECT * FROM corrected;
-- expect nothing

-- The first result comes at the window's end, and a behind row corrects it.
INSERT INTO s VALUES (2, '2026-01-01 00:00:10');
SELECT * FROM corrected;
-- expect:
-- 2026-01-01 00:00:10 | 1
INSERT INTO s VALUES (4, '2026-01-01 00:00:29.999'), (8, '2026-01-01 00:00:09');
SELECT * FROM corrected;
-- expect:
-- 2026-01-01 00:00:10 | 9
-- 2026-01-01 00:00:20 | 2
SELECT * FROM final;
-- expect nothing

-- At the end plus the lateness the window is final, and a further row is late.
INSERT INTO s VALUES (16, '2026-01-01 00:00:30'), (32, '2026-01-01 00:00:09');
SELECT * FROM final;
-- expect:
-- 2026-01-01 00:00:10 | 9
SELECT total FROM corrected WHERE window_end = '2026-01-01 00:00:10';
-- expect:
-- 9
SELECT name, late_rows FROM sys.jobs;
-- expect:
-- corrected | 1
-- final | 1

-- A query that ends gives the same final table.
SELECT * FROM sums;
-- expect:
-- 2026-01-01 00:00:10 | 9
-- 2026-01-01 00:00:20 | 2
-- 2026-01-01 00:00:30 | 4
-- 2026-01-01 00:00:40 | 16
-- expect warning: 1 late row

-- Corrections reach a later window in time.
CREATE MATERIALIZED VIEW best AS SELECT MAX(total) AS most FROM corrected GROUP BY TUMBLE(window_end, 30 SECONDS);
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:50';
SELECT * FROM best;
-- expect:
-- 9

CREATE STREAM out (window_end TIMESTAMP, total BIGINT);
CREATE JOB j AS INSERT INTO out SELECT * FROM sums;
-- expect error: PRIMARY KEY (window_end)
SELECT COUNT(*) FROM s ALLOWED LATENESS 1 MINUTE;
-- expect error: ALLOWED LATENESS needs a window
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 1 MINUTE) ALLOWED LATENESS 1 MONTH;
-- expect error: months or years
