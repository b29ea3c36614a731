-- The parts of URLs, also of those that are not well formed.
CREATE STREAM s (id INT, u VARCHAR);
INSERT INTO s VALUES (1, 'https://ada:pw@shop.example:8443/a/b?xid=1&id=t%C3%A9&id=2#top?'), (2, '/search?q=100%&id=&next=http://x/'),
  (3, 'http://[2001:db8::1]?id'), (4, 'mailto:ada@shop.example'), (5, ''), (6, NULL);

SELECT id, parse_url(u, 'PROTOCOL'), parse_url(u, 'AUTHORITY'), parse_url(u, 'USERINFO'), parse_url(u, 'host'), parse_url(u, 'PORT') FROM s;
-- expect:
-- 1 | https | ada:pw@shop.example:8443 | ada:pw | shop.example | 8443
-- 2 | NULL | NULL | NULL | NULL | NULL
-- 3 | http | [2001:db8::1] | NULL | [2001:db8::1] | NULL
-- 4 | mailto | NULL | NULL | NULL | NULL
-- 5 | NULL | NULL | NULL | NULL | NULL
-- 6 | NULL | NULL | NULL | NULL | NULL

SELECT id, '<' || parse_url(u, 'PATH') || '>', parse_url(u, 'QUERY'), parse_url(u, 'REF'), '<' || url_decode(parse_url(u, 'QUERY', 'id')) || '>' FROM s;
-- expect:
-- 1 | </a/b> | xid=1&id=t%C3%A9&id=2 | top? | <té>
-- 2 | </search> | q=100%&id=&next=http://x/ | NULL | <>
-- 3 | <> | id | NULL | NULL
-- 4 | <ada@shop.example> | NULL | NULL | NULL
-- 5 | NULL | NULL | NULL | NULL
-- 6 | NULL | NULL | NULL | NULL

SELECT parse_url(u, 'FILE'), url_decode(url_encode(u)) = u FROM s WHERE id = 1;
-- expect:
-- /a/b?xid=1&id=t%C3%A9&id=2 | true

SELECT parse_url(u, 'FRAGMENT') FROM s;
-- expect error: the parts are AUTHORITY, FILE, HOST

SELECT parse_url(u, 'HOST', 'id') FROM s;
-- expect error: has no keys

SELECT url_decode('%FF');
-- expect error: is not UTF-8
