-- Looking into JSON, and making it.
CREATE STREAM s (id INT, j JSON, t VARCHAR);
INSERT INTO s VALUES (1, '{"b": [1, 2], "a\"": null}', '{"a": "x"}'), (2, '[-1]', '{"a": {}}'), (3, NULL, '{"a"'), (4, 'null', NULL);

SELECT id, json_keys(j), '<' || json_type(j) || '>', json_array_length(j), json_array_length(j, '$.b'), json_exists(j, 'a"') FROM s;
-- expect:
-- 1 | ["b","a\""] | <OBJECT> | 0 | 2 | true
-- 2 | [] | <ARRAY> | 1 | NULL | false
-- 3 | NULL | NULL | NULL | NULL | NULL
-- 4 | [] | <NULL> | 0 | NULL | false

SELECT id, json_valid(t), JSON_VALUE(t, 'lax $.a'), CASE WHEN json_valid(t) THEN json_type(t, '$.a') END FROM s;
-- expect:
-- 1 | true | x | VARCHAR
-- 2 | true | NULL | OBJECT
-- 3 | false | NULL | NULL
-- 4 | NULL | NULL | NULL

EXPLAIN SELECT id FROM s WHERE json_valid(t);
-- expect contains: json_valid(t)

SELECT json_object('id', id, 'j', j, t, [id]), json_array(to_json(t), DATE '2026-01-01') FROM s WHERE id > 2;
-- expect:
-- {"id":3,"j":null,"{\"a\"":[3]} | ["{\"a\"","2026-01-01"]
-- {"id":4,"j":null} | [null,"2026-01-01"]

SELECT JSON_OBJECT(KEY 'a' VALUE 1, 'b' VALUE value, key VALUE value, KEY key VALUE 3), json_object(key, value) FROM (SELECT 'k' AS key, 2 AS value) x;
-- expect:
-- {"a":1,"b":2,"k":2,"k":3} | {"k":2}

SELECT json_keys(t) FROM s;
-- expect error: as JSON

SELECT json_object('id', id, 'j') FROM s;
-- expect error: has no value

SELECT json_object('a', 1, id, 2) FROM s;
-- expect error: a key of json_object must be VARCHAR
