-- A shop's orders, with their payments and deliveries. Each stream starts five minutes ago and goes on live.
CREATE OR REPLACE STREAM orders (
  order_id BIGINT, user_id BIGINT, shop VARCHAR, city VARCHAR, amount DECIMAL(10,2), ts TIMESTAMP,
  WATERMARK FOR ts LAG 5 SECONDS
) WITH (connector = 'generator', dataset = 'orders', rate = 100, start = '5 minutes');

CREATE OR REPLACE STREAM payments (
  payment_id BIGINT, order_id BIGINT, method VARCHAR, paid DECIMAL(10,2), ts TIMESTAMP,
  WATERMARK FOR ts LAG 5 SECONDS
) WITH (connector = 'generator', dataset = 'payments', rate = 100, start = '5 minutes');

CREATE OR REPLACE STREAM deliveries (
  order_id BIGINT, courier VARCHAR, ts TIMESTAMP,
  WATERMARK FOR ts LAG 5 SECONDS
) WITH (connector = 'generator', dataset = 'deliveries', rate = 100, start = '5 minutes');
