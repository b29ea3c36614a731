-- The queries also run on stsql as they are. Averages are of DOUBLEs, since Flink's AVG of integers is an integer.

-- What the benchmark's Flink edition turns on. Mini-batches also let aggregates run in two phases.
-- setting: table.exec.mini-batch.enabled = true
-- setting: table.exec.mini-batch.allow-latency = 2s
-- setting: table.exec.mini-batch.size = 50000
-- setting: table.optimizer.agg-phase-strategy = TWO_PHASE
-- setting: table.optimizer.distinct-agg.split.enabled = true

CREATE TABLE person (
  id BIGINT, name STRING, emailAddress STRING, creditCard STRING, city STRING, state STRING,
  `dateTime` TIMESTAMP(3), extra STRING,
  WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND
) WITH ($SOURCE(persons));

CREATE TABLE auction (
  id BIGINT, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT,
  `dateTime` TIMESTAMP(3), expires TIMESTAMP(3), seller BIGINT, category BIGINT, extra STRING,
  WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND
) WITH ($SOURCE(auctions));

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING,
  `dateTime` TIMESTAMP(3), extra STRING,
  WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND
) WITH ($SOURCE(bids));

CREATE TABLE side_input (`key` BIGINT, `value` STRING)
  WITH ('connector' = 'lookup-file', 'path' = '$DATA/side_input.csv');

CREATE VIEW clocked_bid AS SELECT *, PROCTIME() AS seen FROM bid;

-- query: q0
-- Every bid as it is.
SELECT auction, bidder, price, `dateTime`, extra FROM bid;

-- query: q1
-- Every bid, with its price in euros.
SELECT auction, bidder, 0.908 * price AS price, `dateTime`, extra FROM bid;

-- query: q2
-- The bids for a few auctions.
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0;

-- query: q3
-- Who in three states is selling in one category.
SELECT p.name, p.city, p.state, a.id
FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- query: q4
-- The average winning price in each category.
SELECT category, AVG(CAST(winning AS DOUBLE)) AS average
FROM (
  SELECT a.category, MAX(b.price) AS winning
  FROM auction a, bid b
  WHERE b.auction = a.id AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
  GROUP BY a.id, a.category
) AS sales
GROUP BY category;

-- query: q5
-- The auctions with the most bids in the last 10 seconds, every 2 seconds.
SELECT counted.auction, counted.bids
FROM (
  SELECT auction, COUNT(*) AS bids, window_start, window_end
  FROM TABLE(HOP(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY auction, window_start, window_end
) AS counted
JOIN (
  SELECT MAX(bids) AS most, window_start, window_end
  FROM (
    SELECT COUNT(*) AS bids, window_start, window_end
    FROM TABLE(HOP(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
    GROUP BY auction, window_start, window_end
  ) AS counts
  GROUP BY window_start, window_end
) AS peak
ON counted.window_start = peak.window_start AND counted.window_end = peak.window_end AND counted.bids >= peak.most;

-- query: q6
-- At each sale, the average price of that seller's last ten.
-- To settle ties, the earlier of two equal bids wins, and sales of one millisecond go by id.
-- unsupported: its planner fails on this OVER
SELECT seller, AVG(CAST(price AS DOUBLE)) OVER (PARTITION BY seller ORDER BY `dateTime`, id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS average
FROM (
  SELECT a.id, a.seller, b.price, b.`dateTime`,
         ROW_NUMBER() OVER (PARTITION BY a.id, a.seller ORDER BY b.price DESC, b.`dateTime`) AS place
  FROM auction a, bid b
  WHERE b.auction = a.id AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
) AS ranked
WHERE place = 1;

-- query: q7
-- The highest bids of every 10 seconds. As in the benchmark, an equal bid at the window's very end counts too.
SELECT b.auction, b.price, b.bidder, b.`dateTime`, b.extra
FROM bid b, (
  SELECT MAX(price) AS highest, window_end AS closed
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
  GROUP BY window_start, window_end
) AS peak
WHERE b.price = peak.highest AND b.`dateTime` BETWEEN peak.closed - INTERVAL '10' SECOND AND peak.closed;

-- query: q8
-- People who opened an auction in the same 10 seconds in which they joined.
SELECT p.id, p.name, p.window_start
FROM (
  SELECT id, name, window_start, window_end
  FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
  GROUP BY id, name, window_start, window_end
) AS p
JOIN (
  SELECT seller, window_start, window_end
  FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
  GROUP BY seller, window_start, window_end
) AS a
ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;

-- query: q9
-- Each auction with its winning bid: the highest, and of those the earliest.
-- The last sort key only settles ties.
SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
       auction, bidder, price, bid_dateTime, bid_extra
FROM (
  SELECT a.*, b.auction, b.bidder, b.price, b.`dateTime` AS bid_dateTime, b.extra AS bid_extra,
         ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`, b.extra) AS place
  FROM auction a, bid b
  WHERE b.auction = a.id AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
) AS ranked
WHERE place = 1;

-- query: q10
-- Every bid, written to a folder for its minute.
-- folders: dt, hm
SELECT auction, bidder, price, `dateTime`, extra, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS dt, DATE_FORMAT(`dateTime`, 'HH:mm') AS hm
FROM bid;

-- query: q11
-- The bids in each of a bidder's sessions.
SELECT bidder, COUNT(*) AS bids,
       SESSION_START(`dateTime`, INTERVAL '10' SECOND) AS opened, SESSION_END(`dateTime`, INTERVAL '10' SECOND) AS closed
FROM bid
GROUP BY bidder, SESSION(`dateTime`, INTERVAL '10' SECOND);

-- query: q12
-- Each bidder's bids in every 10 seconds of the clock.
-- The windows differ from run to run, so only a bidder's total can be compared.
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TABLE(TUMBLE(TABLE clocked_bid, DESCRIPTOR(seen), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end;

-- query: q13
-- Every bid, with a value looked up in a file.
SELECT b.auction, b.bidder, b.price, b.`dateTime`, s.`value`
FROM (SELECT *, PROCTIME() AS seen FROM bid) AS b
JOIN side_input FOR SYSTEM_TIME AS OF b.seen AS s ON s.`key` = MOD(b.auction, 10000);

-- query: q14
-- Bids in a range of prices, with their time of day and how many c's their padding has.
SELECT auction, bidder, 0.908 * price AS price,
       CASE WHEN HOUR(`dateTime`) BETWEEN 8 AND 18 THEN 'dayTime'
            WHEN HOUR(`dateTime`) <= 6 OR HOUR(`dateTime`) >= 20 THEN 'nightTime'
            ELSE 'otherTime' END AS bidTimeType,
       `dateTime`, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS c_counts
FROM bid
WHERE 0.908 * bid.price > 1000000 AND 0.908 * bid.price < 50000000;

-- query: q15
-- Each day's bids, bidders and auctions, in three ranges of price.
SELECT DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS bid_day,
       COUNT(*) AS total_bids,
       COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
       COUNT(DISTINCT bidder) AS total_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS rank1_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS rank3_bidders,
       COUNT(DISTINCT auction) AS total_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS rank1_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS rank3_auctions
FROM bid
GROUP BY DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- query: q16
-- The same for each channel.
SELECT channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS bid_day, MAX(DATE_FORMAT(`dateTime`, 'HH:mm')) AS last_minute,
       COUNT(*) AS total_bids,
       COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
       COUNT(DISTINCT bidder) AS total_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS rank1_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS rank3_bidders,
       COUNT(DISTINCT auction) AS total_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS rank1_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS rank3_auctions
FROM bid
GROUP BY channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- query: q17
-- Each auction's bids and prices, by day.
SELECT auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS bid_day,
       COUNT(*) AS total_bids,
       COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
       MIN(price) AS lowest, MAX(price) AS highest, AVG(CAST(price AS DOUBLE)) AS average, SUM(price) AS total
FROM bid
GROUP BY auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- query: q18
-- Each bidder's last bid for each auction.
SELECT auction, bidder, price, channel, url, `dateTime`, extra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY `dateTime` DESC) AS place FROM bid) AS ranked
WHERE place = 1;

-- query: q19
-- The ten highest bids for each auction.
-- The last sort key only settles ties.
SELECT *
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, extra) AS place FROM bid) AS ranked
WHERE place <= 10;

-- query: q20
-- The bids in one category, each with its auction.
SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.`dateTime` AS bid_dateTime, b.extra AS bid_extra,
       a.itemName, a.description, a.initialBid, a.reserve, a.`dateTime`, a.expires, a.seller, a.category, a.extra
FROM bid b JOIN auction a ON a.id = b.auction
WHERE a.category = 10;

-- query: q21
-- The bids whose channel has an id, with that id.
-- With no match REGEXP_EXTRACT is NULL in Flink, and empty in stsql and DuckDB. Neither passes <> ''.
SELECT auction, bidder, price, channel,
       CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
            ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) END AS channel_id
FROM bid
WHERE LOWER(channel) IN ('apple', 'google', 'facebook', 'baidu') OR REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) <> '';

-- query: q22
-- Every bid, with the three folders of its URL.
SELECT auction, bidder, price, channel,
       SPLIT_INDEX(url, '/', 3) AS dir1, SPLIT_INDEX(url, '/', 4) AS dir2, SPLIT_INDEX(url, '/', 5) AS dir3
FROM bid;
