//go:build integration

package integration

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var screenshots = flag.String("screenshots", "", "the folder in which to keep pictures of the status page")

const servedPassword = "sesame"

// served is stsql serve with both its ports.
type served struct{ Listen, HTTP string }

func TestClientsOfTheServer(t *testing.T) {
	p := buildProgram(t)
	script, err := filepath.Abs("testdata/served.sql")
	require(t, err)
	cmd := exec.CommandContext(t.Context(), p.binary, "serve", "--data", filepath.Join(p.dir, "data"), "--parallelism", "4", "--listen", "0", "--http", "0", script)
	cmd.Env = append(os.Environ(), "STSQL_PASSWORD="+servedPassword)
	log, err := cmd.StderrPipe()
	require(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	var s served
	for lines := bufio.NewScanner(log); s.Listen == ""; {
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &s) != nil {
			t.Fatal("the server has logged", lines.Text())
		}
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the server

	t.Run("psql", s.testPsql)
	t.Run("psycopg and Prometheus", func(t *testing.T) {
		output(t, "", "/usr/bin/python3", "testdata/psycopg_client.py", s.url("postgres", s.Listen), s.url("http", s.HTTP))
	})
	t.Run("JDBC", func(t *testing.T) {
		output(t, "", "java", "-Duser.timezone=Europe/Oslo", "-cp", "../../.cache/tools/jdbc/jars/*", "testdata/JdbcClient.java", s.Listen, servedPassword)
	})
	t.Run("Chromium", s.testPage)
}

func (served) url(scheme, address string) string {
	return scheme + "://stsql:" + servedPassword + "@" + address + "/"
}

// output runs a program that must succeed, and returns all that it prints.
func output(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, printed)
	}
	return string(printed)
}

func expectParts(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("there is no %s in\n%s", pattern, text)
		}
	}
}

func (s served) testPsql(t *testing.T) {
	psql := func(script string) string {
		return output(t, script, "psql", "--no-psqlrc", "--no-align", "--set", "ON_ERROR_STOP=1", s.url("postgres", s.Listen))
	}
	for script, want := range map[string]string{
		`\dt`:          `(?s)public\|orders\|stream\|stsql.*public\|shops\|table\|stsql\n\(\d rows\)`,
		`\dt sho*`:     `Owner\npublic\|shops\|table\|stsql\n\(1 row\)`,
		`\dm+`:         `public\|sales\|materialized view`,
		`\dv sys.*`:    `sys\|jobs\|system table`,
		`\d`:           `(?s)big\|view.*orders\|stream.*sales\|materialized view`,
		`\d shops`:     `(?s)id\|integer\|\|not null\|\ncity\|text\|\|\|\n.*"shops_pkey" PRIMARY KEY, \(id\)`,
		`\d ORDERS`:    `amount\|numeric\(10,2\)\|\|\|\n(.*\n)*ts\|timestamp with time zone`,
		`\d+ big`:      `(?s)View "public.big".*amount > 900`,
		`\d+ sales`:    `Materialized view "public.sales"`,
		`\d sys.jobs`:  `rows_in\|bigint`,
		"\\l\n\\dn":    `(?s)stsql\|stsql\|UTF8.*public\|stsql`,
		"SHOW JOBS;":   `sales\|running`,
		"\\conninfo\n": `as user "stsql"`,
		"COPY shops FROM STDIN CSV;\n8,\"Paris, Texas\"\n\\.\nSELECT city FROM shops WHERE id = 8;": "COPY 1\ncity\nParis, Texas\n",
		`\copy (SELECT order_id > 0 FROM orders EMIT FINAL LIMIT 2) TO STDOUT`:                      `^[tf]\n[tf]\n$`,
	} {
		expectParts(t, psql(script), want)
	}
}

// browse returns the page's markup once it has run for some seconds of its own time.
func (s served) browse(t *testing.T, name, job string, flags ...string) string {
	t.Helper()
	folder := *screenshots
	if folder == "" {
		folder = t.TempDir()
	}
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir="+t.TempDir(), "--enable-logging=stderr", "--virtual-time-budget=5000", "--hide-scrollbars",
		"--dump-dom", "--screenshot="+filepath.Join(folder, name+".png"))
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // or it refuses to start
	}
	page := output(t, "", "chromium", append(flags, s.url("http", s.HTTP)+"#job="+job)...)
	if complaint := regexp.MustCompile(`.*:CONSOLE.*`).FindString(page); complaint != "" {
		t.Error(complaint)
	}
	return page
}

func (s served) testPage(t *testing.T) {
	eventually(t, "three windows", func() bool {
		return strings.HasPrefix(output(t, "", "psql", "-XAtc", "SELECT COUNT(DISTINCT window_start) > 2 FROM sales", s.url("postgres", s.Listen)), "t")
	})
	expectParts(t, s.browse(t, "join", "sales", "--window-size=1280,1600"),
		`class="running">live<`, `id="job-name">sales<`, `>scan orders<`, `>scan payments<`, `>fields\(o.order_id\)<`, `class="rate"[^>]*>[\d.]+K?/s<`,
		`<td>\d{4}-\d\d-\d\d [\d:.]+</td>`, `class="bar" style="width: 100%`, `<polyline class="series" points="[\d.]+,[\d.]+ `)

	const markup = "<img src=x onerror=alert(1)>"
	page := s.browse(t, "narrow", "%3Cb%3Eodd", "--window-size=500,1500", "--blink-settings=preferredColorScheme=0")
	expectParts(t, page, `id="job-name">&lt;b&gt;odd<`, `<li>The job &lt;b&gt;odd is paused`, regexp.QuoteMeta("<span>"+html.EscapeString(markup)+"</span>"))
	if strings.Contains(page, "<img") || strings.Contains(page, "<b>odd") {
		t.Error("a user's text has become markup")
	}
}
