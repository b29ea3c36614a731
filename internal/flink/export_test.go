package flink_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/flink"
	"stsql/internal/flink/dialect"
)

const streams = `CREATE STREAM s (k VARCHAR, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 5 SECONDS)
  WITH (connector = 'kafka', brokers = 'localhost:1', topic = 's', sasl_username = 'u', sasl_password = 'hunter2');
`

func export(t *testing.T, sql string) (*flink.Script, error) {
	path := filepath.Join(t.TempDir(), "pipeline.sql")
	if err := os.WriteFile(path, []byte(streams+sql), 0o644); err != nil {
		t.Fatal(err)
	}
	return flink.Export(t.Context(), []string{path}, flink.Options{})
}

// That these mean the same is tested on a cluster, in tests/integration.
func TestScripts(t *testing.T) {
	for query, parts := range map[string][]string{
		"SELECT n / 2 FROM s":                                {"'execution.checkpointing.mode' = 'EXACTLY_ONCE';\n", "'table.local-time-zone' = 'UTC';\n", "${S_PASSWORD}", "/ NULLIF("},
		"SELECT SUM(n) FROM s GROUP BY TUMBLE(ts, 1 MINUTE)": {"- INTERVAL '5.001' SECOND", "'scan.watermark.idle-timeout'", "TABLE(TUMBLE(", "SUM(CAST(`n` AS BIGINT))"},
		"SELECT k FROM s ORDER BY n DESC LIMIT 3":            {"`n` DESC NULLS FIRST", "<= 3"},
		"SELECT 'a;\nb' AS \"`\" FROM s":                     {`U&'a;\000Ab'`, "```` STRING"},
	} {
		script, err := export(t, "CREATE MATERIALIZED VIEW v AS "+query)
		if err != nil {
			t.Fatal(query, err)
		}
		text := script.String()
		if strings.Contains(text, "hunter2") || strings.Count(text, ";\n") != len(script.Statements) {
			t.Errorf("the password is shown, or the statements cannot be told apart:\n%s", text)
		}
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %s:\n%s", query, part, text)
			}
		}
	}
}

func TestRefusalsPointAtTheirConstruct(t *testing.T) {
	for _, c := range []struct{ sql, construct, at string }{
		{"SELECT * FROM DEDUP(s, key => k, within => 1 MINUTE)", "DEDUP with within", "DEDUP"},
		{"SELECT * FROM RESEQUENCE(s, key => k, seq => n)", "RESEQUENCE", "RESEQUENCE"},
		{"SELECT SUM(n) FROM s GROUP BY k, TUMBLE(3 ROWS)", "a window of ROWS", "ROWS"},
		{"SELECT SUM(n) FROM s GROUP BY TUMBLE(ts, 1 HOUR, 5 MINUTES)", "an offset", "TUMBLE"},
		{"SET time_zone = 'Asia/Shanghai'; SELECT SUM(n) FROM s GROUP BY TUMBLE(ts, 1 DAY)", "Asia/Shanghai", "TUMBLE"},
		{"SET time_zone = 'Europe/Oslo'; SELECT SUM(n) FROM s GROUP BY TUMBLE(ts, 1 HOUR)", "clocks change", "TUMBLE"},
		{"SELECT SUM(n) FROM s GROUP BY TUMBLE(ts, 1 HOUR) ALLOWED LATENESS 1 HOUR EMIT FINAL", "ALLOWED LATENESS", "ALLOWED"},
		{"SELECT a.n FROM s a JOIN s b LAST 2 USING (k)", "LAST n", "LAST"},
		{"SELECT k FROM s ORDER BY n LIMIT 2 OFFSET 1", "OFFSET", "OFFSET"},
		{"CREATE VIEW w AS SELECT median(n) AS m FROM s; SELECT m FROM w", "MEDIAN", "median"},
		{"SELECT lpad(k, 3, '0') FROM s", "the function lpad", "lpad"},
		{"CREATE STREAM l (n INT); SELECT * FROM l", "whose rows stsql keeps", "CREATE STREAM l"},
	} {
		_, err := export(t, c.sql)
		e, _ := errors.AsType[*diag.Error](err)
		if e == nil || !strings.Contains(e.Message, c.construct) || e.Hint == "" || !strings.HasPrefix(e.Pos.Source.Text[e.Pos.Offset:], c.at) {
			t.Errorf("%s: got %v", c.sql, err)
		}
	}
}

func TestTheManualListsTheFunctions(t *testing.T) {
	page, err := os.ReadFile("../../docs/scaling.md")
	if list := "`" + strings.Join(dialect.Functions(), "`, `") + "`."; err != nil || !strings.Contains(string(page), list) {
		t.Errorf("%v; docs/scaling.md should have:\n%s", err, list)
	}
}
