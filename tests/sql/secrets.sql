CREATE STREAM s (n INT) WITH (connector = 'kafka', brokers = 'localhost:1', topic = 't', sasl_mechanism = 'PLAIN', sasl_username = 'ann', sasl_password = 'it''s secret');
SHOW CREATE s;
-- expect contains: sasl_password = '***', sasl_username = 'ann'
