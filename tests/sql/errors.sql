CREATE STREAM orders (shop VARCHAR, amount INT, ts TIMESTAMP);

-- A misspelt name gets the nearest one.
SELECT amuont FROM orders;
-- expect error: did you mean amount
SELECT shop FROM ordres;
-- expect error: did you mean orders
SELECT uper(shop) FROM orders;
-- expect error: did you mean upper
SELECT CAST(shop AS VARCHR) FROM orders;
-- expect error: did you mean VARCHAR
SELECT shop FORM orders;
-- expect error: did you mean FROM
SET timezone = 'UTC';
-- expect error: did you mean time_zone
CREATE STREAM s (a INT) WITH (conector = 'file');
-- expect error: did you mean connector

-- A type error names the types.
SELECT shop FROM orders WHERE shop = amount;
-- expect error: shop (VARCHAR) and amount (INT)
SELECT shop FROM orders WHERE amount;
-- expect error: needs a BOOLEAN
SELECT SUM(shop) FROM orders;
-- expect error: needs a number, not VARCHAR
SELECT upper(shop, 1) FROM orders;
-- expect error: upper(VARCHAR, INT)
SELECT shop FROM orders WHERE ts > 'yesterday';
-- expect error: cannot read 'yesterday' as TIMESTAMP

-- A common slip gets its remedy.
SELECT shop, amount FROM orders GROUP BY shop;
-- expect error: add it to GROUP BY
SELECT shop FROM orders WHERE SUM(amount) > 1 GROUP BY shop;
-- expect error: HAVING
SELECT shop FROM orders WHERE shop = "north";
-- expect error: single quotes
SELECT shop, FROM orders;
-- expect error: remove the comma
SELECT orders.shop FROM orders o;
-- expect error: FROM has o
SELECT ts + 1 FROM orders;
-- expect error: 5 SECONDS
SELECT ts - ts FROM orders;
-- expect error: date_diff
SET on_error = 'ignore';
-- expect error: 'fail' or 'skip'

SELECT n + 1 AS next FROM (VALUES (1)) v (n) WHERE next > 1;
-- expect error: WHERE cannot use a name that SELECT gives

SELECT u.id FROM (VALUES ('{"id":1}')) v (u);
-- expect error: write text ->> 'id'
