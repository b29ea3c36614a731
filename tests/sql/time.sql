-- Fractions print with 0, 3 or 6 digits, and an offset names an instant.
SELECT TIMESTAMP '2026-01-01 10:00:00.000', TIMESTAMP '2026-01-01T10:00:00.1+02:00', TIMESTAMP '1969-12-31 23:59:59.1234';
-- expect:
-- 2026-01-01 10:00:00 | 2026-01-01 08:00:00.100 | 1969-12-31 23:59:59.123400

CREATE STREAM t (ts TIMESTAMP);
INSERT INTO t VALUES ('2026-01-31 23:30:00');

-- The four spellings of a duration.
SELECT ts + 5 SECONDS = ts + INTERVAL 5 SECOND, ts + INTERVAL '5' SECOND = ts + INTERVAL '5 seconds', ts - 1 MILLISECOND FROM t;
-- expect:
-- true | true | 2026-01-31 23:29:59.999

-- A month or a year stops at the month's last day.
SELECT ts + 1 MONTH, TIMESTAMP '2024-02-29 00:00:00' + 1 YEAR, DATE '2026-03-01' - DATE '2026-01-01', DATE '2026-12-31' + 1 FROM t;
-- expect:
-- 2026-02-28 23:30:00 | 2025-02-28 00:00:00 | 59 | 2027-01-01
SELECT ts + 8000 YEARS FROM t;
-- expect error: overflow

-- Text and dates compare with times.
SELECT ts > '2026-01-31', ts < DATE '2026-02-01', date_trunc('week', ts), EXTRACT(HOUR FROM ts), strftime(ts, '%d/%m/%Y') FROM t;
-- expect:
-- true | true | 2026-01-26 00:00:00 | 23 | 31/01/2026

-- The zone changes how a stored instant is shown, and which day it is in.
SET time_zone = 'Europe/Berlin';
SELECT ts, CAST(ts AS DATE), date_trunc('month', ts), ts = '2026-02-01 00:30:00' FROM t;
-- expect:
-- 2026-02-01 00:30:00 | 2026-02-01 | 2026-02-01 00:00:00 | true

-- When the clocks go forward, a day is 23 hours.
SELECT TIMESTAMP '2026-03-28 12:00:00' + 1 DAY, TIMESTAMP '2026-03-28 12:00:00' + 24 HOURS;
-- expect:
-- 2026-03-29 12:00:00 | 2026-03-29 13:00:00

-- A test's clock stands at the start of 2026 in UTC.
SET time_zone = '+05:30';
SELECT now();
-- expect:
-- 2026-01-01 05:30:00
SET time_zone = 'Mars/Olympus';
-- expect error: unknown time zone
