CREATE STREAM bid (auction INT, price INT, `dateTime` TIMESTAMP, WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND);
CREATE STREAM person (id INT, name VARCHAR, `dateTime` TIMESTAMP, WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND);
CREATE STREAM auction (seller INT, `dateTime` TIMESTAMP, WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND);

-- The auctions with the most bids in each window.
CREATE VIEW counts AS
SELECT auction, COUNT(*) AS num, window_start AS starttime, window_end AS endtime
FROM TABLE(HOP(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '5' SECOND, INTERVAL '10' SECOND))
GROUP BY auction, window_start, window_end;
CREATE VIEW hottest AS
SELECT c.endtime, c.auction, c.num FROM counts AS c
JOIN (SELECT MAX(n.num) AS most, n.starttime, n.endtime FROM counts AS n GROUP BY n.starttime, n.endtime) AS m
ON c.starttime = m.starttime AND c.endtime = m.endtime AND c.num >= m.most;
CREATE MATERIALIZED VIEW hot AS SELECT * FROM hottest;
CREATE MATERIALIZED VIEW hot_early AS SELECT * FROM hottest EMIT CHANGES;

-- The highest bid of each window.
CREATE MATERIALIZED VIEW highest AS
SELECT b.auction, b.price FROM bid b
JOIN (SELECT MAX(price) AS top, window_end AS `dateTime` FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND)) GROUP BY window_start, window_end) w
ON b.price = w.top WHERE b.`dateTime` BETWEEN w.`dateTime` - INTERVAL '10' SECOND AND w.`dateTime`;

INSERT INTO bid VALUES (1, 10, '2026-01-01 00:00:01'), (2, 30, '2026-01-01 00:00:06'), (2, 20, '2026-01-01 00:00:07'), (3, 5, '2026-01-01 00:00:14');
SELECT * FROM hot;
-- expect:
-- 2026-01-01 00:00:05 | 1 | 1
-- 2026-01-01 00:00:10 | 2 | 2
SELECT * FROM hot_early;
-- expect:
-- 2026-01-01 00:00:05 | 1 | 1
-- 2026-01-01 00:00:10 | 2 | 2
-- 2026-01-01 00:00:15 | 2 | 2
-- 2026-01-01 00:00:20 | 3 | 1
SELECT * FROM highest;
-- expect:
-- 2 | 30
EXPLAIN SELECT * FROM hottest EMIT FINAL;
-- expect contains: keeps each side's rows until the other side has closed their window

-- People who opened an auction in the window in which they came.
CREATE MATERIALIZED VIEW keen AS
SELECT p.id, p.name, p.starttime FROM (
  SELECT id, name, window_start AS starttime, window_end AS endtime
  FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND)) GROUP BY id, name, window_start, window_end
) p JOIN (
  SELECT seller, window_start AS starttime, window_end AS endtime
  FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND)) GROUP BY seller, window_start, window_end
) a ON p.id = a.seller AND p.starttime = a.starttime AND p.endtime = a.endtime;

-- An unmatched row comes once, when its window has closed, so it can go into a stream.
CREATE STREAM pairs (id INT, seller INT);
CREATE JOB pair AS INSERT INTO pairs
SELECT p.id, a.seller FROM TUMBLE(person, `dateTime`, 10 SECONDS) p FULL JOIN TUMBLE(auction, `dateTime`, 10 SECONDS) a
ON p.id = a.seller AND p.window_start = a.window_start;

-- The join passes the windows on.
CREATE MATERIALIZED VIEW met AS
SELECT window_end, COUNT(*) AS n FROM TUMBLE(person, `dateTime`, 10 SECONDS) JOIN TUMBLE(auction, `dateTime`, 10 SECONDS) USING (window_start, window_end)
GROUP BY window_end;

INSERT INTO person VALUES (1, 'ada', '2026-01-01 00:00:01'), (2, 'bo', '2026-01-01 00:00:09');
INSERT INTO auction VALUES (1, '2026-01-01 00:00:08'), (2, '2026-01-01 00:00:10');
SELECT * FROM pairs;
-- expect:
-- 1 | 1
SELECT * FROM met;
-- expect nothing

ADVANCE WATERMARK FOR person TO '2026-01-01 00:00:10';
ADVANCE WATERMARK FOR auction TO '2026-01-01 00:00:10';
SELECT * FROM keen;
-- expect:
-- 1 | ada | 2026-01-01 00:00:00
SELECT * FROM pairs;
-- expect:
-- 1 | 1
-- 2 | NULL
SELECT * FROM met;
-- expect:
-- 2026-01-01 00:00:10 | 2

ADVANCE WATERMARK FOR person TO '2026-01-01 00:00:20';
ADVANCE WATERMARK FOR auction TO '2026-01-01 00:00:20';
SELECT * FROM pairs WHERE id IS NULL;
-- expect:
-- NULL | 2

-- Nothing is left of the closed windows.
SELECT job, SUM(state_rows) FROM sys.operators WHERE job IN ('keen', 'pair', 'met') GROUP BY job;
-- expect:
-- keen | 0
-- pair | 0
-- met | 0
