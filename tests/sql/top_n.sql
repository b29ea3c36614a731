-- ROW_NUMBER and RANK with a limit.
CREATE STREAM bids (item VARCHAR, who VARCHAR, price INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS);
CREATE VIEW ranked AS SELECT *, ROW_NUMBER() OVER (PARTITION BY item ORDER BY price DESC) AS place FROM bids;

CREATE TABLE podium (item VARCHAR, place BIGINT, who VARCHAR, PRIMARY KEY (item, place));
CREATE JOB ranking AS INSERT INTO podium SELECT item, place, who FROM ranked WHERE place <= 2;
-- expect warning: keeps every key
CREATE TABLE latest (item VARCHAR, who VARCHAR, PRIMARY KEY (item));
CREATE JOB keep_last AS INSERT INTO latest SELECT item, who FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY item ORDER BY ts DESC) = 1;
-- The first row by event time is never replaced, so it can go into a stream.
CREATE STREAM firsts (item VARCHAR, who VARCHAR);
CREATE JOB keep_first AS INSERT INTO firsts
SELECT item, who FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY item ORDER BY ts) AS n FROM bids) WHERE n = 1;

INSERT INTO bids VALUES
  ('vase', 'bo', 20, '2026-01-01 00:00:02'), ('vase', 'al', 20, '2026-01-01 00:00:01'),
  ('vase', 'cy', 10, '2026-01-01 00:00:04'), ('lamp', 'al', 5, '2026-01-01 00:00:08');
SELECT * FROM podium;
-- expect:
-- vase | 1 | al
-- vase | 2 | bo
-- lamp | 1 | al
SELECT * FROM firsts;
-- expect:
-- vase | al

-- A behind row is ranked like any other.
INSERT INTO bids VALUES ('lamp', 'di', 7, '2026-01-01 00:01:10'), ('vase', 'ed', 30, '2026-01-01 00:00:00');
SELECT * FROM podium;
-- expect:
-- vase | 1 | ed
-- vase | 2 | al
-- lamp | 1 | di
-- lamp | 2 | al
SELECT * FROM latest;
-- expect:
-- vase | cy
-- lamp | di
SELECT * FROM firsts;
-- expect:
-- vase | al
-- lamp | al

SELECT who, RANK() OVER (PARTITION BY item ORDER BY price DESC) AS r FROM bids WHERE item = 'vase' QUALIFY r < 3;
-- expect:
-- ed | 1
-- al | 2
-- bo | 2
SELECT a.who, b.price FROM ranked a JOIN ranked b USING (item) WHERE a.place = 1 AND b.place BETWEEN 2 AND 2;
-- expect:
-- ed | 20
-- di | 5
EXPLAIN WITH r AS (SELECT who, place AS p FROM ranked) SELECT who FROM r WHERE 3 >= p;
-- expect contains: rank; keeps each key's rows up to rank 3 until the input ends

-- Within a window the result is final, and has the window's time.
CREATE STREAM busiest (item VARCHAR, bids BIGINT, window_end TIMESTAMP, WATERMARK FOR window_end LAG 0 SECONDS);
CREATE JOB windowed AS INSERT INTO busiest
SELECT item, COUNT(*), window_end FROM bids GROUP BY item, TUMBLE(ts, 1 MINUTE)
QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY COUNT(*) DESC) <= 1;
SELECT * FROM busiest;
-- expect:
-- vase | 3 | 2026-01-01 00:01:00

CREATE MATERIALIZED VIEW minutes AS SELECT item, window_start, MAX(price) AS most FROM bids GROUP BY item, TUMBLE(ts, 1 MINUTE);
CREATE MATERIALIZED VIEW dearest AS SELECT item, most FROM minutes QUALIFY RANK() OVER (PARTITION BY window_start ORDER BY most DESC) = 1;
SELECT * FROM dearest;
-- expect:
-- vase | 20

-- Over an updating result, a row that falls lets the next move up. The input's own key serves too.
CREATE TABLE scores (player VARCHAR, score INT, PRIMARY KEY (player));
CREATE TABLE leaders (player VARCHAR, place BIGINT, PRIMARY KEY (player));
CREATE JOB leading AS INSERT INTO leaders SELECT player, ROW_NUMBER() OVER (ORDER BY score DESC) AS place FROM scores QUALIFY place <= 2;
INSERT INTO scores VALUES ('al', 3), ('bo', 2), ('cy', 1);
INSERT INTO scores VALUES ('al', 0);
SELECT * FROM leaders;
-- expect:
-- bo | 1
-- cy | 2

CREATE JOB wrong AS INSERT INTO latest SELECT item, who FROM ranked WHERE place <= 2;
-- expect error: no key of its own
CREATE JOB wrong AS INSERT INTO firsts SELECT item, who FROM ranked WHERE place = 1;
-- expect error: write to a table with PRIMARY KEY (item)

-- By the clock, the last row is the last to arrive.
CREATE STREAM plain (k VARCHAR, v INT, at AS PROCTIME());
SET state_ttl = '1 minute';
CREATE MATERIALIZED VIEW current AS SELECT k, v FROM plain QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY at DESC) = 1;
CREATE MATERIALIZED VIEW opening AS SELECT k, v FROM plain QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY at) = 1;
INSERT INTO plain VALUES ('a', 2), ('a', 3), ('a', 1), ('b', 4);
SELECT * FROM current;
-- expect:
-- a | 1
-- b | 4

-- With state_ttl a quiet key leaves the result, and starts afresh.
ADVANCE CLOCK BY 2 MINUTES;
INSERT INTO plain VALUES ('a', 5);
SELECT * FROM current;
-- expect:
-- a | 5
SELECT * FROM opening;
-- expect:
-- a | 2
-- b | 4
-- a | 5
