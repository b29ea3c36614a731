-- Searching, building and summing up arrays.
CREATE STREAM s (id INT, a ARRAY<INT>);
INSERT INTO s VALUES (1, [3, NULL, 1, 3]), (2, []), (3, NULL), (4, [NULL]);

SELECT id, CARDINALITY(a), length(a), list_contains(a, 1.0), list_position(a, NULL), list_has_any(a, [1.5, 3]) FROM s;
-- expect:
-- 1 | 4 | 4 | true | 2 | true
-- 2 | 0 | 0 | false | NULL | false
-- 3 | NULL | NULL | NULL | NULL | NULL
-- 4 | 1 | 1 | false | 1 | false

SELECT id, list_sort(a, 'desc', 'nulls first'), list_distinct(a), a || [0.5], list_prepend(id, a), flatten([a, [id]]) FROM s;
-- expect:
-- 1 | [null,3,3,1] | [3,1] | [3.0,null,1.0,3.0,0.5] | [1,3,null,1,3] | [3,null,1,3,1]
-- 2 | [] | [] | [0.5] | [2] | [2]
-- 3 | NULL | NULL | NULL | [3] | [3]
-- 4 | [null] | [] | [null,0.5] | [4,null] | [null,4]

SELECT id, list_count(a), list_sum(a), list_min(a), round(list_avg(a), 2), '<' || array_to_string(a, '+') || '>' FROM s;
-- expect:
-- 1 | 3 | 7 | 1 | 2.33 | <3+1+3>
-- 2 | 0 | NULL | NULL | NULL | <>
-- 3 | NULL | NULL | NULL | NULL | NULL
-- 4 | 0 | NULL | NULL | NULL | NULL

SELECT id, range(id, 0, -2) FROM s WHERE id > 2;
-- expect:
-- 3 | [3,1]
-- 4 | [4,2]

-- A string takes the type of the elements, which may be ROWs.
SELECT list_contains([DATE '2026-01-01'], '2026-01-01'), list_max([{'n': 1, 't': 'b'}, {'n': 2, 't': 'a'}]).t, list_append([], 'a');
-- expect:
-- true | a | ["a"]

SELECT list_sum([9223372036854775807, 1]);
-- expect error: BIGINT

SELECT list_contains(a, true) FROM s;
-- expect error: cannot mix an element of a (INT) and true (BOOLEAN)

SELECT list_sum(['a']);
-- expect error: needs a number

SELECT a || [true] FROM s;
-- expect error: cannot concatenate

SELECT flatten(a) FROM s;
-- expect error: needs an array of arrays

SELECT list_sort(a, 'up') FROM s;
-- expect error: write 'ASC' or 'DESC'
