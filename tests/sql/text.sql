-- Splitting texts, and their characters.
CREATE STREAM s (t VARCHAR);
INSERT INTO s VALUES ('a/é//d'), ('a'), (''), (NULL);

SELECT split(t, '/'), split_index(t, '/', 1), '<' || split_index(t, '/', 2) || '>', split_index(t, '/', -1) FROM s;
-- expect:
-- ["a","é","","d"] | é | <> | NULL
-- ["a"] | NULL | NULL | NULL
-- [""] | NULL | NULL | NULL
-- NULL | NULL | NULL | NULL

SELECT letter, count(*) FROM s, UNNEST(split(t, '')) AS letter WHERE letter > '/' GROUP BY letter;
-- expect:
-- a | 2
-- d | 1
-- é | 1

SELECT locate('/', t), locate('/', t, 3), levenshtein(t, 'a/e/d'), ascii(t), translate(t, '/é', '.') FROM s WHERE t <> '';
-- expect:
-- 2 | 4 | 2 | 97 | a...d
-- 0 | 0 | 4 | 97 | a

SELECT initcap('éCOLE du 2e o''neil_x');
-- expect:
-- École Du 2e O'Neil_X

SELECT chr(55296);
-- expect error: chr(55296) is not a character
