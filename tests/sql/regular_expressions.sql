-- Taking the lines of a log apart.
CREATE STREAM log (line VARCHAR, pattern VARCHAR);
INSERT INTO log VALUES ('GET /a/1 200', '\d'), ('put /b 503', 'x'), ('noise', '\d'), (NULL, '(');

SELECT r.method, r.status, r.path = '' FROM (SELECT regexp_extract(line, '^([A-Z]+) (\S+) (\d+)', ['method', 'path', 'status'], 'i') AS r FROM log) x
WHERE r.method <> '';
-- expect:
-- GET | 200 | false
-- put | 503 | false

SELECT regexp_extract_all(line, '/(\w)|\d{3}', 1), regexp_split(line, '[ /]+'), regexp_count(line, pattern), regexp_full_match(line, 'no|noise') FROM log;
-- expect:
-- ["a","1",null] | ["GET","a","1","200"] | 4 | false
-- ["b",null] | ["put","b","503"] | 0 | false
-- [] | ["noise"] | 0 | true
-- NULL | NULL | NULL | NULL

SELECT regexp_full_match(pattern, regexp_escape(pattern)), count(*) FROM log GROUP BY 1;
-- expect:
-- true | 4

SELECT regexp_extract(line, '(a)', ['x', 'y']) FROM log;
-- expect error: there are 2 names, but '(a)' has 1 group

SELECT regexp_extract(line, '(a)(b)', ['x', 'X']) FROM log;
-- expect error: must be a constant array of different texts

SELECT regexp_extract(line, '(a)', [pattern]) FROM log;
-- expect error: must be a constant array of different texts

SELECT regexp_extract_all(line, '(a)', 2) FROM log;
-- expect error: asks for a group that the pattern lacks
