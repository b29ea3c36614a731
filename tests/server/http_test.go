package server

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func (r *running) request(method, path, secret string) (status int, body string) {
	r.t.Helper()
	request, err := http.NewRequest(method, "http://"+r.HTTPAddress()+path, nil)
	must(r.t, err)
	if request.Close = true; secret != "" {
		request.SetBasicAuth("stsql", secret)
	}
	response, err := http.DefaultClient.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(r.t, err)
	return response.StatusCode, string(text)
}

func TestOnlyHealthNeedsNoPassword(t *testing.T) {
	r := start(t, totals)
	if status, body := r.request("GET", "/healthz", ""); status != http.StatusOK || body != "ok\n" {
		t.Error(status, body)
	}
	for _, path := range []string{"/", "/metrics", "/main.js", "/page/status", "/page/view?name=total", "/healthz/../metrics"} {
		for secret, want := range map[string]int{"": 401, "wrong": 401, password: 200} {
			if status, body := r.request("GET", path, secret); status != want {
				t.Errorf("%s with %q: %d %s", path, secret, status, body)
			}
		}
	}
	if status, _ := r.request("POST", "/page/status", password); status != http.StatusMethodNotAllowed {
		t.Error(status)
	}
}

func TestMetrics(t *testing.T) {
	r := start(t, `CREATE STREAM s (n VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS);
		CREATE MATERIALIZED VIEW "a""b" AS SELECT window_start, SUM(n::INT) AS n FROM s GROUP BY TUMBLE(ts, 1 MINUTE)`)
	c := r.connect()
	c.exec(`INSERT INTO s VALUES ('1', '2020-01-01 00:00'), ('2', '2020-01-01 00:05'), ('3', '2020-01-01 00:01'), ('x', '2020-01-01 00:05')`)
	c.exec(`PAUSE JOB "a""b"; INSERT INTO s VALUES ('4', '2020-01-01 00:06')`)
	_, body := r.request("GET", "/metrics", password)
	for _, want := range []string{
		`state{JOB,state="paused"} 1`, `state{JOB,state="running"} 0`, `rows_in_total{JOB} 4`, `rows_out_total{JOB} 1`, `late_rows_total{JOB} 1`, `bad_rows_total{JOB} 1`,
		`backlog{JOB,unit="row"} 1`, `state_rows{JOB} 1`, `state_bytes{JOB} \d+`, `watermark_delay_seconds{JOB} \d{9,}(\.\d+)?`, `checkpoint_age_seconds{JOB} \d+\.\d+`,
	} {
		if !regexp.MustCompile(`\nstsql_job_` + strings.Replace(want, "{JOB", `\{name="a\\"b"`, 1) + `\n`).MatchString(body) {
			t.Errorf("there is no %s in\n%s", want, body)
		}
	}
}
