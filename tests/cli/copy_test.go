package cli

import "testing"

func TestCopy(t *testing.T) {
	const rows = "(VALUES (1, 'a,b'), (NULL, '')) v (n, s)"
	check(t, []call{
		{name: "CSV reads back", args: []string{"-c", "COPY (SELECT * FROM " + rows + ") TO 'o.csv'; SELECT * FROM 'o.csv'"}, stdout: "n,s\n1,\"a,b\"\n,\"\"\n"},
		{name: "JSON Lines reads back", args: []string{"-c", "COPY (SELECT * FROM " + rows + ") TO 'o.jsonl'; SELECT * FROM 'o.jsonl'"}, stdout: "n,s\n1,\"a,b\"\n,\"\"\n"},
		{name: "gzip reads back", args: []string{"-c", "COPY (SELECT [1] AS a) TO 'o.jsonl.gz'; SELECT a[1] AS n FROM 'o.jsonl.gz'"}, stdout: "n\n1\n"},
		{name: "zstd reads back", args: []string{"-c", "COPY (SELECT 1 AS n WHERE false) TO 'o.csv.zst'; SELECT * FROM 'o.csv.zst'"}, stdout: "n\n"},
		{
			name: "a file can replace its own source", files: files{"o.csv": "n\n1\n2\n"},
			args: []string{"-c", "COPY (SELECT n * 2 AS n FROM 'o.csv') TO 'o.csv'; SELECT * FROM 'o.csv'"}, stdout: "n\n2\n4\n",
		},
		{
			name: "a failure leaves the old file", files: files{"o.csv": "n\n1\n", "t.sql": "COPY (SELECT CAST(s AS INT) FROM " + rows + ") TO 'o.csv';\n" +
				"-- expect error: cannot read\nSELECT * FROM '*.csv';\n-- expect:\n-- 1\n"},
			args: []string{"test", "t.sql"}, stdout: "...1 passed, 0 failed\n",
		},
		{name: "a missing folder", args: []string{"-c", "COPY (SELECT 1) TO 'none/o.csv'"}, status: 1, stderr: []string{"cannot write none/o.csv"}},
		{name: "an unknown suffix", args: []string{"-c", "COPY (SELECT 1) TO 'o.txt'"}, status: 1, stderr: []string{"format = 'csv'"}},
	})
}
