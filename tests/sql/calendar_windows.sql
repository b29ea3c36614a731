CREATE STREAM old (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO old VALUES (1, '1969-12-31 23:59:53'), (2, '1969-12-31 23:59:59.999999'), (4, '1970-01-01 00:00:00');

-- Before 1970 a time still rounds down.
SELECT window_start, SUM(v) FROM old GROUP BY TUMBLE(ts, 7 SECONDS);
-- expect:
-- 1969-12-31 23:59:53 | 3
-- 1970-01-01 00:00:00 | 4

SELECT window_start, window_end, SUM(v) FROM old GROUP BY TUMBLE(ts, 1 MONTH);
-- expect:
-- 1969-12-01 00:00:00 | 1970-01-01 00:00:00 | 3
-- 1970-01-01 00:00:00 | 1970-02-01 00:00:00 | 4

-- 1970 began on a Thursday, and weeks begin on Monday.
SELECT window_start, SUM(v) FROM old GROUP BY TUMBLE(ts, 1 WEEK);
-- expect:
-- 1969-12-29 00:00:00 | 7

-- An offset may be negative, or longer than the window.
SELECT window_start FROM old GROUP BY TUMBLE(ts, 1 HOUR, 15 MINUTES);
-- expect:
-- 1969-12-31 23:15:00

SELECT window_start FROM old GROUP BY TUMBLE(ts, 1 HOUR, INTERVAL '-15' MINUTE);
-- expect:
-- 1969-12-31 23:45:00

SELECT window_start FROM old GROUP BY TUMBLE(ts, 1 HOUR, offset => 135 MINUTES);
-- expect:
-- 1969-12-31 23:15:00

-- In Berlin, 30 March 2025 has 23 hours and 26 October has 25.
SET time_zone = 'Europe/Berlin';
CREATE STREAM s (v INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO s VALUES
  (1, '2025-03-30 00:00:00'), (2, '2025-03-30 23:59:59'), (4, '2025-03-31 00:00:00'),
  (8, '2025-10-26 02:30:00+02:00'), (16, '2025-10-26 02:30:00+01:00');

SELECT window_start, (epoch_ms(window_end) - epoch_ms(window_start)) DIV 3600000, SUM(v) FROM s GROUP BY TUMBLE(ts, 1 DAY);
-- expect:
-- 2025-03-30 00:00:00 | 23 | 3
-- 2025-03-31 00:00:00 | 24 | 4
-- 2025-10-26 00:00:00 | 25 | 24

-- Hours ignore the calendar: 24 of them start at midnight UTC, and the repeated hour is two windows.
SELECT window_start, SUM(v) FROM s WHERE v < 8 GROUP BY TUMBLE(ts, 24 HOURS);
-- expect:
-- 2025-03-29 01:00:00 | 1
-- 2025-03-30 01:00:00 | 6

SELECT window_start, SUM(v) FROM s WHERE v >= 8 GROUP BY TUMBLE(ts, 1 HOUR);
-- expect:
-- 2025-10-26 02:00:00 | 8
-- 2025-10-26 02:00:00 | 16

-- A business day starts at 06:00 on the wall clock, whatever the day's length.
SELECT window_start, window_end, SUM(v) FROM s WHERE v < 8 GROUP BY TUMBLE(ts, 1 DAY, 6 HOURS);
-- expect:
-- 2025-03-29 06:00:00 | 2025-03-30 06:00:00 | 1
-- 2025-03-30 06:00:00 | 2025-03-31 06:00:00 | 6

SELECT window_start, window_end, SUM(v) FROM s GROUP BY TUMBLE(ts, 1 WEEK);
-- expect:
-- 2025-03-24 00:00:00 | 2025-03-31 00:00:00 | 3
-- 2025-03-31 00:00:00 | 2025-04-07 00:00:00 | 4
-- 2025-10-20 00:00:00 | 2025-10-27 00:00:00 | 24

SELECT window_start, window_end, SUM(v) FROM s GROUP BY TUMBLE(ts, 3 MONTHS);
-- expect:
-- 2025-01-01 00:00:00 | 2025-04-01 00:00:00 | 7
-- 2025-10-01 00:00:00 | 2026-01-01 00:00:00 | 24

SELECT window_start, SUM(v) FROM s GROUP BY TUMBLE(ts, 1 YEAR);
-- expect:
-- 2025-01-01 00:00:00 | 31

SELECT window_start, SUM(v) FROM s GROUP BY HOP(ts, 1 MONTH, 2 MONTHS);
-- expect:
-- 2025-02-01 00:00:00 | 7
-- 2025-03-01 00:00:00 | 7
-- 2025-09-01 00:00:00 | 24
-- 2025-10-01 00:00:00 | 24

SELECT window_end, SUM(v) FROM s WHERE v < 8 GROUP BY HOP(ts, 1 DAY, 2 DAYS);
-- expect:
-- 2025-03-31 00:00:00 | 3
-- 2025-04-01 00:00:00 | 7
-- 2025-04-02 00:00:00 | 4

-- The same instants fall on other days in another zone.
SET time_zone = 'Asia/Kolkata';
SELECT window_start, SUM(v) FROM s WHERE v < 8 GROUP BY TUMBLE(ts, 1 DAY);
-- expect:
-- 2025-03-30 00:00:00 | 1
-- 2025-03-31 00:00:00 | 6
