CREATE STREAM orders (id INT, currency VARCHAR, ts TIMESTAMP, seen AS PROCTIME(), WATERMARK FOR ts LAG 0 SECONDS);
CREATE TABLE rates (currency VARCHAR, rate INT, ts TIMESTAMP, PRIMARY KEY (currency), WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW priced AS
SELECT o.id, r.rate FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON r.currency = o.currency;

INSERT INTO rates VALUES ('EUR', 10, '2026-01-01 00:00:10'), ('USD', 7, '2026-01-01 00:00:10'), ('EUR', 11, '2026-01-01 00:00:20');
INSERT INTO orders VALUES (1, 'EUR', '2026-01-01 00:00:05'), (2, 'EUR', '2026-01-01 00:00:15'), (3, 'EUR', '2026-01-01 00:00:20'), (4, 'USD', '2026-01-01 00:00:25');

-- An order waits until the table's watermark is past it. Of two versions of one time, the later written counts.
SELECT * FROM priced;
-- expect:
-- 1 | NULL
-- 2 | 10
INSERT INTO rates VALUES ('EUR', 12, '2026-01-01 00:00:20');
ADVANCE WATERMARK FOR rates TO '2026-01-01 00:00:30';
SELECT * FROM priced WHERE id > 2;
-- expect:
-- 3 | 12
-- 4 | 7

-- Every other query sees the current rows, and so does AS OF a processing time.
SELECT currency, rate FROM rates;
-- expect:
-- EUR | 12
-- USD | 7
SELECT MIN(rate) FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.seen USING (currency) WHERE currency = 'EUR';
-- expect:
-- 12
EXPLAIN SELECT rate FROM orders JOIN rates FOR SYSTEM_TIME AS OF PROCTIME() USING (currency) EMIT FINAL;
-- expect contains: lookup

-- Conditions test the version of that time. They never lead to an earlier one.
SELECT o.id, r.rate FROM orders o JOIN rates r FOR SYSTEM_TIME AS OF o.ts ON r.currency = o.currency AND r.rate < 11;
-- expect:
-- 2 | 10
-- 4 | 7
SELECT o.id FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts r ON o.currency = r.currency AND r.rate = o.id + 7;
-- expect nothing

-- A deletion takes effect just after the time that the table has reached.
DELETE FROM rates WHERE currency = 'USD';
INSERT INTO rates VALUES ('USD', 8, '2026-01-01 00:00:40');
INSERT INTO orders VALUES (5, 'USD', '2026-01-01 00:00:30'), (6, 'USD', '2026-01-01 00:00:31'), (7, 'USD', '2026-01-01 00:00:45');
-- A row that is written after it stays, though its time is earlier.
DELETE FROM rates WHERE currency = 'USD';
INSERT INTO rates VALUES ('USD', 9, '2026-01-01 00:00:40'), ('EUR', 13, '2026-01-01 00:00:50');
SELECT * FROM priced WHERE id > 4;
-- expect:
-- 5 | 7
-- 6 | NULL
-- 7 | 9

-- A quiet table stops holding the join back.
INSERT INTO orders VALUES (8, 'EUR', '2026-01-01 00:00:55'), (9, 'EUR', '2026-01-01 00:00:58');
ADVANCE CLOCK BY 30 SECONDS;
SELECT * FROM priced WHERE id > 7;
-- expect:
-- 8 | 13

-- The result has the left time. A query that ends may go by any time of the left side.
SELECT window_start, SUM(rate) FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts USING (currency) GROUP BY TUMBLE(o.ts, 30 SECONDS);
-- expect:
-- 2026-01-01 00:00:00 | 29
-- 2026-01-01 00:00:30 | 42
SELECT rate FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts - 10 SECONDS USING (currency) WHERE id = 3;
-- expect:
-- 10

-- A version that is behind is late, though it is the current row.
INSERT INTO rates VALUES ('EUR', 99, '2026-01-01 00:00:12');
SELECT rate FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts USING (currency) WHERE id = 2;
-- expect:
-- 10
-- expect warning: 1 late row of rates
SELECT source, reason FROM sys.rejected;
-- expect:
-- rates | late
SELECT currency, rate FROM BEHIND(rates);
-- expect:
-- EUR | 99

-- A job can write the versions, and passes its watermark on. Keys are widened.
CREATE STREAM changes (id INT, tier VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 10 SECONDS);
CREATE TABLE tiers (id INT PRIMARY KEY, tier VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = 'off');
CREATE JOB copying AS INSERT INTO tiers SELECT * FROM changes;
CREATE MATERIALIZED VIEW tiered AS SELECT o.id, tier FROM orders o JOIN tiers FOR SYSTEM_TIME AS OF o.ts t ON t.id = o.id DIV 100;
INSERT INTO changes VALUES (0, 'gold', '2026-01-01 00:00:18'), (0, 'tin', '2026-01-01 00:00:12'), (1, 'tin', '2026-01-01 00:00:32');
SELECT * FROM tiered;
-- expect:
-- 2 | tin
-- 3 | gold
CREATE JOB counting AS INSERT INTO tiers SELECT id, MAX(tier), MAX(ts) FROM changes GROUP BY id;
-- expect error: an updating result cannot go into tiers

SHOW CREATE rates;
-- expect contains: WATERMARK FOR ts LAG 0
EXPLAIN SELECT rate FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts USING (currency);
-- expect contains: each key's last version

CREATE TABLE plain (currency VARCHAR PRIMARY KEY, ts TIMESTAMP);
SELECT 1 FROM orders o JOIN plain FOR SYSTEM_TIME AS OF o.ts USING (currency);
-- expect error: plain keeps no versions
CREATE OR REPLACE TABLE plain (currency VARCHAR PRIMARY KEY, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
-- expect error: cannot add or remove the WATERMARK
CREATE TABLE wrong (currency VARCHAR PRIMARY KEY, WATERMARK FOR currency LAG 0 SECONDS);
-- expect error: an event time must be a TIMESTAMP
SELECT 1 FROM orders o JOIN changes FOR SYSTEM_TIME AS OF o.ts USING (id);
-- expect error: needs a table with a WATERMARK
SELECT 1 FROM orders o JOIN changes FOR SYSTEM_TIME AS OF o.seen USING (id);
-- expect error: is a lookup
SELECT 1 FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts ON rate = id;
-- expect error: needs the whole primary key of rates
SELECT 1 FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts - 1 SECOND USING (currency) EMIT FINAL;
-- expect error: needs a watermark
SELECT 1 FROM orders o FULL JOIN rates FOR SYSTEM_TIME AS OF o.ts USING (currency);
-- expect error: a FULL JOIN cannot have FOR SYSTEM_TIME AS OF
SELECT 1 FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts LAST 2 USING (currency);
-- expect error: cannot have WITHIN or LAST
SELECT 1 FROM rates FOR SYSTEM_TIME AS OF now();
-- expect error: after the name of a table that is joined
