-- printf and format.
CREATE STREAM s (name VARCHAR, n BIGINT, price DECIMAL(6,2), layout VARCHAR);
INSERT INTO s VALUES ('thé', 1234567, 1.50, '{1}/{0}'), ('pot', -5, -20, '{}{{}}'), ('cup', NULL, 0, NULL);

SELECT printf('<%-5s;%,d;%08.1f;%s>', name, n, price, price), format('<{:*^7};{:+5};{:.1e}>', name, n, price), format(layout, name, n) FROM s;
-- expect:
-- <thé  ;1,234,567;000001.5;1.50> | <**thé**;+1234567;1.5e+00> | 1234567/thé
-- <pot  ;-5;-00020.0;-20.00> | <**pot**;   -5;-2.0e+01> | pot{}
-- NULL | NULL | NULL

SELECT format_bytes(n) FROM s;
-- expect:
-- 1.1 MiB
-- -5 bytes
-- NULL

SELECT printf('%d', price) FROM s;
-- expect error: %d needs an integer, not price (DECIMAL(6,2))

SELECT printf('%f', name) FROM s;
-- expect error: %f needs a number

SELECT printf('%s is at 100%', name) FROM s;
-- expect error: write %% for a per cent sign

SELECT format('{} {}', name) FROM s;
-- expect error: needs more than 1 value
