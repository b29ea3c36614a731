CREATE STREAM fixed WITH (connector = 'generator', dataset = 'orders', rows = 2000, partitions = 2);
SELECT COUNT(*), COUNT(DISTINCT _partition), COUNT(DISTINCT order_id) BETWEEN 1950 AND 1999 FROM fixed;
-- expect:
-- 2000 | 2 | true
SELECT shop FROM fixed GROUP BY shop ORDER BY COUNT(*) DESC LIMIT 1;
-- expect:
-- noodle-bar

-- With a rate, rows come as the clock moves, and streams that were made at different times still join.
CREATE STREAM orders (order_id BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE) WITH (connector = 'generator', dataset = 'orders', rate = 10);
CREATE MATERIALIZED VIEW seen AS SELECT COUNT(*) AS n FROM orders;
ADVANCE CLOCK BY 20 SECONDS;
SELECT n BETWEEN 190 AND 210 FROM seen;
-- expect:
-- true
CREATE STREAM payments (order_id BIGINT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE) WITH (connector = 'generator', dataset = 'payments', rate = 10);
ADVANCE CLOCK BY 1 MINUTE;
SELECT COUNT(*) > 400 FROM orders JOIN payments WITHIN 1 MINUTE USING (order_id);
-- expect:
-- true

CREATE STREAM wrong (shopp VARCHAR) WITH (connector = 'generator', dataset = 'orders');
-- expect error: did you mean shop

-- Nexmark's ids start at 1000, and a second has 600 auctions.
CREATE STREAM auctions (id BIGINT, category INT, dateTime TIMESTAMP, WATERMARK FOR dateTime LAG 4 SECONDS)
  WITH (connector = 'generator', dataset = 'auctions', rows = 1200);
SELECT window_start, MIN(id), COUNT(*), MIN(category), MAX(category) FROM auctions GROUP BY TUMBLE(dateTime, 1 SECOND);
-- expect:
-- 2025-01-01 00:00:00 | 1000 | 600 | 10 | 14
-- 2025-01-01 00:00:01 | 1600 | 600 | 10 | 14

-- With a rate too, its streams tell of one market whenever they were made.
CREATE STREAM persons (id BIGINT) WITH (connector = 'generator', dataset = 'persons', rate = 100);
ADVANCE CLOCK BY 1 MINUTE;
CREATE STREAM bids (bidder BIGINT) WITH (connector = 'generator', dataset = 'bids', rate = 100);
ADVANCE CLOCK BY 10 SECONDS;
SELECT COUNT(*) > 500 FROM bids JOIN persons ON id = bidder;
-- expect:
-- true
