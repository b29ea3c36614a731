-- Declaring and planning tables in servers, which connects to none. Reading them is in testdata/server_tables.sql.
CREATE TABLE users (id INT PRIMARY KEY, tier VARCHAR, city VARCHAR)
  WITH (connector = 'redis', url = 'redis://me:secret@localhost', key = 'user:{id}', lookup = 'on_demand', cache_rows = 500);
CREATE TABLE prices (region VARCHAR, id INT, price INT, PRIMARY KEY (region, id))
  WITH (connector = 'mysql', url = 'mysql://me@localhost/shop', table = 'prices', lookup = 'on_demand');
CREATE TABLE shops (id INT PRIMARY KEY, city VARCHAR) WITH (connector = 'postgres', url = 'postgres://me@localhost/shop', table = 'shops');
CREATE STREAM orders (n INT, user_id INT);

EXPLAIN SELECT tier FROM orders o JOIN users u ON id = user_id WHERE n > 1;
-- expect contains: Fetch users (u.id, u.tier) by o.user_id from redis key 'user:{id}' at localhost:6379
-- expect contains: where o.n > 1
-- expect contains: fetch; keeps up to 500 keys of users, each for 1 minute
EXPLAIN SELECT city FROM orders JOIN shops ON id = n;
-- expect contains: reading postgres table 'shops' at localhost:5432
EXPLAIN SELECT price FROM orders JOIN prices ON id = n;
-- expect error: a join must give its whole primary key, and this one lacks region
EXPLAIN SELECT tier FROM orders JOIN users ON id > n;
-- expect error: lacks id

CREATE STREAM s (id INT) WITH (connector = 'redis', url = 'redis://localhost', key = 'k:{id}');
-- expect error: the connector redis has tables, not streams
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'redis', url = 'redis://localhost');
-- expect error: needs the option key
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'redis', url = 'redis://localhost', key = 'k:{id}', lookup = 'lazy');
-- expect error: lookup must be 'preload' or 'on_demand'
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'redis', url = 'redis://localhost', key = 'k:{id}', cache_ttl = '1 second');
-- expect error: cache_ttl has no effect on a table that is preloaded
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'redis', url = 'redis://localhost', key = 'k:{id}', lookup = 'on_demand', cache_rows = 'many');
-- expect error: cache_rows must be a whole number
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'file', path = 't.csv', lookup = 'on_demand');
-- expect error: a table in a file cannot be fetched on demand
CREATE TABLE t (id INT PRIMARY KEY) WITH (connector = 'redis', url = 'redis://localhost', key = 'k:{id}', refesh = '1 second');
-- expect error: refresh
