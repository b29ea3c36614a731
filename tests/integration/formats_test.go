//go:build integration

package integration

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"stsql/bench/engine"
	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

// runScript runs a test script whose paths start at dir.
func runScript(t *testing.T, dir, script string) {
	t.Helper()
	result, err := sqltest.Run(t.Context(), &diag.Source{Text: script}, dir, sqltest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		t.Fatal(failure)
	}
}

func runPeer(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return strings.TrimSpace(string(output))
}

func duckDB(t *testing.T, dir, sql string) string {
	t.Helper()
	root, err := engine.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return runPeer(t, dir, filepath.Join(root, ".cache/tools/duckdb/bin/duckdb"), "-csv", "-noheader", "-c", "SET TimeZone = 'UTC';"+sql)
}

// parquetRows has NULLs and empty lists at every depth, and columns with and without a dictionary.
const parquetRows = `
CREATE MACRO maybe(i, n, x) AS CASE WHEN i % n <> 0 THEN x END;
CREATE VIEW made AS SELECT i AS id, maybe(i, 3, i % 2 = 0) AS flag, maybe(i, 5, (i * 7919 % 100000 - 50000)::INT) AS n,
  maybe(i, 7, i / 7) AS ratio, maybe(i, 11, 'shop ' || i % 13) AS shop, 'é' || md5(i::VARCHAR) AS text, unhex(md5(i::VARCHAR))[1:i % 5] AS data,
  (i / 100 - 20)::DECIMAL(8,2) AS small, maybe(i, 2, (i * -1234.5678)::DECIMAL(18,4)) AS medium, ((i - 99)::HUGEINT * 1000000007 * 1000000007)::DECIMAL(38,6) AS large,
  DATE '1960-01-01' + i::INT AS day, maybe(i, 9, TIMESTAMPTZ '1969-12-31 23:00:00' + to_microseconds(i * 1000003)) AS ts,
  maybe(i, 4, [maybe(k, 3, k) FOR k IN range(i % 6)]) AS numbers,
  maybe(i, 6, {'a': maybe(i, 5, i), 'inner': maybe(i, 7, {'tags': ['t' || k FOR k IN range(i % 3)]})}) AS nest,
  [maybe(k, 4, {'k': k, 'grid': [maybe(j, 3, range(j)) FOR j IN range(k)]}) FOR k IN range(i % 5)] AS items
FROM range(COUNT) t(i);`

// DuckDB writes, stsql reads and writes again, and DuckDB finds what it began with.
func TestParquetGoesThroughDuckDB(t *testing.T) {
	for options, rows := range map[string]int{
		"COMPRESSION snappy":                    140_000, // two row groups either way
		"COMPRESSION zstd, PARQUET_VERSION v2":  9000,
		"COMPRESSION gzip, ROW_GROUP_SIZE 2048": 9000,
		"COMPRESSION brotli":                    1000,
		"COMPRESSION lz4_raw":                   1000,
		"COMPRESSION uncompressed":              0,
	} {
		t.Run(options, func(t *testing.T) {
			dir, view := t.TempDir(), strings.Replace(parquetRows, "COUNT", fmt.Sprint(rows), 1)
			duckDB(t, dir, view+"COPY made TO 'theirs.parquet' ("+options+")")
			runScript(t, dir, "COPY (SELECT * FROM 'theirs.parquet') TO 'ours.parquet';")
			got := duckDB(t, dir, `SELECT (SELECT count(*) FROM 'ours.parquet'), (SELECT count(*) FROM (FROM 'theirs.parquet' EXCEPT FROM 'ours.parquet')),
				(SELECT count(*) FROM ((DESCRIBE 'theirs.parquet') EXCEPT (DESCRIBE 'ours.parquet'))),
				(SELECT count(*) FROM 'ours.parquet' WHERE id > 700 AND small < 1350 AND n IS NULL) = (SELECT count(*) FROM 'theirs.parquet' WHERE id > 700 AND small < 1350 AND n IS NULL)`)
			if want := fmt.Sprintf("%d,0,0,true", rows); got != want {
				t.Errorf("rows, differing rows, differing types and the agreement of statistics: got %s, want %s", got, want)
			}
		})
	}
}

// A mistake that reading and writing share would survive a round trip, so each is also checked alone.
func TestParquetValuesAgreeWithDuckDB(t *testing.T) {
	dir := t.TempDir()
	duckDB(t, dir, `COPY (SELECT 255::UTINYINT a, 4294967295::UINTEGER b, 18446744073709551615::UBIGINT c, 1.5::FLOAT d, -12345678901234567890.12::DECIMAL(30,2) e,
		'123e4567-e89b-12d3-a456-426614174000'::UUID f, TIME '10:00:01.25' g, '1969-12-31 23:59:59.999'::TIMESTAMP_MS h, '2026-01-01 00:00:00.123456789'::TIMESTAMP_NS i,
		TIMESTAMPTZ '2026-01-01 00:00:00' j, MAP {1: ['x'], 2: NULL} k, '{"a": 1}'::JSON l, 'b'::ENUM('a', 'b') m, INTERVAL '14 months 3 days 1.5 seconds' n, DATE '0001-01-01' o) TO 'theirs.parquet'`)
	runScript(t, dir, `SET time_zone = 'Asia/Tokyo';
SELECT a, b, c, d, e, f, g FROM 'theirs.parquet';
-- expect:
-- 255 | 4294967295 | 18446744073709551615 | 1.5 | -12345678901234567890.12 | 123e4567-e89b-12d3-a456-426614174000 | 10:00:01.250
SELECT h, i, j, k, l, m, n, o FROM 'theirs.parquet';
-- expect:
-- 1969-12-31 23:59:59.999 | 2026-01-01 00:00:00.123456 | 2026-01-01 09:00:00 | {"1":["x"],"2":null} | {"a":1} | b | P14M3DT1.500S | 0001-01-01

CREATE STREAM archive (n INT, price DECIMAL(30,2), day DATE, ts TIMESTAMP, tags ARRAY<ROW<k VARCHAR>>, extra JSON) WITH (connector = 'file', path = 'ours', format = 'parquet');
INSERT INTO archive VALUES (-1, -0.05, '1969-12-31', '2026-01-01 09:00:00.000001', '[{"k": "x"}, null]', '[1]');`)
	got := duckDB(t, dir, "SELECT n, price, day, ts, tags[1].k, tags[2] IS NULL, typeof(extra), extra FROM 'ours/*.parquet'")
	if want := "-1,-0.05,1969-12-31,2026-01-01 00:00:00.000001+00,x,true,JSON,[1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAvroGoesThroughApaches(t *testing.T) {
	peer, err := filepath.Abs("testdata/avro_peer.py")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	runPeer(t, dir, "/usr/bin/python3", peer, "write")
	runScript(t, dir, `SELECT _file, COUNT(*), SUM(id) FROM 'theirs' GROUP BY _file;
-- expect:
-- theirs/bzip2.avro | 1000 | 499500
-- theirs/deflate.avro | 1000 | 499500
-- theirs/null.avro | 1000 | 499500
-- theirs/snappy.avro | 1000 | 499500
-- theirs/zstandard.avro | 1000 | 499500
SELECT DISTINCT id, flag, ratio, shop, data, price, day, ts, items FROM 'theirs' WHERE id = 2;
-- expect:
-- 2 | true | 0.5 | é2 | \x02ff | -4.98 | 1970-01-01 | 1969-12-31 23:59:59.002 | [{"k":0,"note":null},{"k":1,"note":"x"}]
SELECT DISTINCT color, code, clock, counts, either, chain FROM 'theirs' WHERE id = 2;
-- expect:
-- blue | -0.002 | 10:00:00.000002 | {"a":2} | "two" | {"next":{"next":null}}
COPY (SELECT id, flag, ratio, shop, data, price, day, ts, items FROM 'theirs/snappy.avro') TO 'ours.avro';`)
	if got := runPeer(t, dir, "/usr/bin/python3", peer, "check"); got != "1000 rows agree" {
		t.Error(got)
	}
}
