-- An alert for each minute in which more than a quarter of a web server's requests fail.
-- The log is followed as it grows and is rotated. To watch the alerts, end with SELECT * FROM alerts EMIT FINAL.
CREATE STREAM requests (time TIMESTAMP, path VARCHAR, status INT, WATERMARK FOR time LAG 5 SECONDS)
  WITH (connector = 'file', path = 'access.log', format = 'json', follow = true, advance_when_idle = true);

CREATE MATERIALIZED VIEW alerts AS
SELECT window_start, COUNT(*) FILTER (WHERE status >= 500) / COUNT(*) AS error_rate,
       STRING_AGG(DISTINCT path, ' ') FILTER (WHERE status >= 500) AS paths
FROM requests
GROUP BY TUMBLE(time, 1 MINUTE)
HAVING error_rate > 0.25;

-- The test.
WAIT FOR JOB alerts;
SELECT * FROM alerts;
-- expect:
-- 2026-01-01 00:01:00 | 0.5 | /pay

-- The server has gone quiet in the middle of a bad minute. The clock closes that one.
ADVANCE CLOCK BY 2 MINUTES;
SELECT * FROM alerts;
-- expect:
-- 2026-01-01 00:01:00 | 0.5 | /pay
-- 2026-01-01 00:02:00 | 1 | /cart
