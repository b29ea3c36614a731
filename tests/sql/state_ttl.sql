CREATE STREAM s (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM t (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM untimed (k VARCHAR);

CREATE MATERIALIZED VIEW forever AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
-- expect warning: state_ttl
CREATE MATERIALIZED VIEW both_sides AS SELECT s.k FROM s JOIN t USING (k);
-- expect warning: a join with no time bound can grow without bound
CREATE MATERIALIZED VIEW users AS SELECT COUNT(DISTINCT k) AS n FROM s;
-- expect warning: keeps every value

CREATE MATERIALIZED VIEW recent WITH (state_ttl = '10 seconds') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
SET state_ttl = '10 seconds';
CREATE MATERIALIZED VIEW firsts AS SELECT DISTINCT k FROM s;
CREATE MATERIALIZED VIEW near AS SELECT s.k FROM s JOIN t USING (k);
CREATE MATERIALIZED VIEW by_clock AS SELECT k, COUNT(*) AS n FROM untimed GROUP BY k;
SET state_ttl = 'off';

INSERT INTO s VALUES ('a', '2026-01-01 00:00:00'), ('b', '2026-01-01 00:00:01'), ('a', '2026-01-01 00:00:10');
SELECT * FROM recent;
-- expect:
-- a | 2
-- b | 1

-- A quiet key's row is taken back, and the key starts afresh if it comes again.
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:12';
SELECT * FROM recent;
-- expect:
-- a | 2
INSERT INTO s VALUES ('b', '2026-01-01 00:00:30');
SELECT * FROM recent;
-- expect:
-- b | 1
SELECT * FROM forever;
-- expect:
-- a | 2
-- b | 2
SELECT * FROM firsts;
-- expect:
-- a
-- b
-- b
SELECT state_rows FROM sys.jobs WHERE name = 'recent';
-- expect:
-- 1

-- In a join it acts as WITHIN.
INSERT INTO t VALUES ('b', '2026-01-01 00:00:25');
SELECT * FROM near;
-- expect:
-- b
SELECT COUNT(*) FROM both_sides;
-- expect:
-- 2

-- With no watermark the clock counts.
INSERT INTO untimed VALUES ('x');
ADVANCE CLOCK BY 6 SECONDS;
INSERT INTO untimed VALUES ('y');
ADVANCE CLOCK BY 6 SECONDS;
SELECT * FROM by_clock;
-- expect:
-- y | 1

-- A query that ends forgets nothing.
SET state_ttl = '1 second';
SELECT k, COUNT(*) FROM s GROUP BY k;
-- expect:
-- a | 2
-- b | 2
EXPLAIN SELECT k, COUNT(*) FROM s GROUP BY k EMIT CHANGES;
-- expect contains: keeps each key until the watermark of ts is 1 SECOND past its last row (state_ttl)
SET state_ttl = '0 seconds';
-- expect error: longer than 0
