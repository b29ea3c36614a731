-- Each materialized view must have the same rows in Flink as in stsql. The test writes the files.
CREATE STREAM a (id BIGINT, k VARCHAR, i INT, d DECIMAL(10,2), f DOUBLE, t VARCHAR, seen TIMESTAMP, sizes ARRAY<INT>, place ROW<x INT>,
                 ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'file', path = 'a.jsonl');
CREATE STREAM b (id BIGINT, k VARCHAR, i INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'file', path = 'b.csv', header = false);

CREATE MATERIALIZED VIEW numbers AS
SELECT id, i / (id % 3), d / i, i DIV (id % 4 - 1), i % (id % 3), d % 2, d * d, d + i, -d, f * 2 - 1, abs(d), sign(i), round(d, 1), round(d), round(f, 1),
       floor(d), ceil(f), CAST(d AS INT), CAST(f AS BIGINT), CAST(f AS DECIMAL(8,1)), greatest(i, id, NULL), least(d, 0), coalesce(i, -1), nullif(i, 1),
       round(sqrt(abs(f)) + power(f, 2) + ln(id + 1) + log(id + 1) + log10(id + 1) + log2(id + 1) + exp(f / 99), 6),
       round(sin(f) + cos(f) + tan(f) + atan2(f, 2) + degrees(radians(f)), 6),
       i IN (1, 2, NULL), i IS NOT DISTINCT FROM NULL, NOT (i > 0 OR d < 0), CASE WHEN i > 2 THEN 'many' WHEN i > 0 THEN 'a' END, TRY_CAST(t AS INT),
       sizes[2], length(sizes), place.x
FROM a WHERE id % 7 <> 0;

CREATE MATERIALIZED VIEW texts AS
SELECT id, lower(t), upper(k), length(t), trim(t), trim(t, ' a'), ltrim(t), rtrim(t), reverse(k), substring(t, 2), substring(t, 2, 3), left(t, 2), right(t, 2),
       concat(k, t, i), concat_ws('-', k, t, d), k || i || (i > 0), replace(t, 'a', k), replace(t, '', 'x'), strpos(t, 'b'), contains(t, 'a'), starts_with(t, 'a'),
       ends_with(t, 'c'), split_index(t, 'b', 1), t LIKE 'a_c%', t ILIKE '%É%', regexp_matches(t, '^[a-c]+$'), regexp_extract(t, 'a(.)', 1), md5(t), sha256(k),
       t = 'it''s 上海', k || ';
' || '\'
FROM a;

CREATE VIEW clock AS
SELECT id, seen, seen + 90 MINUTES AS later, seen > TIMESTAMP '2026-03-29 01:30:00.5' AS is_after, date_trunc('day', seen) AS midnight, CAST(seen AS DATE) AS date,
       year(seen) AS y, quarter(seen) AS q, month(seen) AS mo, day(seen) AS d, hour(seen) AS h, minute(seen) AS mi, second(seen) AS s,
       strftime(seen, '%Y-%m-%dT%H:%M:%S') AS text
FROM a;
CREATE MATERIALIZED VIEW times AS SELECT *, seen - 1 MONTH, date_trunc('hour', seen), date + 1, date - DATE '2026-01-01' FROM clock;

CREATE MATERIALIZED VIEW tumbling AS
SELECT k, window_start, window_end, window_time, COUNT(*), COUNT(i), COUNT(DISTINCT i), SUM(i), SUM(d), AVG(i), AVG(d), MIN(t), MAX(seen), BOOL_OR(i > 3),
       SUM(d) FILTER (WHERE i > 0), round(STDDEV(i), 2), round(VAR_POP(d), 4)
FROM a GROUP BY k, TUMBLE(ts, 90 SECONDS) HAVING COUNT(*) > 1;
CREATE MATERIALIZED VIEW other_windows AS
SELECT 'hop' AS kind, k, window_start, window_end, COUNT(*) AS n FROM a GROUP BY k, HOP(ts, 20 SECONDS, 1 MINUTE)
UNION ALL SELECT 'cumulate', k, window_start, window_end, COUNT(*) FROM a GROUP BY k, CUMULATE(ts, 1 MINUTE, 3 MINUTES)
UNION ALL SELECT 'session', k, window_start, window_end, COUNT(*) FROM a GROUP BY k, SESSION(ts, 4 SECONDS)
UNION ALL SELECT 'rows', k, window_start, window_end, id FROM TUMBLE(b, ts, 1 MINUTE);

CREATE VIEW minutes AS SELECT k, window_start, window_time, SUM(id) AS n FROM a GROUP BY k, TUMBLE(ts, 1 MINUTE);
CREATE MATERIALIZED VIEW after_windows AS
SELECT 'again' AS kind, NULL AS k, window_start, MAX(n) AS n FROM minutes GROUP BY TUMBLE(window_time, 5 MINUTES)
UNION ALL SELECT 'each', NULL, window_start, MAX(n) FROM minutes GROUP BY window_start
UNION ALL SELECT 'top', k, window_start, n FROM minutes QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start ORDER BY n DESC, k) <= 2
UNION ALL SELECT 'join', m.k, m.window_start, m.n - o.n
  FROM minutes m JOIN (SELECT k, window_start, COUNT(*) AS n FROM b GROUP BY k, TUMBLE(ts, 2 MINUTES)) o ON o.k = m.k AND o.window_start = m.window_start;

CREATE MATERIALIZED VIEW interval_joins AS
SELECT 'left' AS kind, a.id, b.id AS other FROM a LEFT JOIN b WITHIN (1 SECOND, 3 SECONDS) ON a.k = b.k AND a.i <> b.i
UNION ALL SELECT 'full', a.id, b.id FROM a FULL JOIN b WITHIN 2 SECONDS ON a.k = b.k
UNION ALL SELECT 'strict', a.id, b.id FROM a, b WHERE a.k = b.k AND b.ts > a.ts AND b.ts < a.ts + 2 SECONDS;

CREATE MATERIALIZED VIEW in_turn AS
SELECT 'dedup' AS kind, id, NULL AS x, NULL AS y, NULL AS z FROM DEDUP(a, key => (k, i))
UNION ALL SELECT 'first', id, NULL, NULL, NULL FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) <= 3
UNION ALL SELECT 'over', id, SUM(i) OVER (PARTITION BY k ORDER BY ts ROWS 2 PRECEDING), AVG(d) OVER (PARTITION BY k ORDER BY ts RANGE 10 SECONDS PRECEDING),
  LAG(id, 2, -1) OVER (PARTITION BY k ORDER BY ts) FROM a
UNION ALL SELECT 'distinct', NULL, i, NULL, NULL FROM (SELECT DISTINCT i FROM a)
UNION ALL SELECT 'unnest', id, size, NULL, NULL FROM a, UNNEST(sizes) AS size
UNION ALL SELECT 'window', COUNT(*), NULL, NULL, NULL FROM DEDUP(a, key => (k, i)) GROUP BY TUMBLE(ts, 1 MINUTE);

CREATE MATERIALIZED VIEW totals AS SELECT k, COUNT(*) AS n, AVG(i) AS mean, SUM(d) AS total FROM a GROUP BY k;
CREATE MATERIALIZED VIEW updating AS
SELECT 'ranks' AS kind, k, id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY i DESC, id) AS n FROM a QUALIFY n <= 3
UNION ALL SELECT 'nulls last', k, id, i FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY i, id) = 1
UNION ALL SELECT 'last', k, id, NULL FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1
UNION ALL SELECT 'top', k, NULL, n FROM (SELECT k, n FROM totals ORDER BY total DESC LIMIT 2)
UNION ALL SELECT 'middle', k, NULL, ROW_NUMBER() OVER (ORDER BY total DESC) AS place FROM totals QUALIFY place BETWEEN 2 AND 3
UNION ALL SELECT 'join', totals.k, b.id, totals.n FROM totals LEFT JOIN b ON b.k = totals.k AND b.i = 4 AND b.id < 30;

SET time_zone = 'Europe/Oslo';
CREATE MATERIALIZED VIEW oslo_times AS SELECT * FROM clock;
CREATE STREAM by_day (seen TIMESTAMP, WATERMARK FOR seen LAG 1 SECOND) WITH (connector = 'file', path = 'days.jsonl');
CREATE MATERIALIZED VIEW oslo_days AS
SELECT window_start, window_end, COUNT(*) AS n FROM by_day GROUP BY TUMBLE(seen, 1 DAY);
SET time_zone = '+05:30';
CREATE MATERIALIZED VIEW india AS SELECT window_start, window_end, COUNT(*) AS n FROM by_day GROUP BY TUMBLE(seen, 30 MINUTES);
