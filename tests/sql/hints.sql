-- A hint can be pasted as it is, and leads to what works.
CREATE STREAM events ("@timestamp" TIMESTAMP, "Order ID" INT, err VARCHAR);
SELECT @timestamp FROM events;
-- expect error: double quotes, as in "@timestamp"
SELECT COUNT(*) FROM events GROUP BY TUMBLE("@timestamp", 1 MINUTE) EMIT FINAL;
-- expect error: add WATERMARK FOR "@timestamp" LAG
SELECT nothing FROM events;
-- expect error: the columns are "@timestamp", "Order ID", err
SELECT order_id FROM events;
-- expect error: did you mean "Order ID"?
SELECT 1 FROM events WHERE err = "error";
-- expect error: did you mean err? Text takes single quotes

CREATE STREAM lines (line VARCHAR);
SELECT status FROM lines;
-- expect error: take it apart with split_part

SELECT CAST('$1,964.96' AS DOUBLE);
-- expect error: a column declared as DECIMAL takes currencies

SET date_order = 'mdy';
-- expect error: it is an option of a stream
SELECT * FROM 'sales.csv' WITH (date_order = 'mdy');
-- expect error: CREATE STREAM s WITH (connector = 'file', path = 'sales.csv'

SELECT COUNT(*) FROM events WINDOW TUMBLING (SIZE 1 MINUTE);
-- expect error: write GROUP BY TUMBLE
