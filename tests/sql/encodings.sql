-- Hexadecimal, Base64 and hashes.
CREATE STREAM s (t VARCHAR);
INSERT INTO s VALUES ('é?>'), ('ab'), (NULL);

SELECT hex(t), decode(unhex(hex(t))), to_base64(t), decode(from_base64(to_base64(t))), md5(t) = md5(encode(t)) FROM s;
-- expect:
-- C3A93F3E | é?> | w6k/Pg== | é?> | true
-- 6162 | ab | YWI= | ab | true
-- NULL | NULL | NULL | NULL | NULL

-- The middle of a JWT.
SELECT decode(from_base64(split_part('x.eyJzdWIiOiJhZGE_In0.y', '.', 2))) ->> 'sub';
-- expect:
-- ada?

-- The test value of FIPS 180.
SELECT sha512('abc');
-- expect:
-- ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f

-- A sample that a job takes by hash must stay the same after an upgrade.
SELECT hash(7), hash(CAST(7 AS BIGINT)) = hash(7), hash(NULL) >= 0, hash('a', 'b') = hash('ab', '');
-- expect:
-- 4094437511632050977 | true | true | false

SELECT count(*) BETWEEN 900 AND 1100 FROM (SELECT UNNEST(range(10000)) AS id) ids WHERE hash(id) % 10 = 0;
-- expect:
-- true

SELECT unhex(t) FROM s WHERE t <> 'ab';
-- expect error: unhex('é?>') is not hexadecimal

SELECT from_base64('Y!');
-- expect error: is not Base64

SELECT decode(unhex('FF'));
-- expect error: is not UTF-8
