-- Each order with its user's profile from Redis, last three clicks and spending in the last hour.
SET connectors = 'off';  -- for the test below; leave it out to read the topics and Redis

CREATE STREAM orders (order_id BIGINT, user_id BIGINT, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');
CREATE STREAM clicks (user_id BIGINT, page VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'clicks');
CREATE TABLE profiles (user_id BIGINT PRIMARY KEY, tier VARCHAR)
  WITH (connector = 'redis', url = 'redis://localhost:6379', key = 'user:{user_id}');

CREATE VIEW spending AS
SELECT *, SUM(amount) OVER (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) AS last_hour
FROM orders;

-- The join gives an order up to three rows, which the window makes one again.
CREATE MATERIALIZED VIEW enriched AS
SELECT o.order_id, u.tier, STRING_AGG(c.page, ' > ') AS last_clicks, o.last_hour
FROM spending o
LEFT JOIN profiles u ON u.user_id = o.user_id
LEFT JOIN clicks c WITHIN (1 DAY, 0 SECONDS) LAST 3 ON c.user_id = o.user_id
GROUP BY o.order_id, u.tier, o.last_hour, TUMBLE(o.ts, 1 SECOND);

-- The test.
INSERT INTO profiles VALUES (7, 'gold');
INSERT INTO clicks VALUES
  (7, 'home', '2026-01-01 00:00:01'), (7, 'search', '2026-01-01 00:00:02'), (7, 'shoes', '2026-01-01 00:00:03'),
  (7, 'cart', '2026-01-01 00:00:04'), (7, 'socks', '2026-01-01 00:30:00');
INSERT INTO orders VALUES (1, 7, 60.00, '2026-01-01 00:00:05'), (2, 7, 5.00, '2026-01-01 00:31:00'), (3, 8, 9.00, '2026-01-01 00:32:00'), (4, 7, 1.00, '2026-01-01 01:10:00');
ADVANCE WATERMARK FOR orders TO '2026-01-01 02:00:00';
ADVANCE WATERMARK FOR clicks TO '2026-01-01 02:00:00';

SELECT * FROM enriched;
-- expect:
-- 1 | gold | search > shoes > cart | 60.00
-- 2 | gold | shoes > cart > socks | 65.00
-- 3 | NULL | NULL | 9.00
-- 4 | gold | shoes > cart > socks | 6.00
