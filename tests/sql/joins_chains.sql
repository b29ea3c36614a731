CREATE STREAM o (id INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM p (id INT, paid INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
CREATE STREAM d (id INT, code VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
INSERT INTO o VALUES (1, '2026-01-01 00:00:01'), (2, '2026-01-01 00:00:08'), (3, '2026-01-01 00:00:12');
INSERT INTO p VALUES (1, 10, '2026-01-01 00:00:03'), (2, 20, '2026-01-01 00:00:13'), (4, 40, '2026-01-01 00:00:30');
INSERT INTO d VALUES (1, 'x', '2026-01-01 00:00:11'), (2, 'y', '2026-01-01 00:00:19'), (3, 'z', '2026-01-01 00:00:20'), (4, 'w', '2026-01-01 00:00:35');

-- Every bound counts from the first stream: y is 6 s after its payment but 11 s after its order.
SELECT o.id, paid, code FROM o JOIN p WITHIN 5 SECONDS ON p.id = o.id JOIN d WITHIN 10 SECONDS ON d.id = p.id;
-- expect:
-- 1 | 10 | x

SELECT o.id, paid, code FROM o LEFT JOIN p WITHIN 5 SECONDS ON p.id = o.id LEFT JOIN d WITHIN 10 SECONDS ON d.id = o.id;
-- expect:
-- 1 | 10 | x
-- 2 | 20 | NULL
-- 3 | NULL | z

-- Payment 4 has no order, so its own time counts.
SELECT id, paid, code FROM o FULL JOIN p WITHIN 5 SECONDS USING (id) FULL JOIN d WITHIN 10 SECONDS USING (id);
-- expect:
-- 1 | 10 | x
-- 2 | 20 | NULL
-- 2 | NULL | y
-- 3 | NULL | z
-- 4 | 40 | w

-- BETWEEN can count from any stream.
SELECT o.id, code FROM o JOIN p WITHIN 5 SECONDS ON p.id = o.id JOIN d ON d.id = o.id AND d.ts BETWEEN p.ts AND p.ts + 7 SECONDS;
-- expect:
-- 2 | y

-- Four streams, one of them twice.
SELECT o.id, later.id FROM o
JOIN p WITHIN 5 SECONDS ON p.id = o.id
JOIN d WITHIN 20 SECONDS ON d.id = o.id
JOIN o later WITHIN (0 SECONDS, 5 SECONDS) ON later.id = o.id + 1;
-- expect:
-- 2 | 3

-- A window after inner joins may follow any side's time.
SELECT second(window_start), SUM(paid) FROM o JOIN p WITHIN 5 SECONDS ON p.id = o.id GROUP BY TUMBLE(p.ts, 10 SECONDS);
-- expect:
-- 0 | 10
-- 10 | 20

SELECT second(window_start), SUM(paid) FROM o JOIN p WITHIN 5 SECONDS ON p.id = o.id JOIN d WITHIN 20 SECONDS ON d.id = o.id
GROUP BY HOP(d.ts, 5 SECONDS, 10 SECONDS);
-- expect:
-- 5 | 10
-- 10 | 30
-- 15 | 20

-- A view of a join can be joined again.
CREATE VIEW paid_orders AS SELECT o.id, o.ts, paid FROM o JOIN p WITHIN 5 SECONDS ON p.id = o.id;
SELECT code, paid FROM d LEFT JOIN paid_orders v WITHIN (10 SECONDS, 0 SECONDS) ON v.id = d.id;
-- expect:
-- x | 10
-- y | NULL
-- z | NULL
-- w | NULL

-- A union as one side.
SELECT o.id, kind FROM o
JOIN (SELECT id, 'paid' AS kind, ts FROM p UNION ALL SELECT id, 'sent', ts FROM d) e WITHIN 8 SECONDS ON e.id = o.id;
-- expect:
-- 1 | paid
-- 2 | paid
-- 3 | sent

-- Window results joined with each other, and with the rows that they count.
CREATE VIEW placed AS SELECT window_start, window_end, window_time, COUNT(*) AS n FROM o GROUP BY TUMBLE(ts, 10 SECONDS);
CREATE VIEW takings AS SELECT window_start, window_end, window_time, SUM(paid) AS total FROM p GROUP BY TUMBLE(ts, 10 SECONDS);
SELECT second(window_start), n, total FROM placed FULL JOIN takings USING (window_start, window_end);
-- expect:
-- 0 | 2 | 10
-- 10 | 1 | 20
-- 30 | NULL | 40

SELECT n, total FROM placed JOIN takings WITHIN 0 SECONDS ON true;
-- expect:
-- 2 | 10
-- 1 | 20

SELECT id, n FROM o JOIN placed w WITHIN (0 SECONDS, 10 SECONDS) ON o.ts >= w.window_start;
-- expect:
-- 1 | 2
-- 2 | 2
-- 3 | 1

-- Each side keeps its origin.
SELECT e._line, f._line, right(f._file, 5) FROM 'data/events.jsonl' e JOIN 'data/events_split' f WITHIN 9 SECONDS ON e.id = f.id;
-- expect:
-- 2 | 3 | a.csv
-- 3 | 2 | b.csv
-- 4 | 3 | b.csv

-- A window follows a side's watermark through any number of joins, also if the first stream has none.
CREATE STREAM unmarked (k INT, ts TIMESTAMP);
CREATE STREAM marked (k INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND);
INSERT INTO unmarked VALUES (1, '2026-01-01 00:00:10');
INSERT INTO marked VALUES (1, '2026-01-01 00:00:13'), (1, '2026-01-01 00:00:10');
SELECT window_start, COUNT(*) FROM unmarked a JOIN marked b WITHIN 5 SECONDS ON a.k = b.k JOIN unmarked c WITHIN 5 SECONDS ON a.k = c.k
GROUP BY TUMBLE(b.ts, 1 SECOND);
-- expect:
-- 2026-01-01 00:00:13 | 1
-- expect warning: 1 late row
