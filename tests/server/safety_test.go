package server

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/server"
	"stsql/internal/server/socket"
)

func TestPortsNeedAPasswordAndTLS(t *testing.T) {
	for part, change := range map[string]func(*server.Config){
		"--listen needs a password": func(c *server.Config) { c.Password = "" },
		"--http needs a password":   func(c *server.Config) { c.Password, c.SQL = "", "" },
		"--listen :0 can be":        func(c *server.Config) { c.SQL = ":0" },
		"--http 0.0.0.0:0 can be":   func(c *server.Config) { c.HTTP = "0.0.0.0:0" },
		"certificate":               func(c *server.Config) { c.TLSKey = "none.pem" },
	} {
		config := defaultConfig(t.TempDir())
		config.Log = server.NewLog(io.Discard)
		change(&config)
		if _, err := server.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestOnlyTheOwnersSocketByDefault(t *testing.T) {
	r := start(t, "", func(c *server.Config) { c.SQL, c.HTTP, c.Password = "", "", "" })
	info, err := os.Stat(filepath.Join(r.dir, "data", socket.Name))
	if must(t, err); r.SQLAddress()+r.HTTPAddress() != "" || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Error(r.SQLAddress(), r.HTTPAddress(), info.Mode())
	}
}

func TestWrongLogins(t *testing.T) {
	r := start(t, "")
	for _, login := range [][2]string{{"stsql", "wrong"}, {"stsql", ""}, {"postgres", password}} {
		config := connectionConfig(r.SQLAddress())
		config.User, config.Password = login[0], login[1]
		_, err := pgx.ConnectConfig(t.Context(), config)
		checkError(t, err, "28P01", "wrong user or password")
	}
	raw, err := net.Dial("tcp", r.SQLAddress())
	must(t, err)
	defer raw.Close()
	frontend := pgproto3.NewFrontend(raw, raw)
	frontend.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "stsql"}})
	frontend.Send(&pgproto3.Query{String: "CREATE STREAM s (n INT)"})
	must(t, frontend.Flush())
	_, _ = io.ReadAll(raw) // until the server hangs up
	r.connect().expect("", "SHOW STREAMS")
}

func TestTLS(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	path := filepath.Join(t.TempDir(), "both.pem")
	must(t, os.WriteFile(path, both, 0o600))
	trusting := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	trusting.RootCAs.AppendCertsFromPEM(both)

	r := start(t, "", func(c *server.Config) { c.TLSCert, c.TLSKey = path, path })
	r.connect(func(c *pgx.ConnConfig) { c.TLSConfig = trusting }).expect("1", "SELECT 1")
	_, err = pgx.ConnectConfig(t.Context(), connectionConfig(r.SQLAddress()))
	checkError(t, err, "28000", "only TLS")

	direct := connectionConfig(r.SQLAddress())
	direct.TLSConfig, direct.SSLNegotiation = trusting.Clone(), "direct"
	_, err = pgx.ConnectConfig(t.Context(), direct)
	checkError(t, err, "08P01", "ALPN")
	direct.TLSConfig.NextProtos = []string{"postgresql"}
	r.connect(func(c *pgx.ConnConfig) { *c = *direct }).expect("1", "SELECT 1")

	response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: trusting}}).Get("https://" + r.HTTPAddress() + "/healthz")
	must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
}

func TestClientsReachOnlyAllowedPaths(t *testing.T) {
	r := start(t, "CREATE STREAM declared (n INT) WITH (connector = 'file', path = 'private/*.csv'); CREATE VIEW named AS SELECT * FROM declared")
	secret := r.write("private/secret.csv", "n\n7\n")
	r.write("shared/open.csv", "n\n1\n")
	r.write("shared-too/open.csv", "n\n1\n")
	r.write("shared/folder/own.csv", "n\n2\n")
	for link, target := range map[string]string{
		"link.csv": secret, "away": filepath.Dir(secret), "nowhere.csv": filepath.Join(r.dir, "private", "new.csv"), "inside.csv": "open.csv",
	} {
		if err := os.Symlink(target, filepath.Join(r.dir, "shared", link)); err != nil {
			t.Skip(err)
		}
	}
	c := r.connect()
	c.expect("1", "SELECT * FROM 'inside.csv'")
	c.expect("7", "SELECT * FROM named")
	r.owner().expect("7", "SELECT * FROM '"+secret+"'")

	shared := filepath.Join(r.dir, "shared")
	for _, path := range []string{
		secret, "../private/secret.csv", "../private/none.csv", "../shared-too/open.csv", "link.csv", "away/secret.csv", "nowhere.csv",
		shared + "/away/../private/secret.csv", shared + "/none/../../private/secret.csv",
	} {
		c.refuses("42501", "--allow-path", "SELECT * FROM '"+path+"'")
		c.refuses("42501", "--allow-path", "DESCRIBE '"+path+"'")
		c.refuses("42501", "--allow-path", "SOURCE '"+path+"'")
		c.refuses("42501", "--allow-path", "COPY (SELECT 1) TO '"+path+"'")
		c.refuses("42501", "--allow-path", "CREATE VIEW v AS SELECT * FROM '"+path+"'")
		c.refuses("42501", "--allow-path", "CREATE STREAM s (n INT) WITH (connector = 'file', path = '"+path+"')")
		c.refuses("42501", "--allow-path", "CREATE TABLE t (n INT PRIMARY KEY) WITH (connector = 'file', path = '"+path+"')")
		c.refuses("42501", "--allow-path", "SELECT * FROM 'kafka://"+r.HTTPAddress()+"/t?tls_ca="+path+"'")
	}
	for _, pattern := range []string{"*.csv", ".", "../*/secret.csv", "away/*"} {
		c.refuses("42501", "--allow-path", "SELECT * FROM '"+pattern+"'")
	}
	c.refuses("42501", ".sql", "COPY (SELECT 1) TO 'next.sql' WITH (format = 'raw')")

	// What a client has made stays confined, whoever reads it.
	c.exec("CREATE STREAM later (n INT) WITH (connector = 'file', path = 'folder'); CREATE VIEW later_view AS SELECT * FROM 'folder'")
	must(t, os.Symlink(secret, filepath.Join(shared, "folder", "added.csv")))
	r.owner().refuses("42501", "added.csv", "SELECT * FROM later")
	r.owner().refuses("42501", "added.csv", "SELECT * FROM later_view")
}

func TestTheServersOwnFilesArePrivate(t *testing.T) {
	r := start(t, "", func(c *server.Config) { c.Confinement.Paths = []string{filepath.Dir(c.Data)} })
	for _, path := range []string{"data/MANIFEST", "pipeline.sql", "."} {
		r.connect().refuses("42501", "own files", "CREATE STREAM s WITH (connector = 'file', format = 'raw', path = '"+path+"')")
	}
}

func TestClientsUseOnlyAllowedVariables(t *testing.T) {
	t.Setenv("OPEN_ROWS", "3")
	t.Setenv("SECRET_ROWS", "4")
	const generate = "CREATE STREAM %s WITH (connector = 'generator', dataset = 'orders', rows = '${%s}')"
	c := start(t, fmt.Sprintf(generate, "declared", "SECRET_ROWS"), func(c *server.Config) { c.Confinement.Variables = []string{"OPEN_ROWS"} }).connect()
	c.exec(fmt.Sprintf(generate, "own", "OPEN_ROWS"))
	c.expect("3", "SELECT COUNT(*) FROM own")
	c.expect("4", "SELECT COUNT(*) FROM declared")
	c.refuses("42501", "--allow-env SECRET_ROWS", fmt.Sprintf(generate, "other", "SECRET_ROWS"))
	c.refuses("42501", "--allow-env UNSET", fmt.Sprintf(generate, "other", "UNSET"))
}

func TestClientsDoNotBorrowTheServersPostgresPassword(t *testing.T) {
	// The table is in the server itself, so the query succeeds only if that password is used.
	t.Setenv("PGPASSWORD", password)
	r := start(t, "")
	c, create := r.connect(), "CREATE OR REPLACE TABLE t (n INT PRIMARY KEY) WITH (connector = 'postgres', table = 't', url = 'postgres://stsql@"+r.SQLAddress()+"/db%s')"
	c.exec(fmt.Sprintf(create, ""))
	if _, err := c.text("SELECT * FROM t"); err == nil || !strings.Contains(err.Error(), "wrong user or password") {
		t.Error(err)
	}
	c.refuses("42501", "passfile", fmt.Sprintf(create, "?passfile=x"))
}

func TestSecretsAreMasked(t *testing.T) {
	const create = "CREATE TABLE t (n INT PRIMARY KEY) WITH (connector = 'postgres', table = 't', url = 'postgres://u:hunter2@127.0.0.1:1/db'"
	r := start(t, create+")")
	shown, err := r.connect().text("SHOW CREATE t")
	must(t, err)
	_, failure := r.connect().text("SELECT * FROM 'postgres://u:hunter2@127.0.0.1:1/db'")
	r.write("pipeline.sql", create+", password 'hunter2')")
	r.reloads <- os.Interrupt
	must(t, r.log.await("reload failed", 1))
	if all := fmt.Sprintf("%s %#v %s", shown, failure, r.log); strings.Contains(all, "hunter2") || strings.Contains(all, password) || failure == nil {
		t.Error(all)
	}
}

func TestLimits(t *testing.T) {
	r := start(t, "CREATE STREAM s (n BIGINT); CREATE STREAM many WITH (connector = 'generator', dataset = 'orders', rows = 1000000000)",
		func(c *server.Config) { c.MaxConnections, c.Confinement.MemoryLimit = 2, 1<<20 })
	c, other := r.connect(), r.connect()
	_, err := pgx.ConnectConfig(t.Context(), connectionConfig(r.SQLAddress()))
	checkError(t, err, "53300", "--max-connections")
	r.owner().expect("off", "SHOW memory_limit")

	c.expect("1 MB", "SHOW memory_limit")
	c.refuses("42501", "--client-memory", "SET memory_limit = 'off'")
	c.refuses("42501", "--client-memory", "CREATE MATERIALIZED VIEW m WITH (memory_limit = '2 MB') AS SELECT * FROM s")
	c.refuses("42501", "parallelism", "SET parallelism = 256")
	c.refuses("53200", "the rows to write", "INSERT INTO s SELECT order_id FROM many")
	c.refuses("53200", "cannot go to disk", "SELECT COUNT(DISTINCT order_id) FROM many")
	_, err = c.PgConn().CopyFrom(t.Context(), strings.NewReader(strings.Repeat("1\n", 1<<18)), "COPY s FROM STDIN")
	checkError(t, err, "53200", "the rows to write")

	_, err = other.PgConn().Conn().Write([]byte{'Q', 0x7f, 0, 0, 0})
	must(t, err)
	_, err = other.PgConn().ReceiveMessage(t.Context())
	checkError(t, err, "54000", "larger than")
	c.expect("0", "SELECT COUNT(*) FROM s")
}

func TestStalledAndVanishedClients(t *testing.T) {
	r := start(t, totals+"CREATE STREAM many WITH (connector = 'generator', dataset = 'orders', rows = 1000000000)",
		func(c *server.Config) { c.StallTimeout = 200 * time.Millisecond })
	c := r.owner()
	c.exec("INSERT INTO s VALUES ('a', 1)")
	before := runtime.NumGoroutine()

	stalled := r.connect().PgConn()
	stalled.Frontend().Send(&pgproto3.Query{String: "SELECT * FROM many"})
	must(t, stalled.Frontend().Flush())
	for _, sql := range []string{"SELECT * FROM total EMIT CHANGES", "SELECT * FROM s EMIT FINAL", "COPY s FROM STDIN"} {
		vanishing := r.connect().PgConn()
		vanishing.Frontend().Send(&pgproto3.Query{String: sql})
		must(t, vanishing.Frontend().Flush())
		_, err := vanishing.ReceiveMessage(context.Background())
		must(t, err)
		c.exec("INSERT INTO s VALUES ('a', 1)")
		vanishing.Conn().Close()
	}
	c.expect("a|4", "SELECT * FROM total")
	must(t, r.log.await("--stall-timeout", 1))
	eventually(t, "their goroutines have ended", func() bool { return runtime.NumGoroutine() <= before })
}
