CREATE STREAM orders (id INT, who VARCHAR, amount INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM clicks (who VARCHAR, page VARCHAR, price INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE MATERIALIZED VIEW led AS SELECT o.id, c.page FROM orders o LEFT JOIN clicks c LAST 1 ON c.who = o.who;
-- expect warning: it keeps rows of every key

INSERT INTO clicks VALUES
  ('ann', 'home', 1, '2026-01-01 00:00:10'), ('ann', 'hats', 9, '2026-01-01 00:00:20'), ('ann', 'caps', 5, '2026-01-01 00:00:20'),
  (NULL, 'help', 0, '2026-01-01 00:00:25'), ('bob', 'home', 1, '2026-01-01 00:00:30');
INSERT INTO orders VALUES (1, 'ann', 9, '2026-01-01 00:00:20'), (2, 'bob', 3, '2026-01-01 00:00:29'), (3, NULL, 1, '2026-01-01 00:00:29'), (4, 'bob', 1, '2026-01-01 00:00:30');

-- Order 4 waits, since another click of its time may come. Of two clicks of one time, the later written is the last.
SELECT * FROM led;
-- expect:
-- 1 | caps
-- 2 | NULL
-- 3 | NULL
INSERT INTO clicks VALUES ('bob', 'bags', 2, '2026-01-01 00:00:30'), ('bob', 'exit', 0, '2026-01-01 00:00:31');
SELECT * FROM led WHERE id = 4;
-- expect:
-- 4 | bags

SELECT o.id, c.page FROM orders o JOIN clicks c LAST 2 USING (who);
-- expect:
-- 1 | hats
-- 1 | caps
-- 4 | home
-- 4 | bags

-- ON takes part in the choice, and WHERE filters what was chosen.
SELECT o.id, c.page FROM orders o JOIN clicks c LAST 1 ON c.who = o.who AND c.page LIKE 'h%';
-- expect:
-- 1 | hats
-- 4 | home
SELECT o.id, c.page FROM orders o JOIN clicks c LAST 1 ON c.who = o.who WHERE c.page LIKE 'h%';
-- expect nothing
SELECT o.id, c.page FROM orders o JOIN clicks c LAST 1 ON c.who = o.who AND c.price = o.amount;
-- expect:
-- 1 | hats
-- 4 | home
SELECT o.id, c.page FROM orders o JOIN clicks c LAST 1 ON c.who = o.who WHERE c.price = o.amount;
-- expect nothing

-- A bound may reach forwards, however it is written.
SELECT o.id, c.page FROM orders o JOIN clicks c WITHIN 1 SECOND LAST 1 ON c.who = o.who;
-- expect:
-- 1 | caps
-- 2 | bags
-- 4 | exit
SELECT o.id, c.page FROM orders o JOIN clicks c LAST 1 ON c.who = o.who AND c.ts BETWEEN o.ts + 1 SECOND AND o.ts + 1 MINUTE;
-- expect:
-- 2 | exit
-- 4 | exit

-- Joins chain, and the result has the left time.
SELECT window_start, COUNT(*), MAX(p.id) FROM orders o
JOIN clicks c LAST 3 ON c.who = o.who
LEFT JOIN orders p WITHIN 1 MINUTE LAST 1 ON p.who = c.who AND p.id <> o.id
GROUP BY TUMBLE(o.ts, 10 SECONDS);
-- expect:
-- 2026-01-01 00:00:20 | 3 | NULL
-- 2026-01-01 00:00:30 | 2 | 2

-- Behind rows of either side are late.
INSERT INTO clicks VALUES ('bob', 'slow', 0, '2026-01-01 00:00:28');
INSERT INTO orders VALUES (5, 'ann', 1, '2026-01-01 00:00:21');
SELECT o.id, c.page FROM orders o LEFT JOIN clicks c LAST 1 ON c.who = o.who WHERE o.id IN (2, 5);
-- expect:
-- 2 | NULL
-- expect warning: 1 late row of clicks
SELECT source, reason FROM sys.rejected;
-- expect:
-- clicks | late
-- orders | late

-- With no watermark, order does not matter. A condition is not tried on rows before the last partner.
CREATE STREAM trades (n INT, ts TIMESTAMP);
CREATE STREAM quotes (bid VARCHAR, ts TIMESTAMP);
INSERT INTO trades VALUES (6, '2026-01-01 00:00:09'), (1, '2026-01-01 00:00:02');
INSERT INTO quotes VALUES ('1', '2026-01-01 00:00:03'), ('junk', '2026-01-01 00:00:01'), ('7', '2026-01-01 00:00:02');
SELECT n, bid FROM trades JOIN quotes LAST 1 ON CAST(bid AS INT) > n;
-- expect:
-- 6 | 7
-- 1 | 7
SELECT n, bid FROM trades JOIN quotes LAST 2 ON CAST(bid AS INT) > n;
-- expect error: junk

-- state_ttl bounds how old a partner can be.
CREATE MATERIALIZED VIEW fresh WITH (state_ttl = '5 seconds') AS SELECT o.id, c.page FROM orders o JOIN clicks c LAST 3 ON c.who = o.who AND o.id = 1;
SELECT * FROM fresh;
-- expect:
-- 1 | hats
-- 1 | caps

EXPLAIN SELECT o.id FROM orders o JOIN clicks c LAST 3 ON c.who = o.who;
-- expect contains: each key's last 3 right rows
SELECT n FROM trades JOIN quotes LAST 1 ON TRUE EMIT FINAL;
-- expect error: LAST n needs a watermark
SELECT 1 FROM orders o FULL JOIN clicks c LAST 1 ON c.who = o.who;
-- expect error: a FULL JOIN cannot have LAST n
SELECT 1 FROM orders o JOIN clicks c LAST 0 ON c.who = o.who;
-- expect error: LAST 0
SELECT 1 FROM orders o JOIN (SELECT who, MAX(ts) AS ts FROM clicks GROUP BY who) c LAST 1 ON c.who = o.who EMIT CHANGES;
-- expect error: another updating input is not supported
