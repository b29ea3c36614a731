CREATE STREAM items (name VARCHAR, price DECIMAL(6,2), qty INT, total AS price * qty);
CREATE STREAM IF NOT EXISTS items (other INT);
CREATE STREAM ITEMS (other INT);
-- expect error: already
CREATE STREAM twice (a INT, A INT);
-- expect error: two columns named A

-- INSERT converts its values, leaves out computed columns, and fills the unnamed with NULL.
INSERT INTO items VALUES ('pen', 1.5, '4');
INSERT INTO items (qty, name) VALUES (1 + 1, 'ink');
SELECT * FROM items;
-- expect:
-- pen | 1.50 | 4 | 6.00
-- ink | NULL | 2 | NULL

-- A failed INSERT adds none of its rows.
INSERT INTO items VALUES ('cap', 1, 1), ('nib', 1, 'x');
-- expect error: column qty
INSERT INTO items VALUES ('cap');
-- expect error: 1 value for 3 columns
INSERT INTO items (total) VALUES (1);
-- expect error: computed

-- A stream may be inserted into itself: it reads what was there at the start.
INSERT INTO items SELECT upper(name), price, qty FROM items;
SELECT _offset, name FROM items ORDER BY _offset;
-- expect:
-- 0 | pen
-- 1 | ink
-- 2 | PEN
-- 3 | INK

-- Each partition counts its own offsets.
CREATE STREAM parts (n INT) WITH (partitions = 2);
INSERT INTO parts VALUES (10);
INSERT INTO parts (n, _partition) VALUES (20, 1), (30, 0);
INSERT INTO parts (n, _partition) VALUES (40, 2);
-- expect error: partition
SELECT *, _partition, _offset FROM parts;
-- expect:
-- 10 | 0 | 0
-- 20 | 1 | 0
-- 30 | 0 | 1

DESCRIBE items;
-- expect contains: AS price * qty
SHOW CREATE items;
-- expect contains: price DECIMAL(6,2)
SHOW STREAMS;
-- expect contains: parts
SET time_zone = 'Asia/Tokyo';
SHOW SETTINGS;
-- expect contains: Asia/Tokyo

-- Dropping a stream drops its rows.
DROP STREAM parts;
DROP STREAM IF EXISTS parts;
CREATE STREAM parts (n INT);
SELECT * FROM parts;
-- expect nothing
