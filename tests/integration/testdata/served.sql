-- What TestClientsOfTheServer has its clients look at.
CREATE STREAM orders (order_id BIGINT, shop VARCHAR, city VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND)
  WITH (connector = 'generator', dataset = 'orders', rate = 500);
CREATE STREAM payments (order_id BIGINT, method VARCHAR, paid DECIMAL(10,2), ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND)
  WITH (connector = 'generator', dataset = 'payments', rate = 500);
CREATE VIEW big AS SELECT * FROM orders WHERE amount > 900;
CREATE MATERIALIZED VIEW sales AS
  SELECT p.method, window_start, SUM(p.paid) AS paid
  FROM orders o JOIN payments p WITHIN (0 SECONDS, 2 SECONDS) ON p.order_id = o.order_id
  GROUP BY p.method, TUMBLE(o.ts, 1 SECOND);

CREATE TABLE shops (id INT PRIMARY KEY, city VARCHAR);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Oslo'), (3, '<img src=x onerror=alert(1)>');
CREATE MATERIALIZED VIEW "<b>odd" AS SELECT city, COUNT(*) AS shops FROM shops GROUP BY city;
PAUSE JOB "<b>odd";
