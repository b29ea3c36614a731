CREATE TABLE shops (id INT PRIMARY KEY, city VARCHAR) WITH (connector = 'file', path = 'data/debezium', format = 'debezium-json');
SELECT id, city FROM shops;
-- expect:
-- 1 | Oslo
-- 4 | Pisa

CREATE STREAM sales (shop INT);
CREATE MATERIALIZED VIEW placed AS SELECT shop, city FROM sales LEFT JOIN shops ON id = shop;
INSERT INTO sales VALUES (1), (2), (3);
WAIT FOR JOB placed;
SELECT * FROM placed;
-- expect:
-- 1 | Oslo
-- 2 | NULL
-- 3 | NULL

CREATE STREAM events (id INT) WITH (connector = 'file', path = 'data/debezium', format = 'debezium-json');
-- expect error: has the changes of a table, not a stream
CREATE TABLE plain (id INT PRIMARY KEY) WITH (connector = 'file', path = 'data/events.jsonl', format = 'debezium-json');
SELECT * FROM plain;
-- expect error: line 1: this is no Debezium event
