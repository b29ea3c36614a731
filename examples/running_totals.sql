-- Running totals by city, which stay right through a crash. Run it with --data DIR.
SET connectors = 'off';  -- for the test below; leave it out to read the topic

CREATE STREAM orders (city VARCHAR, amount DECIMAL(10,2))
  WITH (connector = 'kafka', brokers = 'localhost:9092', topic = 'orders');

CREATE MATERIALIZED VIEW totals AS SELECT city, COUNT(*) AS orders, SUM(amount) AS revenue FROM orders GROUP BY city;

-- The test. RESTART drops all memory, and recovers from what is stored.
INSERT INTO orders VALUES ('Oslo', 10.00), ('Lima', 4.50);
RESTART;
INSERT INTO orders VALUES ('Oslo', 2.25);
RESTART;
SELECT * FROM totals;
-- expect:
-- Lima | 1 | 4.50
-- Oslo | 2 | 12.25
