-- The Nexmark queries that rank, in Flink's wording, as jobs.
CREATE STREAM auction (id BIGINT, itemName VARCHAR, seller BIGINT, `dateTime` TIMESTAMP(3), expires TIMESTAMP(3),
  WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND);
CREATE STREAM bid (auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` TIMESTAMP(3),
  WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND);

CREATE MATERIALIZED VIEW q6 AS
SELECT Q.seller, AVG(Q.price) OVER (PARTITION BY Q.seller ORDER BY Q.`dateTime` ROWS BETWEEN 10 PRECEDING AND CURRENT ROW) AS average
FROM (
  SELECT * FROM (
    SELECT A.id, A.seller, B.price, B.`dateTime`, ROW_NUMBER() OVER (PARTITION BY A.id, A.seller ORDER BY B.price DESC) AS rownum
    FROM auction AS A, bid AS B
    WHERE A.id = B.auction AND B.`dateTime` BETWEEN A.`dateTime` AND A.expires)
  WHERE rownum <= 1
) AS Q;

CREATE MATERIALIZED VIEW q9 AS
SELECT id, itemName, bidder, price FROM (
  SELECT A.*, B.auction, B.bidder, B.price, B.`dateTime` AS bid_dateTime,
    ROW_NUMBER() OVER (PARTITION BY A.id ORDER BY B.price DESC, B.`dateTime` ASC) AS rownum
  FROM auction A, bid B
  WHERE A.id = B.auction AND B.`dateTime` BETWEEN A.`dateTime` AND A.expires)
WHERE rownum <= 1;

CREATE MATERIALIZED VIEW q18 AS
SELECT auction, bidder, price
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY `dateTime` DESC) AS rank_number FROM bid)
WHERE rank_number <= 1;

CREATE MATERIALIZED VIEW q19 AS
SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) AS rank_number FROM bid)
WHERE rank_number <= 10;

INSERT INTO auction VALUES
  (1, 'vase', 7, '2026-01-01 00:00:00', '2026-01-01 00:00:30'), (2, 'lamp', 7, '2026-01-01 00:00:01', '2026-01-01 00:00:30');
INSERT INTO bid VALUES (1, 100, 10, '2026-01-01 00:00:02'), (2, 100, 50, '2026-01-01 00:00:03');
SELECT * FROM q6;
-- expect:
-- 7 | 10
-- 7 | 30

INSERT INTO bid VALUES (1, 101, 20, '2026-01-01 00:00:05'), (1, 102, 20, '2026-01-01 00:00:04'), (1, 100, 99, '2026-01-01 00:00:31');
SELECT * FROM q6;
-- expect:
-- 7 | 50
-- 7 | 35
SELECT * FROM q9;
-- expect:
-- 1 | vase | 102 | 20
-- 2 | lamp | 100 | 50
SELECT * FROM q18;
-- expect:
-- 1 | 100 | 99
-- 1 | 101 | 20
-- 1 | 102 | 20
-- 2 | 100 | 50
SELECT auction, rank_number, bidder FROM q19;
-- expect:
-- 1 | 1 | 100
-- 1 | 2 | 102
-- 1 | 3 | 101
-- 1 | 4 | 100
-- 2 | 1 | 100
