//go:build integration

package integration

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// serverPassword is that of the user stsql in every server.
const serverPassword = "s3cr3t-w0rd"

// server is a real Redis, PostgreSQL or MariaDB on loopback.
type server struct {
	// connector and url are the options that reach it.
	connector, url string
	port           string
	// One of these is a client of the test's own.
	db    *sql.DB
	redis *redis.Client

	dir     string
	command []string
	crash   syscall.Signal
	running *exec.Cmd
	ended   chan struct{}
}

// forEachServer runs a subtest with a server of each kind. Starting one takes seconds.
func forEachServer(t *testing.T, test func(*testing.T, *server)) {
	t.Run("redis", func(t *testing.T) { test(t, startRedis(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, startPostgres(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, startMariaDB(t)) })
}

func startRedis(t *testing.T, flags ...string) *server {
	s := newServer(t, "redis", "0")
	// The default user cannot log in, but Redis 7.0 replays the transactions in its log with that user's rights.
	s.command = []string{"redis-server", "--bind", "127.0.0.1", "--port", s.port, "--dir", s.dir, "--save", "", "--appendonly", "yes", "--appendfsync", "no",
		"--user", "default", "off", "~*", "+@all", "--user", "stsql", "on", ">" + serverPassword, "~*", "+@all"}
	s.command = append(s.command, flags...)
	s.redis = redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + s.port, Username: "stsql", Password: serverPassword})
	t.Cleanup(func() { s.redis.Close() })
	s.restart(t)
	return s
}

func startPostgres(t *testing.T) *server {
	s := newServer(t, "postgres", "postgres")
	const debian = "/usr/lib/postgresql/*/bin"
	s.prepare(t, findProgram("initdb", debian), "-D", "data", "-U", "stsql", "--pwfile", s.file(t, "password", serverPassword),
		"-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
	s.command = []string{findProgram("postgres", debian), "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F", "-c", "timezone=Asia/Tokyo"}
	s.crash = syscall.SIGQUIT // which also ends its children, with no checkpoint
	s.connect(t, "pgx", s.url)
	return s
}

func startMariaDB(t *testing.T) *server {
	s := newServer(t, "mysql", "test")
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=2"}
	s.prepare(t, append([]string{"mariadb-install-db"}, append(common, "--skip-test-db")...)...)
	setup := "CREATE DATABASE IF NOT EXISTS test CHARACTER SET utf8mb4;\nGRANT ALL ON *.* TO stsql@'127.0.0.1' IDENTIFIED BY '" + serverPassword + "' WITH GRANT OPTION;\n"
	s.command = append(append([]string{findProgram("mariadbd", "/usr/sbin")}, common...), "--bind-address=127.0.0.1", "--port="+s.port, "--skip-name-resolve",
		"--socket="+filepath.Join(s.dir, "socket"), "--init-file="+s.file(t, "setup.sql", setup), "--default-time-zone=+09:00")
	s.connect(t, "mysql", fmt.Sprintf("stsql:%s@tcp(127.0.0.1:%s)/test?multiStatements=true&sql_mode=ANSI_QUOTES", serverPassword, s.port))
	return s
}

func newServer(t *testing.T, connector, database string) *server {
	s := &server{connector: connector, crash: syscall.SIGKILL, port: fmt.Sprint(freePort(t))}
	s.url = fmt.Sprintf("%s://stsql:%s@127.0.0.1:%s/%s", connector, serverPassword, s.port, database)
	// The folders of t.TempDir are closed to the user that a server runs as.
	var err error
	s.dir, err = os.MkdirTemp("", "stsql-"+connector)
	require(t, err)
	t.Cleanup(func() {
		s.kill()
		os.RemoveAll(s.dir)
	})
	if os.Getuid() == 0 {
		require(t, os.Chown(s.dir, nobody, nobody))
	}
	return s
}

// nobody is the user and the group of the servers if the tests run as root, which PostgreSQL refuses to be.
const nobody = 65534

// findProgram looks in the folders that match a pattern, and else leaves the name to the PATH.
func findProgram(name, folders string) string {
	if found, _ := filepath.Glob(filepath.Join(folders, name)); len(found) > 0 {
		return found[len(found)-1]
	}
	return name
}

func (s *server) file(t *testing.T, name, text string) (path string) {
	path = filepath.Join(s.dir, name)
	require(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (s *server) process(command []string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.SysProcAttr = s.dir, serverAttributes(s.crash)
	return cmd
}

func (s *server) prepare(t *testing.T, command ...string) {
	if output, err := s.process(command).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, output)
	}
}

func (s *server) connect(t *testing.T, driver, address string) {
	var err error
	s.db, err = sql.Open(driver, address)
	require(t, err)
	s.db.SetMaxIdleConns(0) // a crash would leave them stale
	t.Cleanup(func() { s.db.Close() })
	s.restart(t)
}

// kill crashes the server, if it is running.
func (s *server) kill() {
	if s.running != nil {
		_ = s.running.Process.Signal(s.crash)
		<-s.ended
		s.running = nil
	}
}

// restart kills the server, starts it with the same data and address, and waits until it answers.
func (s *server) restart(t *testing.T) {
	t.Helper()
	s.kill()
	var log strings.Builder
	cmd, ended := s.process(s.command), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &log, &log
	require(t, cmd.Start())
	s.running, s.ended = cmd, ended
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	eventually(t, s.connector+" to answer", func() bool {
		select {
		case <-ended:
			t.Fatalf("%s has ended:\n%s", s.command[0], &log)
		default:
		}
		return s.ping(t.Context()) == nil
	})
}

func (s *server) ping(ctx context.Context) error {
	if s.redis != nil {
		return s.redis.Ping(ctx).Err()
	}
	return s.db.PingContext(ctx)
}

// exec runs SQL in a database. Both kinds take names in double quotes.
func (s *server) exec(t *testing.T, statements string) {
	t.Helper()
	_, err := s.db.ExecContext(t.Context(), statements)
	require(t, err)
}

// with returns the options of a table, for WITH (…). A Redis row's name is the table's, and then each column of the key.
func (s *server) with(table string, key ...string) string {
	option := "table"
	if s.redis != nil {
		option, table = "key", table+":{"+strings.Join(key, "}:{")+"}"
	}
	return fmt.Sprintf("connector = '%s', url = '%s', %s = '%s'", s.connector, s.url, option, strings.ReplaceAll(table, "'", "''"))
}
