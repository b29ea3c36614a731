"""Uses a server as a Python program would: psycopg_client.py POSTGRES_URL HTTP_URL."""
import base64
import datetime as dt
import sys
import threading
import urllib.parse
import urllib.request
from decimal import Decimal

import psycopg
from prometheus_client.parser import text_string_to_metric_families

url, site = sys.argv[1], urllib.parse.urlsplit(sys.argv[2])
instant = dt.datetime(2026, 1, 2, 3, 4, 5, 678, tzinfo=dt.timezone.utc)
row = (True, 7, 2**40, 0.25, Decimal("-10.50"), "it's é", b"\x00\xff", dt.date(2026, 1, 2), instant, ["a b", None], [1, 2])

# By default, psycopg sends BEGIN and COMMIT.
with psycopg.connect(url) as conn:
    notices = []
    conn.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    conn.execute("""CREATE STREAM py (b BOOLEAN, i INT, n BIGINT, f DOUBLE, d DECIMAL(5,2), s VARCHAR, y BYTES, day DATE, ts TIMESTAMP,
                    tags ARRAY<VARCHAR>, sizes ARRAY<INT>)""")
    assert "ROLLBACK will not undo" in notices[0], notices
    for placeholder in "%s", "%t", "%b":
        assert conn.execute(f"INSERT INTO py VALUES ({', '.join([placeholder] * len(row))})", row).rowcount == 1
    conn.cursor().executemany(f"INSERT INTO py VALUES ({', '.join(['%s'] * len(row))})", [row] * 7)
    with conn.cursor().copy("COPY py FROM STDIN") as copy:
        copy.write_row(row)
    for binary in False, True:
        got = conn.execute("SELECT * FROM py WHERE s = %s AND ts > %s - %s LIMIT %s", (row[5], instant, dt.timedelta(hours=1), 100), binary=binary).fetchall()
        assert got == [row] * 11, got
    with conn.cursor().copy("COPY (SELECT i FROM py) TO STDOUT (FORMAT binary)") as copy:
        copy.set_types(["int4"])
        assert list(copy.rows()) == [(7,)] * 11
    conn.commit()
    try:
        conn.execute("SELECT * FROM none")
        raise AssertionError("there is no such table")
    except psycopg.errors.UndefinedTable:
        conn.rollback()

with psycopg.connect(url, autocommit=True, target_session_attrs="primary") as conn:
    seen = 0
    try:
        for _ in conn.cursor().stream("SELECT order_id FROM orders EMIT FINAL"):
            if (seen := seen + 1) == 100:
                threading.Thread(target=conn.cancel).start()
    except psycopg.errors.QueryCanceled:
        assert seen >= 100
    assert conn.execute("SELECT 1").fetchone() == (1,)

login = base64.b64encode(f"{site.username}:{site.password}".encode()).decode()
request = urllib.request.Request(f"http://{site.hostname}:{site.port}/metrics", headers={"Authorization": "Basic " + login})
with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
    families = {family.name: family for family in text_string_to_metric_families(response.read().decode())}
rows_in = families["stsql_job_rows_in"]
assert rows_in.type == "counter" and {sample.labels["name"] for sample in rows_in.samples} == {"sales", "<b>odd"}, rows_in
