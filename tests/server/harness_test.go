// Package server tests a running server through its socket and its ports.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"stsql/internal/engine"
	"stsql/internal/server"
	"stsql/internal/server/socket"
)

const password = "correct horse"

// running is a server in this process.
type running struct {
	*server.Server
	t *testing.T
	// dir has the data folder, and the folder "shared", which clients may use.
	dir     string
	log     *logLines
	reloads chan os.Signal
	stop    func()
}

func defaultConfig(dir string) server.Config {
	return server.Config{
		Data: filepath.Join(dir, "data"), SQL: "0", HTTP: "0", Password: password, MaxConnections: 256, StallTimeout: time.Minute,
		Confinement: engine.Confinement{Paths: []string{filepath.Join(dir, "shared")}, MemoryLimit: 256 << 20},
	}
}

// start starts a server whose one file has some SQL.
func start(t *testing.T, sql string, changes ...func(*server.Config)) *running {
	t.Helper()
	r := &running{t: t, dir: t.TempDir(), log: newLogLines(), reloads: make(chan os.Signal)}
	r.write("shared/.keep", "")
	config := defaultConfig(r.dir)
	config.Files, config.Log = []string{r.write("pipeline.sql", sql)}, server.NewLog(r.log)
	for _, change := range changes {
		change(&config)
	}
	var err error
	if r.Server, err = server.Start(context.Background(), config); err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- r.Wait(r.reloads) }()
	r.stop = sync.OnceFunc(func() {
		r.Stop()
		if err := <-stopped; err != nil || strings.Contains(r.log.String(), "has not ended") {
			t.Errorf("stopping: %v\n%s", err, r.log)
		}
	})
	t.Cleanup(r.stop)
	return r
}

func (r *running) write(name, text string) (path string) {
	r.t.Helper()
	path = filepath.Join(r.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func connectionConfig(address string) *pgx.ConnConfig {
	config, err := pgx.ParseConfig("postgres://stsql@" + address + "/stsql?sslmode=disable")
	if err != nil {
		panic(err)
	}
	config.Password = password
	return config
}

// client is a connection whose unexpected errors fail the test.
type client struct {
	*pgx.Conn
	t       *testing.T
	notices []string
}

func (r *running) connect(changes ...func(*pgx.ConnConfig)) *client {
	r.t.Helper()
	c, config := &client{t: r.t}, connectionConfig(r.SQLAddress())
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.notices = append(c.notices, n.Message) }
	for _, change := range changes {
		change(config)
	}
	var err error
	if c.Conn, err = pgx.ConnectConfig(r.t.Context(), config); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { c.Close(context.Background()) })
	return c
}

// owner connects through the socket in the data folder.
func (r *running) owner() *client {
	r.t.Helper()
	return r.connect(func(c *pgx.ConnConfig) { c.DialFunc, c.Password = dialFolder(filepath.Join(r.dir, "data")), "" })
}

func (c *client) exec(sql string, args ...any) string {
	c.t.Helper()
	tag, err := c.Exec(c.t.Context(), sql, args...)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return tag.String()
}

// text returns a result as the server spells it: a line for each row, with bars between the values.
func (c *client) text(sql string, args ...any) (string, error) {
	rows, _ := c.Query(c.t.Context(), sql, append([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args...)...)
	var lines []string
	for rows.Next() {
		var cells []string
		for _, value := range rows.RawValues() {
			if cells = append(cells, string(value)); value == nil {
				cells[len(cells)-1] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n"), rows.Err()
}

func (c *client) expect(want, sql string, args ...any) {
	c.t.Helper()
	if got, err := c.text(sql, args...); got != want || err != nil {
		c.t.Errorf("%s\ngot  %q, %v\nwant %q", sql, got, err, want)
	}
}

// refuses expects an error with a code, and a part of its message or its hint.
func (c *client) refuses(code, part, sql string, args ...any) {
	c.t.Helper()
	_, err := c.text(sql, args...)
	checkError(c.t, err, code, part)
}

func checkError(t *testing.T, err error, code, part string) {
	t.Helper()
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != code || !strings.Contains(e.Message+"\n"+e.Hint, part) {
		t.Errorf("got %v, want %s with %q", err, code, part)
	}
}

// logLines is a log that can be waited on.
type logLines struct {
	mu      sync.Mutex
	text    strings.Builder
	changed chan struct{}
}

func newLogLines() *logLines { return &logLines{changed: make(chan struct{}, 1)} }

func (l *logLines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case l.changed <- struct{}{}:
	default:
	}
	return l.text.Write(p)
}

func (l *logLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *logLines) await(part string, times int) error {
	for giveUp := time.After(time.Minute); strings.Count(l.String(), part) < times; {
		select {
		case <-l.changed:
		case <-giveUp:
			return fmt.Errorf("the log never had %q:\n%s", part, l)
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for something that nothing announces.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for ticks, giveUp := time.Tick(5*time.Millisecond), time.After(time.Minute); !holds(); {
		select {
		case <-ticks:
		case <-giveUp:
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func dialFolder(dir string) pgconn.DialFunc {
	return func(context.Context, string, string) (net.Conn, error) {
		conn, err := socket.Dial(dir)
		if conn == nil && err == nil {
			err = errors.New("no server listens")
		}
		return conn, err
	}
}
