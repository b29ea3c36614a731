-- AT TIME ZONE and convert_tz, in zones that come from a column.
CREATE STREAM s (ts TIMESTAMP, zone VARCHAR);
INSERT INTO s VALUES ('2026-07-01 22:30:00', 'Asia/Kolkata'), ('2026-07-01 22:30:00', '-08:00'), ('2026-01-01 22:30:00', 'Europe/Berlin'),
  ('2026-07-01 22:30:00', 'Europe/Berlin'), ('2026-07-01 22:30:00', NULL);

SELECT ts AT TIME ZONE zone, convert_tz(ts AT TIME ZONE zone, zone, 'UTC') = ts FROM s;
-- expect:
-- 2026-07-02 04:00:00 | true
-- 2026-07-01 14:30:00 | true
-- 2026-01-01 23:30:00 | true
-- 2026-07-02 00:30:00 | true
-- NULL | NULL

-- The reading does not depend on the zone that it is shown in.
SET time_zone = 'America/New_York';
SELECT hour(ts AT TIME ZONE 'Asia/Tokyo'), count(*) FROM s GROUP BY hour(timezone('Asia/Tokyo', ts));
-- expect:
-- 7 | 5

SELECT convert_tz('2026-03-05 19:00:00', 'Asia/Tokyo', 'UTC'), convert_tz(concat('2026-03-05 ', '19:00:00', left(zone, 0)), zone, 'UTC') FROM s WHERE zone = '-08:00';
-- expect:
-- 2026-03-05 10:00:00 | 2026-03-06 03:00:00

SELECT ts AT TIME ZONE 'Berlin' FROM s;
-- expect error: unknown time zone 'Berlin'

SELECT convert_tz('soon', 'UTC', zone) FROM s WHERE false;
-- expect error: cannot read 'soon' as TIMESTAMP

-- An offset may have seconds, as PostgreSQL's clients write those of long ago.
SET time_zone = 'UTC';
SELECT TIMESTAMP '1900-01-01 12:00:00+00:19:32';
-- expect:
-- 1900-01-01 11:40:28
