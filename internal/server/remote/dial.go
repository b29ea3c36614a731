package remote

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/diag"
	"stsql/internal/server/pgwire"
	"stsql/internal/server/socket"
)

// Conn is a connection to a server, on which the shell has logged in.
type Conn struct {
	raw      net.Conn
	frontend *pgproto3.Frontend
	sending  sync.Mutex
}

// DialFolder connects to the server of a data folder. It returns nil if there is none.
func DialFolder(ctx context.Context, dir string) (*Conn, error) {
	raw, err := socket.Dial(dir)
	if raw == nil {
		return nil, err
	}
	// All is spelled out, so that nothing is taken from the environment.
	config, err := pgconn.ParseConfig("host=/ port=5432 user=stsql sslmode=disable target_session_attrs=any")
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return raw, nil }
	return logIn(ctx, config, "the server of "+dir)
}

// DialURL connects to postgres://[stsql[:password]@]host[:port][?sslmode=…], or just host[:port].
// Unless the host is this machine or the URL says otherwise, the server must prove who it is.
func DialURL(ctx context.Context, text, password string) (*Conn, error) {
	if !strings.Contains(text, "://") {
		text = "postgres://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || !slices.Contains([]string{"postgres", "postgresql", "stsql"}, address.Scheme) {
		return nil, diag.Errorf("--connect is not the URL of a server").Hintf("write it like postgres://localhost:5432, and put the password in STSQL_PASSWORD")
	}
	query := address.Query()
	if ip, _ := netip.ParseAddr(address.Hostname()); !query.Has("sslmode") && !ip.IsLoopback() && address.Hostname() != "localhost" {
		query.Set("sslmode", "verify-full")
	}
	given, _ := address.User.Password()
	address.Scheme, address.RawQuery, address.User = "postgres", query.Encode(), url.User(cmp.Or(address.User.Username(), pgwire.User))
	config, err := pgconn.ParseConfig(address.String())
	if err != nil {
		return nil, diag.Errorf("cannot use the URL of --connect: %v", cmp.Or(errors.Unwrap(err), errors.New("one of its parameters is wrong")))
	}
	if config.Password = cmp.Or(given, password, config.Password); config.Password == "" {
		return nil, diag.Errorf("--connect needs the server's password").Hintf("put it in STSQL_PASSWORD, or name a file with --password-file")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	return logIn(ctx, config, address.Host)
}

func logIn(ctx context.Context, config *pgconn.Config, name string) (*Conn, error) {
	config.RuntimeParams = map[string]string{pgwire.ShellParameter: "on"}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, diag.Errorf("%s refuses: %s", name, refusal.Message).Hintf("%s", refusal.Hint)
	} else if err != nil {
		reason, _, _ := strings.Cut(cmp.Or(errors.Unwrap(err), err).Error(), "\n")
		return nil, diag.Errorf("cannot connect to %s: %s", name, reason)
	}
	if err := conn.SyncConn(ctx); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	hijacked, err := conn.Hijack()
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return &Conn{raw: hijacked.Conn, frontend: pgproto3.NewFrontend(hijacked.Conn, hijacked.Conn)}, nil
}

func lost(cause error) error {
	return diag.Errorf("the connection to the server is lost: %v", cause).Hintf("see whether it is running, and start stsql again")
}

// Send implements pgwire.Link. Any goroutine may call it.
func (c *Conn) Send(frame []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.frontend.Send(&pgproto3.CopyData{Data: frame})
	if err := c.frontend.Flush(); err != nil {
		return lost(err)
	}
	return nil
}

// Receive implements pgwire.Link.
func (c *Conn) Receive() ([]byte, error) {
	switch message, err := c.frontend.Receive(); message := message.(type) {
	case *pgproto3.CopyData:
		return slices.Clone(message.Data), nil
	case *pgproto3.ErrorResponse:
		return nil, lost(errors.New(message.Message))
	default:
		return nil, lost(cmp.Or(err, errors.New("it is not a server of stsql's")))
	}
}

// Close ends the connection.
func (c *Conn) Close() error { return c.raw.Close() }

// Stop asks the server to stop, and closes the connection. It does not wait for that.
func (c *Conn) Stop() error {
	defer c.Close()
	err := send(c, stopFrame, nil)
	if err == nil {
		_, _ = c.Receive() // once there is any answer, or none can come, the request has arrived
	}
	return err
}
