CREATE STREAM s (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM two (k VARCHAR, opened TIMESTAMP, closed TIMESTAMP);
INSERT INTO two VALUES ('a', '2026-01-01 00:00:00', NULL);

-- Sizes and arguments.
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts);
-- expect error: lacks its size
SELECT COUNT(*) FROM s GROUP BY HOP(ts, 1 MINUTE);
-- expect error: lacks its size
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 60);
-- expect error: constant duration
SELECT COUNT(*) FROM s GROUP BY HOP(ts, 0 SECONDS, 1 MINUTE);
-- expect error: greater than zero
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, INTERVAL '-1' MINUTE);
-- expect error: greater than zero
SELECT COUNT(*) FROM s GROUP BY HOP(ts, slide => 1 SECOND, sise => 1 MINUTE);
-- expect error: size
SELECT COUNT(*) FROM s GROUP BY HOP(ts, 1 DAY, 1 MONTH);
-- expect error: cannot mix months
SELECT COUNT(*) FROM s GROUP BY HOP(ts, 1 MILLISECOND, 1 DAY);
-- expect error: longer slide
SELECT COUNT(*) FROM s GROUP BY TUMBLE(k, 1 MINUTE);
-- expect error: VARCHAR

-- Windows and their columns in the wrong place.
SELECT TUMBLE(ts, 1 MINUTE) FROM s;
-- expect error: belongs in GROUP BY
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 1 MINUTE), TUMBLE(ts, 1 HOUR);
-- expect error: only one window
SELECT ts FROM s GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect error: window_start
SELECT window_strat FROM s GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect error: window_start
SELECT window_start FROM s GROUP BY k;
-- expect error: TUMBLE

-- Watermarks.
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts, 1 MINUTE) WATERMARK LAG 1 MONTH;
-- expect error: write it in days
SELECT COUNT(*) FROM s GROUP BY TUMBLE(ts + 1 HOUR, 1 MINUTE) WATERMARK LAG 1 SECOND;
-- expect error: not the event time
SELECT * FROM BEHIND(two);
-- expect error: has no watermark
CREATE STREAM bad (ts TIMESTAMP, WATERMARK FOR tz LAG 1 SECOND);
-- expect error: no column tz
CREATE STREAM bad (k VARCHAR, WATERMARK FOR k LAG 1 SECOND);
-- expect error: must be a TIMESTAMP

-- Time bounds of joins.
SELECT 1 FROM s JOIN two WITHIN 1 MINUTE ON s.k = two.k;
-- expect error: several
SELECT 1 FROM s a JOIN s b WITHIN 1 MONTH ON a.k = b.k;
-- expect error: write it in days
SELECT 1 FROM s JOIN s WITHIN 1 MINUTE ON true;
-- expect error: alias

-- A row with no time is a bad row.
SELECT COUNT(*) FROM two GROUP BY TUMBLE(closed, 1 MINUTE);
-- expect error: NULL

SELECT 1 FROM (VALUES (1)) ORDER BY 1 WATERMARK LAG 1 SECOND;
-- expect error: before ORDER BY

SELECT 1 FROM (VALUES (1)) v (n) WATERMARK LAG 1 SECOND GROUP BY n;
-- expect error: after WHERE, GROUP BY

CREATE STREAM marked (k INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND);
SELECT TUMBLE_START(2 ROWS) FROM marked GROUP BY TUMBLE(2 ROWS);
-- expect error: write window_start
CREATE MATERIALIZED VIEW firsts AS
SELECT COUNT(*) AS n FROM (SELECT * FROM marked QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) = 1) GROUP BY TUMBLE(ts, 1 MINUTE);
-- expect error: order them by ts instead
