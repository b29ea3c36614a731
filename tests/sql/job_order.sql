-- A job's output carries the job's order, so whatever reads it breaks ties as it would over a plain view.
CREATE STREAM orders (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = 'off');
CREATE STREAM payments (id INT, way VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = 'off');

CREATE MATERIALIZED VIEW paid AS SELECT o.id, p.way, o.ts FROM orders o LEFT JOIN payments p WITHIN 1 SECOND USING (id);
CREATE MATERIALIZED VIEW timeless AS SELECT o.id, p.way FROM orders o JOIN payments p WITHIN 1 SECOND USING (id);
CREATE STREAM copied (id INT, way VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE JOB copying AS INSERT INTO copied SELECT * FROM paid;

CREATE MATERIALIZED VIEW listed AS SELECT STRING_AGG(id || coalesce(way, '-'), ' ') AS ids FROM copied GROUP BY TUMBLE(ts, 1 MINUTE);
CREATE MATERIALIZED VIEW earliest AS SELECT id, way FROM DEDUP(paid, key => way, within => 1 MINUTE);
CREATE MATERIALIZED VIEW counted AS SELECT STRING_AGG(id, '') AS ids FROM paid GROUP BY TUMBLE(3 ROWS);
CREATE MATERIALIZED VIEW following AS SELECT id, LAG(id) OVER (ORDER BY ts) AS before FROM paid;

-- The payments come in another order than the orders, and 4 is never paid.
INSERT INTO orders SELECT id, '2026-01-01 00:00:00' FROM UNNEST([5, 4, 8, 1, 9]) AS id;
INSERT INTO payments VALUES (9, 'a', '2026-01-01 00:00:00');
INSERT INTO payments VALUES (1, 'b', '2026-01-01 00:00:00'), (8, 'b', '2026-01-01 00:00:00');
INSERT INTO payments VALUES (5, 'b', '2026-01-01 00:00:00'), (5, 'a', '2026-01-01 00:00:00');
ADVANCE WATERMARK FOR orders TO '2026-01-01 00:02:00';
ADVANCE WATERMARK FOR payments TO '2026-01-01 00:02:00';

SELECT * FROM listed;
-- expect:
-- 5b 5a 4- 8b 1b 9a

SELECT * FROM earliest;
-- expect:
-- 5 | b
-- 5 | a
-- 4 | NULL

SELECT * FROM counted;
-- expect:
-- 554
-- 819

SELECT * FROM following;
-- expect:
-- 5 | NULL
-- 5 | 5
-- 4 | 5
-- 8 | 4
-- 1 | 8
-- 9 | 1

-- So do aggregates and ORDER BY where the output has no event time.
SELECT STRING_AGG(id || way, ' '), FIRST_VALUE(id), LAST_VALUE(id) FROM timeless;
-- expect:
-- 5b 5a 8b 1b 9a | 5 | 9

SELECT id, way FROM timeless ORDER BY way LIMIT 4;
-- expect:
-- 5 | a
-- 9 | a
-- 5 | b
-- 8 | b

-- Inserted rows come before those of a job, whenever they came.
INSERT INTO copied VALUES (0, 'c', '2026-01-01 00:00:00');
SELECT STRING_AGG(id, '') FROM copied;
-- expect:
-- 0554819

-- A job that only passes rows on keeps the order of its splits and of a union's branches.
CREATE STREAM parts (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (partitions = 2);
CREATE MATERIALIZED VIEW passed AS SELECT * FROM parts UNION ALL SELECT -id, ts FROM parts;
INSERT INTO parts (id, ts, _partition) VALUES (3, '2026-01-01 00:00:00', 1);
INSERT INTO parts (id, ts, _partition) VALUES (1, '2026-01-01 00:00:00', 0), (4, '2026-01-01 00:00:00', 1);
INSERT INTO parts (id, ts, _partition) VALUES (2, '2026-01-01 00:00:00', 0);
SELECT STRING_AGG(id, ' ') FROM passed;
-- expect:
-- 1 2 3 4 -1 -2 -3 -4

-- With no watermark, turns are taken as the rows arrive, after a job too.
CREATE STREAM plain (id INT, way VARCHAR) WITH (partitions = 2);
CREATE MATERIALIZED VIEW relayed AS SELECT * FROM plain;
CREATE MATERIALIZED VIEW firsts AS SELECT * FROM DEDUP(relayed, key => id);
CREATE MATERIALIZED VIEW lasts AS SELECT * FROM relayed QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME() DESC) = 1;
INSERT INTO plain (id, way, _partition) VALUES (1, 'early', 1);
INSERT INTO plain (id, way, _partition) VALUES (1, 'late', 0);
SELECT f.way, l.way FROM firsts f JOIN lasts l USING (id);
-- expect:
-- early | late

-- A view of a RESEQUENCE is read in sequence, although its rows have a time.
CREATE STREAM events (k VARCHAR, seq INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW ordered AS SELECT * FROM RESEQUENCE(events, key => k, seq => seq, timeout => 30 SECONDS);
CREATE MATERIALIZED VIEW again AS SELECT k, seq, ts FROM ordered WHERE seq > 0;
CREATE MATERIALIZED VIEW pairs AS SELECT k, STRING_AGG(seq, '') AS numbers FROM again GROUP BY k, TUMBLE(2 ROWS);
CREATE MATERIALIZED VIEW opening AS SELECT seq FROM DEDUP(ordered, key => k, within => 1 MINUTE);
INSERT INTO events VALUES ('a', 4, '2026-01-01 00:00:01'), ('a', 2, '2026-01-01 00:00:02'), ('a', 3, '2026-01-01 00:00:03'), ('a', 1, '2026-01-01 00:00:04');
ADVANCE WATERMARK FOR events TO '2026-01-01 00:01:00';
SELECT STRING_AGG(seq, '') FROM ordered;
-- expect:
-- 1234

SELECT * FROM pairs;
-- expect:
-- a | 12
-- a | 34

SELECT * FROM opening;
-- expect:
-- 1

CREATE OR REPLACE MATERIALIZED VIEW again AS SELECT k, seq, ts FROM events;
-- expect error: its rows so far have another order

-- A join goes by its event time first, even if the view does not have that.
CREATE STREAM steps (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);
CREATE MATERIALIZED VIEW ids AS SELECT a.id FROM steps a JOIN steps b WITHIN 1 SECOND USING (id);
CREATE MATERIALIZED VIEW timed AS SELECT a.id, a.ts FROM steps a JOIN steps b WITHIN 1 SECOND USING (id);
INSERT INTO steps SELECT id, TIMESTAMP '2026-01-01 00:00:00' + id * INTERVAL 1 SECOND FROM UNNEST([6, 2, 3, 1, 5, 4]) AS id;
SELECT STRING_AGG(id, '') FROM ids;
-- expect:
-- 123456

-- LIMIT and INSERT take such rows in their order, and not as they are stored.
SELECT id FROM timed LIMIT 2;
-- expect:
-- 1
-- 2

CREATE STREAM strict (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO strict SELECT * FROM timed;
SELECT * FROM BEHIND(strict);
-- expect nothing

-- The rows of a replaced query come before those of the new one.
CREATE STREAM a (v INT);
CREATE STREAM b (v INT);
CREATE MATERIALIZED VIEW changed AS SELECT v FROM a UNION ALL SELECT v FROM b;
INSERT INTO a VALUES (1), (2);
CREATE OR REPLACE MATERIALIZED VIEW changed AS SELECT v FROM b;
INSERT INTO b VALUES (3), (4);
SELECT STRING_AGG(v, '') FROM changed;
-- expect:
-- 1234
