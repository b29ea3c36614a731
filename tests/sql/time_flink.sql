-- Flink's functions of time, with Java patterns.
SET time_zone = 'Asia/Shanghai';
CREATE STREAM s (ms BIGINT, t VARCHAR);
INSERT INTO s VALUES (1767225600500, '01.01.2026 08:00'), (-1, 'soon'), (NULL, NULL);

SELECT DATE_FORMAT(TO_TIMESTAMP_LTZ(ms, 3), 'yyyy-MM-dd''T''HH:mm:ss.SSSXXX'), FROM_UNIXTIME(ms / 1000), UNIX_TIMESTAMP(TO_TIMESTAMP_LTZ(ms)) FROM s;
-- expect:
-- 2026-01-01T08:00:00.500+08:00 | 2026-01-01 08:00:00 | 1767225600
-- 1970-01-01T07:59:59.999+08:00 | 1970-01-01 07:59:59 | -1
-- NULL | NULL | NULL

SELECT TO_TIMESTAMP(t, 'dd.MM.yyyy HH:mm'), TO_DATE(t, 'dd.MM.yyyy HH:mm'), UNIX_TIMESTAMP(t, 'dd.MM.yyyy HH:mm') FROM s;
-- expect:
-- 2026-01-01 08:00:00 | 2026-01-01 | 1767225600
-- NULL | NULL | NULL
-- NULL | NULL | NULL

SELECT UNIX_TIMESTAMP(), TO_TIMESTAMP_LTZ(1767225600000001000, 9);
-- expect:
-- 1767225600 | 2026-01-01 08:00:00.000001

SELECT TO_TIMESTAMP_LTZ(ms, 2) FROM s;
-- expect error: must be 0, 3, 6 or 9

SELECT DATE_FORMAT(now(), '%Y-%m-%d');
-- expect error: use strftime

SELECT DATE_FORMAT(now(), 'yyyy-MM-ddTHH');
-- expect error: put other letters in single quotes
