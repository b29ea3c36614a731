CREATE VIEW person AS
SELECT * FROM read_ndjson('$DATA/persons/*.jsonl', columns = {
  id: 'BIGINT', name: 'VARCHAR', emailAddress: 'VARCHAR', creditCard: 'VARCHAR', city: 'VARCHAR', state: 'VARCHAR',
  dateTime: 'TIMESTAMP', extra: 'VARCHAR'});

CREATE VIEW auction AS
SELECT * FROM read_ndjson('$DATA/auctions/*.jsonl', columns = {
  id: 'BIGINT', itemName: 'VARCHAR', description: 'VARCHAR', initialBid: 'BIGINT', reserve: 'BIGINT',
  dateTime: 'TIMESTAMP', expires: 'TIMESTAMP', seller: 'BIGINT', category: 'BIGINT', extra: 'VARCHAR'});

CREATE VIEW bid AS
SELECT * FROM read_ndjson('$DATA/bids/*.jsonl', columns = {
  auction: 'BIGINT', bidder: 'BIGINT', price: 'BIGINT', channel: 'VARCHAR', url: 'VARCHAR',
  dateTime: 'TIMESTAMP', extra: 'VARCHAR'});

CREATE VIEW side_input AS
SELECT * FROM read_csv('$DATA/side_input.csv', header = true, columns = {key: 'BIGINT', value: 'VARCHAR'});

-- query: q0
-- Every bid as it is.
SELECT auction, bidder, price, dateTime, extra FROM bid;

-- query: q1
-- Every bid, with its price in euros.
SELECT auction, bidder, 0.908 * price AS price, dateTime, extra FROM bid;

-- query: q2
-- The bids for a few auctions.
SELECT auction, price FROM bid WHERE auction % 123 = 0;

-- query: q3
-- Who in three states is selling in one category.
SELECT p.name, p.city, p.state, a.id
FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- query: q4
-- The average winning price in each category.
SELECT category, AVG(winning::DOUBLE) AS average
FROM (
  SELECT a.category, MAX(b.price) AS winning
  FROM auction a JOIN bid b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
  GROUP BY a.id, a.category
) AS sales
GROUP BY category;

-- query: q5
-- The auctions with the most bids in the last 10 seconds, every 2 seconds.
WITH slides AS (
  SELECT auction, time_bucket(INTERVAL 2 SECONDS, dateTime) AS slide_start, COUNT(*) AS bids FROM bid GROUP BY ALL
), windows AS (
  SELECT auction, slide_start - to_seconds(back) AS window_start, SUM(bids) AS bids
  FROM slides CROSS JOIN range(0, 10, 2) AS offsets(back)
  GROUP BY ALL
)
SELECT auction, bids FROM windows QUALIFY bids = MAX(bids) OVER (PARTITION BY window_start);

-- query: q6
-- At each sale, the average price of that seller's last ten.
-- To settle ties, the earlier of two equal bids wins, and sales of one millisecond go by id.
SELECT seller, AVG(price::DOUBLE) OVER (PARTITION BY seller ORDER BY dateTime, id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS average
FROM (
  SELECT a.id, a.seller, b.price, b.dateTime
  FROM auction a JOIN bid b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
  QUALIFY ROW_NUMBER() OVER (PARTITION BY a.id, a.seller ORDER BY b.price DESC, b.dateTime) = 1
) AS sales;

-- query: q7
-- The highest bids of every 10 seconds. As in the benchmark, an equal bid at the window's very end counts too.
SELECT b.auction, b.price, b.bidder, b.dateTime, b.extra
FROM bid b
JOIN (
  SELECT MAX(price) AS highest, time_bucket(INTERVAL 10 SECONDS, dateTime) + INTERVAL 10 SECONDS AS window_end
  FROM bid
  GROUP BY ALL
) AS peak ON b.price = peak.highest AND b.dateTime BETWEEN peak.window_end - INTERVAL 10 SECONDS AND peak.window_end;

-- query: q8
-- People who opened an auction in the same 10 seconds in which they joined.
SELECT p.id, p.name, p.window_start
FROM (SELECT DISTINCT id, name, time_bucket(INTERVAL 10 SECONDS, dateTime) AS window_start FROM person) AS p
JOIN (SELECT DISTINCT seller, time_bucket(INTERVAL 10 SECONDS, dateTime) AS window_start FROM auction) AS a
  ON p.id = a.seller AND p.window_start = a.window_start;

-- query: q9
-- Each auction with its winning bid: the highest, and of those the earliest.
-- The last sort key only settles ties.
SELECT a.*, b.auction, b.bidder, b.price, b.dateTime AS bid_dateTime, b.extra AS bid_extra
FROM auction a JOIN bid b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
QUALIFY ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.dateTime, b.extra) = 1;

-- query: q10
-- Every bid, written to a folder for its minute.
SELECT auction, bidder, price, dateTime, extra, strftime(dateTime, '%Y-%m-%d') AS dt, strftime(dateTime, '%H:%M') AS hm
FROM bid;

-- query: q11
-- The bids in each of a bidder's sessions.
WITH gaps AS (
  SELECT bidder, dateTime, dateTime - LAG(dateTime) OVER (PARTITION BY bidder ORDER BY dateTime) AS gap FROM bid
), numbered AS (
  SELECT bidder, dateTime, COUNT(*) FILTER (gap > INTERVAL 10 SECONDS) OVER (PARTITION BY bidder ORDER BY dateTime) AS session
  FROM gaps
)
SELECT bidder, COUNT(*), MIN(dateTime), MAX(dateTime) + INTERVAL 10 SECONDS FROM numbered GROUP BY bidder, session;

-- query: q12
-- Each bidder's bids in every 10 seconds of the clock.
-- The windows differ from run to run, so only a bidder's total can be compared.
-- result: tally
SELECT bidder, COUNT(*) AS bids FROM bid GROUP BY bidder;

-- query: q13
-- Every bid, with a value looked up in a file.
SELECT b.auction, b.bidder, b.price, b.dateTime, s.value
FROM bid b JOIN side_input s ON s.key = b.auction % 10000;

-- query: q14
-- Bids in a range of prices, with their time of day and how many c's their padding has.
SELECT auction, bidder, 0.908 * price AS price,
       CASE WHEN HOUR(dateTime) BETWEEN 8 AND 18 THEN 'dayTime'
            WHEN HOUR(dateTime) <= 6 OR HOUR(dateTime) >= 20 THEN 'nightTime'
            ELSE 'otherTime' END AS bidTimeType,
       dateTime, extra, LENGTH(extra) - LENGTH(REPLACE(extra, 'c', '')) AS c_counts
FROM bid
WHERE 0.908 * bid.price > 1000000 AND 0.908 * bid.price < 50000000;

-- query: q15
-- Each day's bids, bidders and auctions, in three ranges of price.
SELECT strftime(dateTime, '%Y-%m-%d') AS bid_day,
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
GROUP BY strftime(dateTime, '%Y-%m-%d');

-- query: q16
-- The same for each channel.
SELECT channel, strftime(dateTime, '%Y-%m-%d') AS bid_day, MAX(strftime(dateTime, '%H:%M')) AS last_minute,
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
GROUP BY channel, strftime(dateTime, '%Y-%m-%d');

-- query: q17
-- Each auction's bids and prices, by day.
SELECT auction, strftime(dateTime, '%Y-%m-%d') AS bid_day,
       COUNT(*) AS total_bids,
       COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
       MIN(price) AS lowest, MAX(price) AS highest, AVG(price::DOUBLE) AS average, SUM(price) AS total
FROM bid
GROUP BY auction, strftime(dateTime, '%Y-%m-%d');

-- query: q18
-- Each bidder's last bid for each auction.
-- Of bids in one millisecond, stsql takes the first in the order of the files.
SELECT auction, bidder, price, channel, url, dateTime, extra
FROM (SELECT *, ROW_NUMBER() OVER () AS position FROM bid)
QUALIFY ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY dateTime DESC, position) = 1;

-- query: q19
-- The ten highest bids for each auction.
-- The last sort key only settles ties.
SELECT auction, bidder, price, channel, url, dateTime, extra,
       ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, extra) AS place
FROM bid
QUALIFY place <= 10;

-- query: q20
-- The bids in one category, each with its auction.
SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.dateTime AS bid_dateTime, b.extra AS bid_extra,
       a.itemName, a.description, a.initialBid, a.reserve, a.dateTime, a.expires, a.seller, a.category, a.extra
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
       split_part(url, '/', 4) AS dir1, split_part(url, '/', 5) AS dir2, split_part(url, '/', 6) AS dir3
FROM bid;
