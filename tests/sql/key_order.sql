-- A lookup shares rows out by its own key. The last row of each id must still reach the target last.
SET parallelism = 4;
CREATE TABLE names (code INT, name VARCHAR, PRIMARY KEY (code));
INSERT INTO names VALUES (1, 'one'), (2, 'two'), (3, 'three'), (4, 'four'), (5, 'five'), (6, 'six');
CREATE STREAM s (id INT, code INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 MINUTE);

CREATE TABLE as_read (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE TABLE by_time (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE TABLE by_number (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE JOB a AS INSERT INTO as_read SELECT id, name FROM s JOIN names USING (code);
CREATE JOB b AS INSERT INTO by_time SELECT id, name FROM (SELECT * FROM s ORDER BY ts) o JOIN names USING (code);
CREATE JOB c AS INSERT INTO by_number SELECT id, name FROM RESEQUENCE(s, key => id, seq => code) JOIN names USING (code);

INSERT INTO s VALUES
  (1, 6, '2026-01-01 00:00:02'), (1, 5, '2026-01-01 00:00:03'), (1, 4, '2026-01-01 00:00:09'),
  (1, 3, '2026-01-01 00:00:04'), (1, 2, '2026-01-01 00:00:05'), (1, 1, '2026-01-01 00:00:06'),
  (2, 1, '2026-01-01 00:00:02'), (2, 2, '2026-01-01 00:00:09'), (2, 4, '2026-01-01 00:00:03'), (2, 3, '2026-01-01 00:00:04'),
  (3, 2, '2026-01-01 00:00:01');
ADVANCE WATERMARK FOR s TO '2026-01-01 00:00:10';

SELECT * FROM as_read;
-- expect:
-- 1 | one
-- 2 | three
-- 3 | two
SELECT * FROM by_time;
-- expect:
-- 1 | four
-- 2 | two
-- 3 | two

-- That id 3 waits for its first number delays no other.
SELECT * FROM by_number;
-- expect:
-- 1 | six
-- 2 | four
