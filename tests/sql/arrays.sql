-- ARRAY_AGG, and what can be done with its result.
CREATE STREAM s (k VARCHAR, n INT, d DECIMAL(30,2));
CREATE MATERIALIZED VIEW lists AS SELECT k, ARRAY_AGG(n) AS ns, ARRAY_AGG(d) AS ds FROM s GROUP BY k;
CREATE MATERIALIZED VIEW alike AS SELECT ns, STRING_AGG(k) AS ks FROM lists GROUP BY ns;
INSERT INTO s VALUES ('a', 10, 1.5), ('a', NULL, -2), ('b', 10, NULL), ('b', NULL, 0), ('c', 9, 1), ('c', 9, 1), ('d', 10, 0);

DESCRIBE lists;
-- expect contains: ARRAY<DECIMAL(30,2)>

SELECT * FROM lists ORDER BY ns, k;
-- expect:
-- c | [9,9] | [1.00,1.00]
-- d | [10] | [0.00]
-- a | [10,null] | [1.50,-2.00]
-- b | [10,null] | [null,0.00]

INSERT INTO s VALUES ('d', NULL, NULL);
SELECT * FROM alike;
-- expect:
-- [10,null] | a,b,d
-- [9,9] | c

SELECT l.k, r.k, length(CAST(l.ns AS VARCHAR)), l.ds = r.ds FROM lists l JOIN lists r ON l.ns = r.ns WHERE l.k = 'a';
-- expect:
-- a | a | 9 | true
-- a | b | 9 | false
-- a | d | 9 | false

SELECT ARRAY_AGG(DISTINCT n), ARRAY_AGG(DISTINCT n ORDER BY n), ARRAY_AGG(n ORDER BY n DESC) FILTER (WHERE k < 'c'), ARRAY_AGG(n) FILTER (WHERE false) FROM s;
-- expect:
-- [10,null,9] | [9,10,null] | [null,null,10,10] | NULL

SELECT ARRAY_AGG('say "hi"'), ARRAY_AGG(true), ARRAY_AGG(-1.5e0), ARRAY_AGG(CAST('NaN' AS DOUBLE)), ARRAY_AGG(DATE '2026-01-02'),
       ARRAY_AGG(TIMESTAMP '2026-01-02 03:04:05'), ARRAY_AGG(CAST('\x0001' AS BYTES)), ARRAY_AGG(NULL);
-- expect:
-- ["say \"hi\""] | [true] | [-1.5] | ["NaN"] | ["2026-01-02"] | ["2026-01-02 03:04:05"] | ["\\x0001"] | [null]

SELECT LAST_VALUE(ns), STRING_AGG(DISTINCT ns, ' ') FROM lists;
-- expect:
-- [10,null] | [10,null] [9,9]

CREATE MATERIALIZED VIEW nested AS SELECT ARRAY_AGG(DISTINCT ns ORDER BY ns) AS nss FROM lists;
SELECT * FROM nested;
-- expect:
-- [[9,9],[10,null]]

SELECT COUNT(*) FROM lists WHERE ns = '[9,9]' AND ns = [9.0, 9];
-- expect:
-- 1
SELECT ns = ['9'] FROM lists;
-- expect error: cannot compare
SELECT CAST(ns AS INT) FROM lists;
-- expect error: cannot cast
SELECT upper(ns) FROM lists;
-- expect error: cannot call upper(ARRAY<INT>)
SELECT SUM(ns) FROM lists;
-- expect error: SUM needs a number, not ARRAY<INT>
