CREATE STREAM s (k VARCHAR, v INT, ts TIMESTAMP);

SELECT SUM(v) OVER (PARTITION BY k ORDER BY ts) FROM s EMIT CHANGES;
-- expect error: OVER needs a watermark in a continuous query, and ts has none
SELECT ROW_NUMBER() FROM s;
-- expect error: ROW_NUMBER needs OVER
SELECT RANK(v) OVER () FROM s;
-- expect error: RANK takes no arguments
SELECT NTILE(4) OVER () FROM s;
-- expect error: NTILE is not supported with OVER
SELECT v FROM s WHERE ROW_NUMBER() OVER () = 1;
-- expect error: put the condition in QUALIFY
SELECT ROW_NUMBER() OVER () AS n FROM s WHERE n = 1;
-- expect error: put the condition in QUALIFY
SELECT v FROM s QUALIFY v > 1;
-- expect error: QUALIFY needs a call with OVER
SELECT SUM(LAG(v) OVER ()) FROM s;
-- expect error: OVER is not allowed in another aggregate
SELECT SUM(LAG(v) OVER ()) OVER () FROM s;
-- expect error: OVER is not allowed in another call with OVER
SELECT k, SUM(v) OVER () FROM s GROUP BY k;
-- expect error: column v is neither in GROUP BY nor inside an aggregate
SELECT LAG(v, v) OVER () FROM s;
-- expect error: the rows of LAG must be a constant whole number
SELECT LAG(v, 1, ts) OVER () FROM s;
-- expect error: TIMESTAMP
SELECT SUM(v) OVER (ORDER BY ts ROWS 5 SECONDS PRECEDING) FROM s;
-- expect error: ROWS needs a whole number
SELECT SUM(v) OVER (ORDER BY ts RANGE 5 PRECEDING) FROM s;
-- expect error: this RANGE does not fit ORDER BY ts
SELECT SUM(v) OVER (ORDER BY ts, v RANGE 5 SECONDS PRECEDING) FROM s;
-- expect error: exactly one key
SELECT SUM(v) OVER (ORDER BY ts RANGE 1 MONTH PRECEDING) FROM s;
-- expect error: write it in days
SELECT SUM(v) OVER (ORDER BY ts ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM s;
-- expect error: FOLLOWING is not supported
SELECT SUM(v) OVER w FROM s;
-- expect error: OVER with the name of a window

-- A result that overflows is an error of its row.
SELECT SUM(n) OVER (ROWS 1 PRECEDING) FROM (VALUES (9223372036854775807), (1)) AS t (n);
-- expect error: a SUM does not fit BIGINT
